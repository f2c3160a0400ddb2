"""Usage: ci/python ci/changed_tasks.py [BASE]

Print the tasks that are made from a file which the commits since BASE changed; or else all tasks.
"""

import sys
from pathlib import Path

from repository import ROOT, git, load_tasks, paths_of
from solvable.cli.main import guarded
from solvable.errors import UsageError

# Every trial rests on these.
COMMON = ("src", "pyproject.toml", "images/stand-in")


def main() -> int:
    if len(sys.argv) > 2:
        raise UsageError(__doc__)
    changed = [Path(name) for name in COMMON]
    if len(sys.argv) == 2:
        listing = git(
            ROOT, "diff", "--name-only", "--no-renames", "-z", f"{sys.argv[1]}...HEAD", "--"
        )
        changed = [Path(name) for name in listing.split("\0") if name]
    for task in load_tasks():
        sources = [*COMMON, *paths_of(task)]
        if any(path.is_relative_to(source) for path in changed for source in sources):
            print(task.name)
    return 0


if __name__ == "__main__":
    sys.exit(guarded(main))
