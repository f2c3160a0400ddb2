"""Keep the files that a solution wrote."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from solvable.engine.container import Container
from solvable.engine.download import Allowance, DownloadRefusedError

MAX_FILES = 100
_MAX_FILE_MB = 1
# Scratch, the driver's own folders, and what package managers and compilers leave.
_NOISE = re.compile(
    r"^/(?:(?:tmp|var/(?:cache|lib|log|tmp)|run|proc|sys|dev|solution|tests)/|logs/(?!artifacts/)"
    r"|usr/(?!local/bin/|src/))|/(?:\.cache|\.git|__pycache__|site-packages|node_modules|_build)/"
)


def keep_changes(container: Container, folder: Path, wanted: Collection[str]) -> None:
    """At their paths under `folder`: the first plain, small ones.

    In the `wanted` files and folders, only caches are noise.
    """
    changed = container.changed_paths()
    parents = {str(PurePosixPath(path).parent) for path in changed}

    def is_noise(path: str) -> bool:
        is_wanted = any(PurePosixPath(path).is_relative_to(root) for root in wanted)
        # The dot keeps the patterns that start at the root from matching.
        return bool(_NOISE.search(f".{path}/" if is_wanted else f"{path}/"))

    leaves = [path for path in changed if path not in parents and not is_noise(path)]
    for path in leaves[:MAX_FILES]:
        target = folder / path.lstrip("/")
        if ".." not in target.parts[len(folder.parts) :]:
            with contextlib.suppress(DownloadRefusedError):
                container.download(path, target, Allowance(_MAX_FILE_MB), strict=False)
