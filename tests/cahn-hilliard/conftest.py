"""Runs in the cxx-lab image. Every build starts with the session, so that they overlap."""

import importlib
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pybind11
import pytest

from chharness.instance import make_instance
from chharness.oracle import build_oracle
from chharness.question import ask
from chverifier.fairness import Survey

STRICT = ("-Wall", "-Wextra", "-Werror", "-O1", "-fsanitize=address,undefined")
STRICT += ("-fno-sanitize-recover=all",)
RING = {"outer_radius": 1, "hole_x": 0.2, "hole_y": -0.1, "hole_radius": 0.35}


@pytest.fixture(scope="session")
def builds(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp

    def cmake(target, build, *options):
        source = repository / "solvers/cahn_hilliard"
        subprocess.run(["cmake", "-S", source, "-B", build, *options], check=True)
        subprocess.run(["cmake", "--build", build, "--target", target], check=True)
        return build

    with ThreadPoolExecutor(4) as pool:
        yield {
            "solver": pool.submit(
                cmake, "solver", folder("solver"), "-DSANITIZE=ON", "-DCMAKE_BUILD_TYPE=None"
            ),
            "module": pool.submit(
                cmake,
                "cahn_hilliard",
                folder("module"),
                f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
                "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG",
            ),
            "oracle": pool.submit(build_oracle, folder("oracle"), *STRICT),
            "survey": pool.submit(Survey.build, folder("survey"), *STRICT),
        }


@pytest.fixture(scope="session")
def ch(builds):
    """The solver's Python module, on one thread."""
    os.environ["OMP_NUM_THREADS"] = "1"
    sys.path.insert(0, str(builds["module"].result()))
    return importlib.import_module("cahn_hilliard")


@pytest.fixture(scope="session")
def sanitized_solver(builds):
    return builds["solver"].result() / "solver"


@pytest.fixture(scope="session")
def oracle_program(builds):
    return builds["oracle"].result()


@pytest.fixture(scope="session")
def survey(builds):
    return builds["survey"].result()


@pytest.fixture(scope="session")
def task_folder(repository):
    return repository / "solutions/cahn-hilliard"


@pytest.fixture(scope="session")
def parameters(task_folder):
    document = tomllib.loads((task_folder / "task.toml").read_text())
    return document["metadata"]["solvable"]["parameters"]


@pytest.fixture(scope="session")
def instance():
    def make(solution="0.9 + 0.1 * x * y + t", **changes):
        document = {**RING, "mobility": 2, "epsilon": 0.1, "final_time": 0.01, **changes}
        return make_instance("case", {**document, "solution": solution}, "case.toml")

    return make


@pytest.fixture(scope="session")
def question(instance):
    return lambda *arguments, **changes: ask(instance(*arguments, **changes), Random(0))
