"""Decide what to do about a STEP file that parses, but with faults.

Real files have harmless ones, such as a dangling reference in a note. So a fault is an error only
if geometry is lost with it, and a warning otherwise.
"""

import faulthandler
import os
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from OCP.STEPControl import STEPControl_Reader

from .errors import ExchangeError, warn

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


def rehearse(transfer: Callable[[], object], faults: list[str]) -> None:
    """OpenCascade can crash on damaged entities, so let a child process go first."""
    if not hasattr(os, "fork"):
        raise _damaged(faults)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # The child takes no lock of Python's.
        child = os.fork()
    if child == 0:
        try:
            faulthandler.disable()
            transfer()
        finally:
            os._exit(0)
    if os.waitpid(child, 0)[1] != 0:
        raise _damaged(faults)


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
        raise _damaged(faults or losses)
    if faults:
        warn(f"{path} has faults outside its geometry: {_summary(faults)}")
    elif losses:
        warn(f"{path} has geometry that OpenCascade could not translate: {_summary(losses)}")


def _damaged(faults: list[str]) -> ExchangeError:
    return ExchangeError(f"the file is damaged: {_summary(faults)}; copy or export it again")


def _summary(messages: list[str]) -> str:
    return messages[0] + (f", and {len(messages) - 1} more" if len(messages) > 1 else "")


def _checks(iterator: Any) -> Iterator[Any]:
    iterator.Start()
    while iterator.More():
        yield iterator.Value()
        iterator.Next()


def _failures(check: Any) -> list[str]:
    return [check.CFail(index).strip() for index in range(1, check.NbFails() + 1)]
