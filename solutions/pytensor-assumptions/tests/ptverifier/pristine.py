"""What the unpatched PyTensor defines, so that what a submission added can be told from it."""

import ast
from functools import cache
from pathlib import Path

import pytensor

_PACKAGE = Path(pytensor.__file__).parent
_LINALG_REWRITES = _PACKAGE / "tensor/rewriting/linalg"


@cache
def _definitions() -> list[tuple[Path, bool, str]]:
    return [
        (file, isinstance(node, ast.ClassDef), node.name)
        for file in _PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ClassDef | ast.FunctionDef)
    ]


@cache
def class_names() -> frozenset[str]:
    return frozenset(name for _, is_class, name in _definitions() if is_class)


@cache
def is_rewrite_elsewhere(logged: str) -> bool:
    """Whether PyTensor has this rewrite, outside those of linear algebra.

    A function is logged by its name, and an object by its class and address. A pattern has
    neither, and is given the benefit of the doubt.
    """
    name = logged.partition(" object at ")[0]
    return not name.isidentifier() or any(
        defined == name and not file.is_relative_to(_LINALG_REWRITES)
        for file, _, defined in _definitions()
    )
