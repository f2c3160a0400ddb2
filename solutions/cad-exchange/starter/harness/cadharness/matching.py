"""Pair the elements of two parts by their places and sizes."""

import bisect
from dataclasses import dataclass

from cadharness.tree import Element

_DIMENSIONS = {"solid": 3, "face": 2, "edge": 1, "vertex": 0}


@dataclass(frozen=True)
class Matching:
    pairs: list[tuple[Element, Element]]
    missing: list[Element]
    extra: list[Element]


def match(expected: list[Element], observed: list[Element], tolerance: float) -> Matching:
    """`tolerance` is relative to the size of the part."""
    extent = max((_length(element) for element in expected), default=0.0)
    for axis in range(3):
        values = [element.centre[axis] for element in expected] or [0.0]
        extent = max(extent, max(values) - min(values))
    reach = tolerance * extent + 1e-9
    candidates = sorted(observed, key=_rank)
    pairs, missing = [], []
    for element in expected:
        rank = _rank(element)
        first = bisect.bisect_left(candidates, rank - 2 * reach, key=_rank)
        last = bisect.bisect_right(candidates, rank + 2 * reach, key=_rank)
        near = [
            # Coincident faces are told apart by their annotations.
            (_annotations(element) != _annotations(other), gap, index)
            for index, other in enumerate(candidates[first:last], start=first)
            if other.kind == element.kind and (gap := _gap(element, other)) <= reach
        ]
        if near:
            closest = min(gap for _, gap, _ in near)
            _, _, index = min(each for each in near if each[1] <= closest + reach / 100)
            pairs.append((element, candidates.pop(index)))
        else:
            missing.append(element)
    return Matching(pairs, missing, candidates)


def origin_of(changed: Element, originals: list[Element]) -> Element | None:
    """The one that it most likely was: annotated alike if any is, and then the nearest."""
    return min(
        (each for each in originals if each.kind == changed.kind),
        key=lambda each: (_annotations(each) != _annotations(changed), _gap(each, changed)),
        default=None,
    )


def _rank(element: Element) -> float:
    """Along a direction in which few faces of a real part line up."""
    x, y, z = element.centre
    return 0.81 * x + 0.47 * y + 0.35 * z


def _length(element: Element) -> float:
    dimension = _DIMENSIONS.get(element.kind)
    return float(abs(element.size) ** (1 / dimension)) if dimension else 0.0


def _gap(one: Element, other: Element) -> float:
    if one.kind == "solid" and one.size * other.size < 0:  # Turned inside out.
        return _length(one) + _length(other)
    offsets = (abs(a - b) for a, b in zip(one.centre, other.centre, strict=True))
    return max(*offsets, abs(_length(one) - _length(other)))


def _annotations(element: Element) -> object:
    return element.name, element.layers, element.color and [round(x, 2) for x in element.color]
