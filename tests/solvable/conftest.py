import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from solvable.engine.detect import ENGINE_NAMES, find_engine
from solvable.engine.images import ImageBuilder
from solvable.errors import InfrastructureError
from solvable.support.progress import Progress

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="session", params=ENGINE_NAMES)
def each_engine(request):
    try:
        return find_engine(request.param)
    except InfrastructureError as error:
        if request.param in os.environ.get("SOLVABLE_TEST_ENGINES", "").split():
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def engine():
    return find_engine()


@pytest.fixture(scope="session")
def base_image(tmp_path_factory):
    @functools.cache
    def obtain(engine):
        log = tmp_path_factory.mktemp("base") / "build.log"
        return ImageBuilder(engine, log, Progress()).obtain("python:3.12-slim-bookworm")

    return obtain


@pytest.fixture
def add(tmp_path):
    """The folder of a task of our own kind, in a repository that the test may edit."""
    shutil.copytree(FIXTURES / "repo", tmp_path / "repo")
    return tmp_path / "repo/solutions/add"


@pytest.fixture
def edit():
    def replace(path, old, new):
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))

    return replace


@pytest.fixture
def harbor_task(tmp_path):
    """Writes a task of someone else's kind, whose verifier shares the attempt's container."""

    def write(
        *, solve="true", test="echo 1 >/logs/verifier/reward.txt", toml="", name="theirs", more=None
    ):
        files = {
            "task.toml": toml,
            "instruction.md": "Do it.",
            "environment/Dockerfile": "FROM python:3.12-slim-bookworm",
            "solution/solve.sh": solve,
            "tests/test.sh": test,
            **(more or {}),
        }
        for file, text in files.items():
            path = tmp_path / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is not None:
                path.write_text(f"{text}\n")
        return tmp_path / name

    return write


@pytest.fixture
def solvable(tmp_path):
    """Runs the command line as a user does, in a scratch folder."""

    def run(*arguments, **options):
        argv = [sys.executable, "-m", "solvable", *map(str, arguments)]
        options.setdefault("input", "")
        return subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, **options)

    return run
