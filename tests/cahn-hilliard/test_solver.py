"""The reference on manufactured solutions, and what it says when it cannot answer."""

import subprocess

import numpy as np
import pytest

from chharness.local import run_locally
from chharness.question import AnswerError

UNIT = (1, 0.2, 0, 0.3, 1, 0.1, 0.01)


def test_it_meets_its_tolerance_under_the_sanitizers(
    sanitized_solver, oracle_program, question, parameters
):
    # Enough modes for two threads to split them.
    asked = question("0.9 + 0.1 * sin(6 * x + 5 * y * y + 5 * t)", hole_x=0.1, final_time=0.002)
    arguments = ["--tolerance", "1e-5", "--threads", "2"]
    run = run_locally([sanitized_solver], oracle_program, asked, parameters, arguments)
    assert run.error < 1e-5


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ("", "expected a number for the outer radius"),
        ("1 0.8 0 0.3 1 0.1 1 0", "the hole must lie strictly inside"),
        ("1 0 0 0.3 -1 0.1 1 0", "the mobility must be positive"),
        ("1 0 0 0.3 1 nan 1 0", "epsilon must be positive and finite"),
        ("1 0 0 0.3 1 0.1 1 2 0.5 0.5", "expected a number for a point's x"),
    ],
)
def test_impossible_input_is_named_and_exits_with_2(sanitized_solver, problem, message):
    run = subprocess.run([sanitized_solver, "9"], input=problem, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_tolerance_out_of_reach_exits_with_1(
    sanitized_solver, oracle_program, question, parameters
):
    arguments = ["--tolerance", "1e-15"]
    with pytest.raises(AnswerError, match=r"status 1\n.*beyond double precision"):
        run_locally([sanitized_solver], oracle_program, question(), parameters, arguments)


def test_a_jump_is_refused_as_too_sharp(ch):
    with pytest.raises(ch.NotConverged, match="too sharp"):
        ch.solve(ch.Problem(*UNIT), lambda x, y: np.sign(x + y))


def test_it_gives_up_at_the_limit_of_steps(ch):
    with pytest.raises(ch.NotConverged, match="after 10 steps"):
        ch.solve(ch.Problem(*UNIT), lambda x, y: 0.5 * x, max_steps=10)


def test_data_that_are_not_finite_are_refused(ch):
    with pytest.raises(ch.InvalidProblem, match="the forcing is not finite"):
        ch.solve(ch.Problem(*UNIT), lambda x, y: 0 * x, lambda x, y, t: x * np.nan)


def test_a_point_in_the_hole_is_refused(ch):
    end = ch.solve(ch.Problem(*UNIT), lambda x, y: 0 * x).state
    assert end.at([[0.9], [0]]) == [0]
    with pytest.raises(ch.InvalidProblem, match="point 2 is outside"):
        end.at([[0.9, 0.2], [0, 0]])


def test_a_mode_that_the_first_grid_aliases_to_a_constant_is_found(ch):
    def initial(x, y):
        return 1 + 1e-3 * np.cos(48 * np.arctan2(y, x))

    end = ch.solve(ch.Problem(1, 0, 0, 0.5, 1, 0.1, 1e-16), initial).state
    points = 0.75 * np.array([np.cos(np.arange(9)), np.sin(np.arange(9))])
    assert end.at(points) == pytest.approx(initial(*points), abs=1e-7)


def test_short_waves_left_out_of_the_run_are_restored_at_the_end(ch):
    # A flat interface at rest, c = tanh(x / (sqrt(2) eps)), has mu = 0 and needs no forcing.
    width, hole_x, hole = np.sqrt(2) * 0.08, 0.2, 0.3

    def profile(x, y):
        return np.tanh((x + 0.4) / width)

    def fluxes(x, y, t):
        normal_x = np.where(np.hypot(x, y) > 0.99, x, (hole_x - x) / hole)
        return np.array([normal_x * (1 - profile(x, y) ** 2) / width, 0 * x])

    states = []
    problem = ch.Problem(1, hole_x, 0, hole, 1, 0.08, 0.13)
    end = ch.solve(problem, profile, fluxes=fluxes, tolerance=1e-6, observer=states.append).state
    points = np.array([np.linspace(-0.8, -0.15, 200), np.linspace(-0.5, 0.9, 200)])
    before, after = (np.std(s.at(points) - profile(*points)) for s in (states[-1], end))
    assert after < 1e-6 < before / 3


def test_the_mass_follows_its_sources(ch):
    # A uniform source makes a uniform state, so all of the error is in the mass.
    problem, rate = ch.Problem(*UNIT), 900

    def forcing(x, y, t):
        return 0.2 * rate * np.cos(rate * t) + 0 * x

    end = ch.solve(problem, lambda x, y: 1 + 0 * x, forcing, tolerance=1e-5).state
    assert end.at([[0.9], [0]]) == pytest.approx(1 + 0.2 * np.sin(rate * UNIT[-1]), abs=1e-5)
