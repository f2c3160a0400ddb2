"""The reference at the corners of the range that instance files may use, and on many seeds.

SOLVABLE_SEED is the first seed, and CH_SEEDS their number.
"""

import os
import subprocess
from random import Random

import pytest

from chharness.build import build_command
from chharness.local import run_locally
from chharness.oracle import HARNESS, build_oracle
from chharness.question import ask
from chverifier.fairness import Survey
from chverifier.suite import CASES, draw_instance

pytestmark = pytest.mark.nightly
FIRST_SEED = int(os.environ.get("SOLVABLE_SEED", "0"))
SEEDS = int(os.environ.get("CH_SEEDS", "12"))


def ring(hole, gap_ratio, epsilon, duration):
    offset = (1 - hole) * (1 - gap_ratio) / (1 + gap_ratio)
    return {
        **{"hole_radius": hole, "hole_x": -0.6 * offset, "hole_y": 0.8 * offset},
        **{"mobility": 1, "epsilon": epsilon, "final_time": duration * epsilon**2},
        "define": {
            "s": "t / final_time",
            "w": "sqrt(2) * epsilon",
            "r": "hypot(x - hole_x, y - hole_y)",
            "a": "atan2(y - hole_y, x - hole_x)",
        },
    }


FRONT = "tanh((0.6 * x - 0.8 * y + 0.2 * sin(3 * x + s)) / w - 3 * s)"
CORNERS = {
    "tiny hole, narrowest gap": (FRONT, ring(0.02, 0.05, 0.05, 20)),
    "thin ring, narrowest gap": (FRONT, ring(0.8, 0.05, 0.04, 20)),
    "sharpest": (FRONT, ring(0.4, 0.5, 0.025, 20)),
    "widest": (FRONT, ring(0.3, 0.3, 0.25, 20)),
    "shortest": (FRONT, ring(0.3, 0.3, 0.07, 0.001)),
    "longest": ("tanh((r - 0.35) / w - 3 * s)", ring(0.2, 0.7, 0.06, 1000)),
    "long and unstable": (FRONT, ring(0.3, 0.3, 0.07, 150)),
    "spinodal": ("0.1 + 0.05 * sin(5 * x + s) * cos(4 * y)", ring(0.3, 0.4, 0.06, 12)),
    "small": ("0.12 * sin(3 * x + 2 * y + 3 * s)", ring(0.3, 0.4, 0.1, 10)),
    "from nothing": (f"s * {FRONT}", ring(0.3, 0.4, 0.06, 8)),
    "largest": ("1.9 * sin(3 * x + 4 * y + 2 * s)", ring(0.3, 0.4, 0.1, 30)),
    "steady": ("tanh((x + 0.4 * y^2) / w)", ring(0.3, 0.4, 0.06, 500)),
    "oscillating": ("1 + 0.3 * x * sin(80 * s + y)", ring(0.3, 0.4, 0.1, 50)),
    "late pulse": ("1 + 0.3 * x * exp(-(20 * (s - 0.8))^2)", ring(0.3, 0.4, 0.1, 50)),
    "one leap": ("1 + 0.2 * tanh((s - 0.53) / 0.006)", ring(0.3, 0.4, 0.1, 300)),
    "leaping": (FRONT.replace("3 * s", "2 * tanh((s - 0.9) / 0.02)"), ring(0.3, 0.2, 0.05, 200)),
    "sharpening": ("tanh((x + 0.1) / w * (0.2 + 0.8 * s^3))", ring(0.3, 0.4, 0.05, 8)),
    "faint and sharp": (f"1 + 0.001 * {FRONT}", ring(0.3, 0.4, 0.04, 500)),
    "twelve lobes": ("tanh((r - 0.6 - 0.02 * s * cos(12 * a)) / w)", ring(0.3, 1, 0.06, 20)),
    "logarithm": ("1 + 0.1 * log(r) * cos(2 * s)", ring(0.02, 0.3, 0.1, 20)),
}


@pytest.fixture(scope="module")
def tools(repository, tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("fast"), repository / "solvers/cahn_hilliard/src"
    subprocess.run(build_command(HARNESS, sources, folder, os.cpu_count()), check=True)
    return folder / "solver", build_oracle(folder), Survey.build(folder)


@pytest.mark.parametrize("corner", CORNERS)
def test_the_reference_meets_its_target(tools, question, parameters, corner):
    solver, oracle, survey = tools
    solution, changes = CORNERS[corner]
    asked = question(solution, **changes)
    assert survey.objections(asked.instance, parameters["amplification"]) == []
    assert run_locally([solver], oracle, asked, parameters).error <= 3e-7


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_reference_passes_on_every_seed(tools, parameters, case):
    solver, oracle, survey = tools
    errors = {}
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
        instance = draw_instance(case, seed, survey, parameters["amplification"])
        errors[seed] = run_locally([solver], oracle, ask(instance, Random(seed)), parameters).error
    print(f"\n{case.name}: the worst error is {max(errors.values()):.1e}")
    assert {seed: error for seed, error in errors.items() if not error <= 1e-6} == {}
