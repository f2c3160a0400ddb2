"""The files that a command writes beside its table. They are checked before the work."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from solvable.errors import UsageError
from solvable.report.junit import to_junit
from solvable.report.markdown import to_markdown
from solvable.report.summary import Summary
from solvable.support.files import json_text, write_text

_FORMATS = ("json", "junit", "markdown", "csv")


class Outputs:
    """One format may go to standard output, as `-`, and then takes the table's place."""

    def __init__(self, arguments: Namespace) -> None:
        names = {kind: getattr(arguments, kind, None) for kind in _FORMATS}
        self._files = {
            kind: None if name == "-" else writable_file(f"--{kind}", name)
            for kind, name in names.items()
            if name is not None
        }
        if len(set(self._files.values())) < len(self._files):
            raise UsageError("two formats would go to one place; name a file for each")

    def spare(self, inputs: Sequence[Path]) -> None:
        for path in inputs:
            if Path(os.path.realpath(path)) in self._files.values():
                raise UsageError(f"{path} would be overwritten; name another file to write")

    @property
    def shows_table(self) -> bool:
        return None not in self._files.values()

    def write(
        self, document: object, summaries: Sequence[Summary], **others: Callable[[], str]
    ) -> None:
        makers = {
            "json": lambda: json_text(document),
            "junit": lambda: to_junit(summaries),
            "markdown": lambda: to_markdown(summaries),
            **others,
        }
        for kind, file in self._files.items():
            if file:
                write_text(file, makers[kind]())
            else:
                sys.stdout.write(makers[kind]())


def writable_file(option: str, name: str) -> Path:
    path = Path(os.path.realpath(name))
    if os.path.exists(name) and not os.path.isfile(name):
        raise UsageError(f"{option} {name}: not a plain file; name one, or - for standard output")
    if not name or not os.path.isdir(path.parent) or not os.access(path.parent, os.W_OK):
        raise UsageError(f"{option} {name}: its folder is missing or read-only; name another")
    return path
