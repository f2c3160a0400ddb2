"""Usage: ci/lab [--image NAME] COMMAND...

Run a command in an image with test tools, cortex-m4-lab by default: with no network, the
repository read-only as the working folder, and ../shared, if there is one, read-only beside it.
"""

import sys
from pathlib import Path

from solvable.cli.main import guarded
from solvable.cli.terminal import TerminalProgress
from solvable.engine.container import Command, ContainerSpec, start_container
from solvable.engine.detect import find_engine
from solvable.engine.images import ImageBuilder
from solvable.errors import UsageError
from solvable.trial.context import toolchain_image

ROOT = Path(__file__).resolve().parent.parent
MEMORY_MB = 8192
# Tools keep their caches out of the read-only repository.
ENV = {
    "HYPOTHESIS_STORAGE_DIRECTORY": "/tmp/hypothesis",
    "MYPY_CACHE_DIR": "/tmp/mypy",
    "NUMBA_CACHE_DIR": "/tmp/numba",
    "PYTEST_ADDOPTS": "-p no:cacheprovider",
    "PYTHONDONTWRITEBYTECODE": "1",
}


def main() -> int:
    name, argv = "cortex-m4-lab", sys.argv[1:]
    if len(argv) > 1 and argv[0] == "--image":
        name, argv = argv[1], argv[2:]
    if not argv:
        raise UsageError(__doc__)
    engine = find_engine()
    engine.remove_orphans()
    log = ROOT / "runs/lab-build.log"
    log.parent.mkdir(exist_ok=True)
    with TerminalProgress() as progress:
        image = toolchain_image(ImageBuilder(engine, log, progress), ROOT, name)
    mounts = {"/repo": ROOT}
    if (ROOT.parent / "shared").is_dir():
        mounts["/shared"] = ROOT.parent / "shared"
    spec = ContainerSpec(image, memory_mb=MEMORY_MB, env=ENV, mounts=mounts)
    with start_container(engine, spec) as container:
        return container.attach(Command(argv, workdir="/repo"))


if __name__ == "__main__":
    sys.exit(guarded(main))
