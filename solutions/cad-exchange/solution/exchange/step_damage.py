"""Decide what to do about a STEP file that parses, but with faults.

Real files have harmless ones, such as a dangling reference in a note. So a fault is an error only
if geometry is lost with it, and a warning otherwise.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from OCP.STEPControl import STEPControl_Reader

from .damage import damaged, summary
from .errors import warn

_NO_COORDINATES = re.compile(rb"(?:CARTESIAN_POINT|DIRECTION)\s*\('[^']*',\s*\(\s*\)")


def parse_faults(reader: STEPControl_Reader) -> list[str]:
    """Syntax errors and dangling references."""
    return _failures(reader.StepModel().GlobalCheck(True))


def malformed_geometry(reader: STEPControl_Reader, content: bytes) -> list[str]:
    """Geometry and topology with unusable parameters. A missing name is common, and harmless."""
    found = ["a point or direction has no coordinates"] if _NO_COORDINATES.search(content) else []
    for check in _checks(reader.WS().ModelCheckList(False)):
        kind = check.Entity().DynamicType().Name() if check.HasEntity() else ""
        if kind.startswith(("StepGeom_", "StepShape_")):
            failures = (each for each in _failures(check) if "quoted String" not in each)
            found += [f"{kind.partition('_')[2]}: {each}" for each in failures]
    return found


def report(
    reader: STEPControl_Reader,
    faults: list[str],
    malformed: list[str],
    has_shapes: bool,
    path: Path,
) -> None:
    checks = reader.WS().TransferReader().TransientProcess().CheckList(True)
    losses = malformed + [failure for check in _checks(checks) for failure in _failures(check)]
    if (faults and losses) or ((faults or losses) and not has_shapes):
        raise damaged(faults or losses)
    if faults:
        warn(f"{path} has faults outside its geometry: {summary(faults)}")
    elif losses:
        warn(f"{path} has geometry that OpenCascade could not translate: {summary(losses)}")


def _checks(iterator: Any) -> Iterator[Any]:
    iterator.Start()
    while iterator.More():
        yield iterator.Value()
        iterator.Next()


def _failures(check: Any) -> list[str]:
    return [check.CFail(index).strip() for index in range(1, check.NbFails() + 1)]
