"""Make sub-shapes that differ only by their locations differ in themselves.

The STEP translator records the entities of sub-shapes without their locations. The two ends of a
prism are then one face to it, and would get one colour.
"""

from dataclasses import replace

from OCP.ShapeUpgrade import ShapeUpgrade_RemoveLocations
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopLoc import TopLoc_Location
from OCP.TopTools import TopTools_MapOfShape

from .errors import warn
from .model import Definition
from .occt import all_subshapes


def with_distinct_marks(part: Definition) -> Definition:
    if not _marks_a_repeat(part):
        return part
    remover = ShapeUpgrade_RemoveLocations()
    remover.SetRemoveLevel(TopAbs_ShapeEnum.TopAbs_COMPOUND)
    remover.Remove(part.shape)
    # The result has the same structure, so sub-shapes keep their indices.
    before, after = all_subshapes(part.shape), all_subshapes(remover.GetResult())
    if before.Extent() != after.Extent():
        warn(f"STEP may confuse annotations on the repeated sub-shapes of {part.name!r}")
        return part
    marks = [
        replace(mark, shape=after.FindKey(before.FindIndex(mark.shape))) for mark in part.marks
    ]
    return replace(part, shape=remover.GetResult(), marks=marks)


def _marks_a_repeat(part: Definition) -> bool:
    if all(mark.shape.Location().IsIdentity() for mark in part.marks):
        return False
    subshapes, nowhere = all_subshapes(part.shape), TopLoc_Location()
    seen, repeated = TopTools_MapOfShape(), TopTools_MapOfShape()
    for index in range(1, subshapes.Extent() + 1):
        unplaced = subshapes.FindKey(index).Located(nowhere)
        if not seen.Add(unplaced):
            repeated.Add(unplaced)
    return any(repeated.Contains(mark.shape.Located(nowhere)) for mark in part.marks)
