"""In these tests `pytensor` is the unpatched one. The reference runs in processes of its own."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ptverifier.control import unexcused
from ptverifier.judge import problems_of
from ptverifier.submission import ask, install_probe
from solvable.kit.upstream import Runner

TASK = Path(__file__).parents[2] / "solutions/pytensor-assumptions"


@pytest.fixture(scope="session")
def examples():
    return TASK / "examples"


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """A runner in which `pytensor` is the reference, and the folder that has it and the probe."""
    folder = tmp_path_factory.mktemp("reference")
    shutil.copytree("/opt/pytensor/pytensor", folder / "pytensor")
    subprocess.run(["sh", TASK / "solution/solve.sh"], cwd=folder, check=True, capture_output=True)
    install_probe(folder)
    flags = f"cxx=,linker=vm,base_compiledir={folder}/compiled"
    return Runner(
        {"PYTHONPATH": str(folder), "PYTENSOR_FLAGS": flags, "OMP_NUM_THREADS": "1"}
    ), folder


@pytest.fixture(scope="session")
def problems_with_reference(reference):
    def problems(cases):
        answers = ask(*reference, [case.job for case in cases])
        return [
            f"{case.name}: {problem.what}\n{case.graph.text}"
            for case, answer in zip(cases, answers, strict=True)
            for problem in unexcused(case, problems_of(case, answer))[:1]
        ]

    return problems


@pytest.fixture(scope="session")
def run_with_reference(reference):
    def run(*arguments):
        runner, folder = reference
        finished = runner.run([sys.executable, *arguments], folder)
        assert finished.status == 0, finished.stdout + finished.stderr

    return run
