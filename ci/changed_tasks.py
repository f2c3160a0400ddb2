"""Usage: ci/python ci/changed_tasks.py BASE

Print the tasks that are made from a file which the commits since BASE changed.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from solvable.cli.main import guarded
from solvable.errors import UsageError
from solvable.task.finding import task_folders
from solvable.task.loading import load_task
from solvable.task.model import Task
from solvable.task.toolchain import load_toolchain

ROOT = Path(__file__).resolve().parent.parent
# Every trial rests on these.
COMMON = ("src", "pyproject.toml", "images/stand-in")


def sources_of(task: Task) -> Iterator[str]:
    settings = task.config.settings
    yield from (*COMMON, f"solutions/{task.name}", *settings.bundle.values())
    for image in filter(None, (settings.image, *(h.image for _, h in settings.hooks if h))):
        for name in load_toolchain(task.root, image).names:
            yield from (f"images/{name}", f"toolchains/{name}")


def main() -> int:
    if len(sys.argv) != 2:
        raise UsageError(__doc__)
    argv = ["git", "diff", "--name-only", "--no-renames", "-z", f"{sys.argv[1]}...HEAD", "--"]
    listing = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True)
    if listing.returncode != 0:
        raise UsageError(listing.stderr.strip())
    changed = [Path(name) for name in listing.stdout.split("\0") if name]
    for name, folder in task_folders().items():
        sources = list(sources_of(load_task(folder)))
        if any(path.is_relative_to(source) for path in changed for source in sources):
            print(name)
    return 0


if __name__ == "__main__":
    sys.exit(guarded(main))
