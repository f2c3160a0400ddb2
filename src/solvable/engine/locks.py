"""Let one run at a time build a given image."""

import contextlib
import fcntl
import hashlib
from collections.abc import Iterator

from solvable.engine.ownership import cache_folder
from solvable.progress import Progress


@contextlib.contextmanager
def build_lock(engine_name: str, tag: str, progress: Progress) -> Iterator[None]:
    folder = cache_folder("locks")
    # Without the version, so that there is one lock file per image, not one per edit.
    image = f"{engine_name} {tag.rpartition(':')[0]}"
    with (folder / hashlib.sha256(image.encode()).hexdigest()[:16]).open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress.step(f"Waiting for another run to build {tag}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
