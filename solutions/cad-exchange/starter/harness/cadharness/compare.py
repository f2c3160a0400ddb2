"""List the differences between two trees, each with its path and both values."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from cadharness.matching import Matching, match, origin_of
from cadharness.recipe import IDENTITY, UNITS_MM
from cadharness.tree import Element, Node, Numbers, Tree

COLOR_TOLERANCE = 1e-4
PLACEMENT_TOLERANCE = 1e-8
GEOMETRY_TOLERANCE = 1e-6
# Reading a foreign file heals its shapes, a little differently each time.
REAL_GEOMETRY_TOLERANCE = 2e-3

ASPECTS = ("tree", "sharing", "placements", "names", "colours", "sub-shapes", "geometry")


@dataclass(frozen=True)
class Mismatch:
    aspect: str
    path: str
    subject: str
    expected: object
    observed: object

    def __str__(self) -> str:
        return (
            f"{self.path}: {self.subject} is {_shown(self.observed)}, not {_shown(self.expected)}"
        )


@dataclass(frozen=True)
class View:
    """How the observed tree was seen, and so what it may do otherwise than the expected one."""

    in_file: bool
    own_colors: bool = False
    """Each node must have the very colour that it had, and not just show the right one."""
    real: bool = False
    """The expected tree is OpenCascade's reading of a foreign file, which misses some names."""
    healed: Callable[[int], list[Element]] | None = None
    """An expected part after OpenCascade's own trip through STEP, whose changes are excused."""


IN_FILE = View(in_file=True)
IN_CADQUERY = View(in_file=False)


def differences(expected: Tree, observed: Tree, view: View) -> list[Mismatch]:
    roots = observed.roots
    if not view.in_file and len(expected.roots) > 1 and _only_holds(roots):
        roots = roots[0].children
    if len(roots) != len(expected.roots):
        return [Mismatch("tree", "/", "the number of roots", len(expected.roots), len(roots))]
    comparison = _Comparison(expected, observed, view)
    found: list[Mismatch] = []
    for index, (wanted, root) in enumerate(zip(expected.roots, roots, strict=True)):
        if view.in_file and _is_wrapper(wanted, root):
            inner = root.children[0]
            root = replace(inner, color=inner.color or root.color)
        found += comparison.nodes(wanted, root, _step("", index, wanted), None, None)
    return found


def unit_differences(unit: str, stored_mm: list[float]) -> list[Mismatch]:
    """Sizes alone would not show an export that ignores `outputUnit`."""
    due_mm = UNITS_MM[unit]
    if stored_mm and all(math.isclose(each, due_mm, rel_tol=1e-5) for each in stored_mm):
        return []
    return [Mismatch("geometry", "/", "the file's unit in mm", [due_mm], stored_mm)]


def _only_holds(roots: list[Node]) -> bool:
    return len(roots) == 1 and roots[0].part is None and _is_identity(roots[0].matrix)


def _is_wrapper(expected: Node, root: Node) -> bool:
    """A file may put a level above a root that has a placement, a colour or a name of its own."""
    needs_instance = not _is_identity(expected.matrix) or expected.name != expected.part_name
    return (
        bool(needs_instance or expected.color)
        and len(root.children) == 1
        and _is_identity(root.matrix)
        and _height(root) > _height(expected)
    )


def _height(node: Node) -> int:
    """In a file, where a node's own shape is a level below it."""
    return 1 + max(map(_height, node.children), default=0)


class _Comparison:
    def __init__(self, expected: Tree, observed: Tree, view: View) -> None:
        self._expected, self._observed, self._view = expected, observed, view
        self._first_uses: dict[int, tuple[int, str]] = {}
        self._compared: set[object] = set()
        self._matching = cache(self._match)

    def nodes(
        self, expected: Node, observed: Node, path: str, due: Numbers | None, shown: Numbers | None
    ) -> Iterator[Mismatch]:
        """`due` and `shown` are the colours that the two nodes inherit."""
        due, shown = expected.color or due, observed.color or shown
        yield from self._attributes(expected, observed, path)
        yield from self._sharing(expected, observed, path)
        part, children, part_color = observed.part, observed.children, shown
        has_both = expected.part is not None and expected.children
        if self._view.in_file and has_both and children and _is_own_shape(children[0]):
            part, part_color = children[0].part, children[0].color or shown
            children = children[1:]
        if (part is None) != (expected.part is None):
            yield Mismatch("tree", path, "having a shape", part is None, part is not None)
        elif expected.part is not None and part is not None:
            yield from self._parts(expected.part, part, path, due, part_color)
        if len(children) != len(expected.children):
            counts = len(expected.children), len(children)
            yield Mismatch("tree", path, "the number of children", *counts)
            return
        for index, (wanted, child) in enumerate(zip(expected.children, children, strict=True)):
            yield from self.nodes(wanted, child, _step(path, index, wanted), due, shown)

    def _attributes(self, expected: Node, observed: Node, path: str) -> Iterator[Mismatch]:
        if observed.name != expected.name:
            yield Mismatch("names", path, "the name", expected.name, observed.name)
        if observed.part_name != expected.part_name:
            yield Mismatch("names", path, "the part's name", expected.part_name, observed.part_name)
        if not _close(expected.matrix, observed.matrix, PLACEMENT_TOLERANCE):
            yield Mismatch("placements", path, "the placement", expected.matrix, observed.matrix)
        if self._view.own_colors and not _close(expected.color, observed.color, COLOR_TOLERANCE):
            yield Mismatch("colours", path, "the node's colour", expected.color, observed.color)

    def _sharing(self, expected: Node, observed: Node, path: str) -> Iterator[Mismatch]:
        # In CadQuery only shapes are shared. A later export shows whether groups still are.
        if self._view.in_file or expected.part is not None:
            first = self._first_uses.setdefault(expected.identity, (observed.identity, path))
            if first[0] != observed.identity:
                yield Mismatch("sharing", path, "the definition", f"that of {first[1]}", "a copy")

    def _match(self, expected: int, observed: int) -> Matching:
        tolerance = REAL_GEOMETRY_TOLERANCE if self._view.real else GEOMETRY_TOLERANCE
        wanted = self._expected.parts[expected]
        if self._view.real:  # OpenCascade hands the curve colours of solids down to their edges.
            wanted = [each for each in wanted if _is_geometry(each) or each.name or each.layers]
        matching = match(wanted, self._observed.parts[observed], tolerance)
        if self._view.healed and any(map(_is_geometry, matching.missing + matching.extra)):
            control = match(wanted, self._view.healed(expected), tolerance)
            changed = {id(element) for element in control.missing if _is_geometry(element)}
            missing = [element for element in matching.missing if id(element) not in changed]
            excused = [element for element in matching.missing if id(element) in changed]
            # What OpenCascade puts in their place must be there, with their colours and names.
            rest = match(control.extra, matching.extra, tolerance)
            heirs = [(old, new) for _, new in rest.pairs if (old := origin_of(new, excused))]
            return Matching(matching.pairs + heirs, missing + rest.missing, rest.extra)
        return matching

    def _parts(
        self, expected: int, observed: int, path: str, due: Numbers | None, shown: Numbers | None
    ) -> Iterator[Mismatch]:
        if (key := (expected, observed, due, shown)) in self._compared:
            return
        self._compared.add(key)
        matching = self._matching(expected, observed)
        extra = [each for each in matching.extra if _is_geometry(each) or not self._view.real]
        for lost in matching.missing:
            instead = next((_describe(each) for each in extra if each.kind == lost.kind), None)
            yield Mismatch(_aspect(lost), path, f"a {lost.kind}", _describe(lost), instead)
        if extra and not matching.missing:
            yield Mismatch(_aspect(extra[0]), path, "an addition", None, _describe(extra[0]))
        for wanted, found in matching.pairs:
            if found.name != wanted.name and (wanted.name or not self._view.real):
                yield Mismatch("sub-shapes", path, _of("name", wanted), wanted.name, found.name)
            if found.layers != wanted.layers:
                subject = _of("list of layers", wanted)
                yield Mismatch("sub-shapes", path, subject, wanted.layers, found.layers)
            colors = wanted.color or due, found.color or shown
            if wanted.kind == "face" and not _close(*colors, COLOR_TOLERANCE):
                yield Mismatch("colours", path, _of("colour", wanted), *colors)
            colors = wanted.color, found.color
            is_marked_edge = wanted.kind == "edge" and wanted.color and not self._view.real
            if is_marked_edge and not _close(*colors, COLOR_TOLERANCE):
                yield Mismatch("colours", path, _of("colour", wanted), *colors)


def _is_own_shape(node: Node) -> bool:
    return node.part is not None and not node.children and _is_identity(node.matrix)


def _is_geometry(element: Element) -> bool:
    return element.free or element.kind in ("solid", "face")


def _aspect(element: Element) -> str:
    return "geometry" if _is_geometry(element) else "sub-shapes"


def _is_identity(matrix: Numbers) -> bool:
    return _close(tuple(IDENTITY), matrix, PLACEMENT_TOLERANCE)


def _close(expected: Numbers | None, observed: Numbers | None, tolerance: float) -> bool:
    if expected is None or observed is None or expected == observed:
        return expected == observed
    pairs = zip(expected, observed, strict=True)
    return all(abs(a - b) <= tolerance * max(1.0, abs(a)) for a, b in pairs)


def _step(path: str, index: int, node: Node) -> str:
    return f"{path}/{index}:{node.name}"


def _of(attribute: str, element: Element) -> str:
    return f"the {attribute} of the {element.kind} at {_shown(element.centre)}"


def _describe(element: Element) -> str:
    name = f" named {element.name}" if element.name else ""
    return f"{element.kind}{name} of size {element.size:.9g} at {_shown(element.centre)}"


def _shown(value: object) -> str:
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        return "(" + ", ".join(f"{number:.9g}" for number in value) + ")"
    return "none" if value is None else repr(value)[:300]
