"""Find the containers that a child process runs by itself, with no daemon."""

import contextlib
import os
from pathlib import Path


def contained_descendants(pid: int) -> list[int]:
    """The topmost descendants of `pid` that are in a pid namespace other than ours."""
    found = []
    with contextlib.suppress(OSError):  # Processes end while we look.
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                if os.readlink(f"/proc/{child}/ns/pid") != os.readlink("/proc/self/ns/pid"):
                    found.append(child)
                else:
                    found += contained_descendants(child)
    return found
