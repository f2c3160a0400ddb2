"""A model as the solver: its loop, its three tools and its checkpoints.

Its modules need the extra `solvable[harness]`, and take seconds to import.
"""

import contextlib
from collections.abc import Iterator

from solvable.errors import UsageError


@contextlib.contextmanager
def needing_extra() -> Iterator[None]:
    """Around the first import of one of them."""
    try:
        yield
    except ImportError as error:
        raise UsageError(
            f"attempts need the harness: pip install 'solvable[harness]' ({error})"
        ) from error
