"""The three trials of a case: export, import and the round trip."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from cadharness.compare import IN_CADQUERY, IN_FILE, Mismatch, View, differences, unit_differences
from cadharness.recipe import FORMATS, Recipe
from cadharness.tree import Tree
from cadharness.worker import CallError
from cadverifier.dialects import respelt
from cadverifier.edits import draw_edits
from cadverifier.families import Case
from cadverifier.foreign import as_foreign
from cadverifier.isolated import IsolatedWorker


@dataclass(frozen=True)
class Exported:
    expected: Tree
    content: bytes
    stored: Tree


@dataclass
class Exchanges:
    judge: IsolatedWorker
    exported: dict[str, Exported] = field(default_factory=dict)
    used_files: deque[tuple[str, bytes]] = field(default_factory=lambda: deque(maxlen=4))
    """The format and content of the latest files. No trial uses more."""

    def check_export(self, case: Case, probe: IsolatedWorker) -> list[Mismatch]:
        if case.exported is None:
            return []
        probe.call("build", recipe=case.exported)
        content, warned = export(probe, case.format, case.exported["unit"])
        stored = self.read(content, case.format)
        found = []
        if warned != case.must_warn:
            found.append(Mismatch("placements", "/", "warning", case.must_warn, warned))
        if case.must_warn:
            return found
        if (unit := case.exported["unit"]) != "MM":
            path = self.judge.give_one(content, case.format)
            found += unit_differences(unit, self.judge.call("units_mm", path=path))
        expected = self.judge.tree("describe", recipe=case.exported)
        self.exported[case.name] = Exported(expected, content, stored)
        return differences(expected, stored, IN_FILE) + found

    def check_import(self, case: Case, probe: IsolatedWorker) -> list[Mismatch]:
        recipe = as_foreign(case.imported, case.format)
        expected = self.judge.tree("describe", recipe=recipe)
        is_step, draw = case.format == "step", random.Random(str(recipe))
        content = self.write(recipe, case.format, by_style_context=case.draw_number % 3 == 0)
        if is_step and case.draw_number % 3 == 2:
            content = respelt(content.decode(), draw).encode()
        self.used_files.append((case.format, content))
        path = probe.give_one(content, case.format)
        probe.call("load", path=path, by_import_step=is_step and case.draw_number % 3 == 1)
        if found := differences(expected, probe.tree("look"), IN_CADQUERY):
            return found
        if unlisted := probe.call("count_unlisted"):
            return [Mismatch("tree", "/", "the number of nodes not in `objects`", 0, unlisted)]
        if case.family == "edits":
            return self._check_edits(expected, probe, draw)
        again = self.read(export(probe, case.format)[0], case.format)
        return when("exported again", differences(expected, again, IN_FILE))

    def _check_edits(
        self, tree: Tree, probe: IsolatedWorker, draw: random.Random
    ) -> list[Mismatch]:
        """Twice: edit what was loaded, export it in any format, and load that."""
        for _ in range(2):
            (edits, tree), file_format = draw_edits(tree, draw), draw.choice(FORMATS)
            for kind, path, value in edits:
                probe.call("edit", kind=kind, path=path, value=value)
            occasion = f"in {file_format}, after {[edit[:2] for edit in edits]}"
            content = export(probe, file_format)[0]
            found = differences(tree, self.read(content, file_format), IN_FILE)
            probe.call("load", path=probe.give_one(content, file_format))
            if found := found or differences(tree, probe.tree("look"), IN_CADQUERY):
                return when(occasion, found)
        return []

    def check_round_trip(self, case: Case, probe: IsolatedWorker) -> list[Mismatch]:
        if case.must_warn:
            return []
        if not (first := self.exported.get(case.name)):
            raise CallError("the export checks left no file to read back")
        self.used_files.append((case.format, first.content))
        probe.call("load", path=probe.give_one(first.content, case.format))
        view = View(in_file=False, own_colors=True)
        if found := differences(first.expected, probe.tree("look"), view):
            return found
        second = self.read(export(probe, case.format)[0], case.format)
        return when("in the second file", differences(first.stored, second, IN_FILE))

    def write(self, recipe: Recipe, file_format: str, by_style_context: bool = False) -> bytes:
        path = self.judge.new_path(file_format)
        self.judge.call("write", recipe=recipe, path=path, by_style_context=by_style_context)
        return self.judge.take(path)

    def read(self, content: bytes, file_format: str) -> Tree:
        self.used_files.append((file_format, content))
        try:
            return self.judge.tree("read", path=self.judge.give_one(content, file_format))
        except CallError as error:
            raise type(error)(f"reading the exported file: {error}") from None


Trial = Callable[[Case, IsolatedWorker], list[Mismatch]]


def export(probe: IsolatedWorker, file_format: str, unit: str = "MM") -> tuple[bytes, bool]:
    """The file, and whether the export warned."""
    path = probe.new_path(file_format)
    warned = probe.call("export", path=path, unit=unit)
    return probe.take(path), bool(warned)


def when(occasion: str, found: list[Mismatch]) -> list[Mismatch]:
    return [
        Mismatch(
            each.aspect, f"{occasion}, {each.path}", each.subject, each.expected, each.observed
        )
        for each in found
    ]
