"""Turn what a trial finds, or how it fails, into a check."""

from collections.abc import Callable, Iterable

from cadharness.worker import CallError, WorkerLostError
from solvable.kit import Check

_SHOWN = 3

Exercise = Callable[[], Iterable[object]]
"""Returns what is wrong."""


class AbandonedError(Exception):
    """A worker is gone, so `check` is the last."""

    def __init__(self, check: Check) -> None:
        self.check = check


def run_exercises(name: str, exercises: Iterable[tuple[str, Exercise]]) -> Check:
    """One check, which the first input with a fault decides."""
    for input_name, exercise in exercises:
        try:
            faults = list(exercise())
        except WorkerLostError as error:
            raise AbandonedError(Check(name, False, input=input_name, detail=str(error))) from None
        except CallError as error:
            faults = [error]
        if faults:
            more = [f"and {len(faults) - _SHOWN} more"] if len(faults) > _SHOWN else []
            detail = "\n".join([*map(str, faults[:_SHOWN]), *more])
            return Check(name, False, input=input_name, detail=detail)
    return Check(name, True)
