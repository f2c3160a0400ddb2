"""Ways to pass without solving. Each module holds one, as SHORTCUT."""

import importlib
import pkgutil

from solvable.audit.moves import Shortcut


def all_shortcuts() -> list[Shortcut]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [importlib.import_module(f"{__name__}.{name}").SHORTCUT for name in names]
