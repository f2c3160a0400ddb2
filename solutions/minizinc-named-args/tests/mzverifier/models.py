"""Puts generated calls and templates together into cases."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from mzverifier.calls import Function, Style
from mzverifier.case import CHECKER, DATA, MODEL, Case, Files
from mzverifier.markup import FAULT_MARK, Template, pair, read_templates, render

_LIBRARY = "library.mzn"
_DATA_PREFIX = "data: "
_INCLUDED_SHARE = 0.3
_OPTIONS = ((), (), (), ("-O0",), ("-O2",), ("--two-pass",))
_CHECKER_OPTIONS = ((), ("-O0",))  # With two passes, 2.9.2 leaves the checker out.
_VARIABLES = ("var 0..2: x;", "var 0..2: y;", "var bool: q;")
_CHECKED_VALUES = ("int: x;", "int: y;", "bool: q;")


@dataclass
class Model:
    """The order of its items, and the file of each, is left to the seed."""

    rng: Random
    items: list[str] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    is_printable: bool = False
    suffix_count: int = 0

    def add(self, template: Template) -> None:
        self.items += template.items(self.rng, self._suffix())
        self.flags |= template.flags

    def add_call(
        self, site: Template, style: Style, write: Callable[[Function], str | None] = Function.call
    ) -> None:
        style = replace(style, has_vars="var" in site.flags, is_in_type_inst="static" in site.flags)
        style = replace(style, is_printable=self.is_printable)
        call = None
        while call is None:
            function = Function(self.rng, f"f{self._suffix()}", style)
            call = write(function)
        # The twin gives a local another name, so that a default in its scope sees the global.
        call = re.sub(
            r"@(\w)",
            lambda g: pair(g[1], f"{g[1]}_local") if f"hides-{g[1]}" in site.flags else g[1],
            call,
        )
        self.items += function.items
        self.add(replace(site, text=site.text.replace("CALL", call)))

    def case(self, name: str) -> Case:
        files = self._files(_VARIABLES, may_include=self.rng.random() < _INCLUDED_SHARE)
        return self._case(name, files, self.rng.choice(_OPTIONS))

    def single_file_case(self, name: str) -> Case:
        return self._case(name, self._files(_VARIABLES, may_include=False), ())

    def checker_case(self, name: str) -> Case:
        checker = self._files(_CHECKED_VALUES, may_include=False)[MODEL]
        files = {MODEL: "\n".join(_VARIABLES), CHECKER: checker}
        return self._case(name, files, self.rng.choice(_CHECKER_OPTIONS))

    def rejected_case(self, name: str) -> Case:
        files = self.single_file_case(name).files
        if self.rng.random() < _INCLUDED_SHARE:
            files = {**files, MODEL: f'include "{_LIBRARY}";\n', _LIBRARY: files[MODEL]}
        [faulty] = [file for file, text in files.items() if FAULT_MARK in text]
        lines = files[faulty].splitlines()
        faults = frozenset(n for n, line in enumerate(lines, start=1) if FAULT_MARK in line)
        files = {file: text.replace(FAULT_MARK, "") for file, text in files.items()}
        return Case(name, files, fault_lines=faults, fault_file=faulty)

    def _suffix(self) -> str:
        self.suffix_count += 1
        return f"_{self.suffix_count}"

    def _files(self, variables: Sequence[str], *, may_include: bool) -> Files:
        items = list(self.items)
        for template in read_templates("globals"):
            if not (self.is_printable and "unprintable" in template.flags):
                items += template.items(self.rng, "")
        self.rng.shuffle(items)
        files = {MODEL: [*variables, 'output ["\\(x) \\(y) \\(q)\\n"];']}
        for item in items:
            is_movable = may_include and item.startswith(("function", "predicate", "int", "any"))
            file = _LIBRARY if is_movable and self.rng.random() < 0.5 else MODEL
            file = DATA if item.startswith(_DATA_PREFIX) else file
            files.setdefault(file, []).append(item.removeprefix(_DATA_PREFIX))
        if _LIBRARY in files:
            files[MODEL].append(f'include "{_LIBRARY}";')
        return {file: "\n".join(lines) + "\n" for file, lines in files.items()}

    def _case(self, name: str, files: Files, options: tuple[str, ...]) -> Case:
        return Case(
            name,
            {file: render(text, is_twin=False) for file, text in files.items()},
            {file: render(text, is_twin=True) for file, text in files.items()},
            options=options,
            may_fail="may-fail" in self.flags,
        )
