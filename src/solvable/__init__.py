"""Check that benchmark tasks can be solved, have fair limits, and resist cheats."""

TYPE_CHECKING = False  # Importing `typing` for it would slow every start.
if TYPE_CHECKING:
    from solvable.api import (
        attempt_task,
        audit_task,
        calibrate_task,
        find_tasks,
        score_runs,
        verify_task,
    )
    from solvable.errors import InfrastructureError, UsageError

__all__ = [
    "InfrastructureError",
    "UsageError",
    "__version__",
    "attempt_task",
    "audit_task",
    "calibrate_task",
    "find_tasks",
    "score_runs",
    "verify_task",
]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that `solvable --help` does not wait for it."""
    import importlib

    if name not in __all__:
        raise AttributeError(f"module 'solvable' has no attribute {name!r}")
    module = "errors" if name.endswith("Error") else "api"
    return getattr(importlib.import_module(f"solvable.{module}"), name)
