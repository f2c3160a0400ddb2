"""The solver against conservation laws, Bessel theory and its designed orders."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import jv, jvp, yv, yvp

HOLE = 0.4


def ring_points(hole_x=0.0):
    share, angle = np.meshgrid(np.linspace(0, 1, 15), np.linspace(0, 6.2, 31))
    z = (1 - share) * hole_x + (HOLE + share * (1 - HOLE)) * np.exp(1j * angle)
    return np.array([z.real.ravel(), z.imag.ravel()])


def neumann_mode(m, index):
    """The wavenumber and eigenfunction of -lap on the concentric ring, with no flux."""

    def cross(k):
        return jvp(m, k * HOLE) * yvp(m, k) - yvp(m, k * HOLE) * jvp(m, k)

    brackets = [(a, b) for a, b in pairwise(np.arange(0.5, 40, 0.1)) if cross(a) * cross(b) < 0]
    k = brentq(cross, *brackets[index], xtol=1e-14)

    def radial(r):
        return jv(m, k * r) * yvp(m, k) - yv(m, k * r) * jvp(m, k)

    return k, lambda x, y: radial(np.hypot(x, y)) / radial(1) * np.cos(m * np.arctan2(y, x) + 1)


def distance(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.fixture(scope="module")
def separation(ch):
    """Snapshots of a mixture that separates into phases, on an eccentric ring."""
    states = []
    problem = ch.Problem(1, 0.3, 0, HOLE, 1, 0.12, 0.6)

    def initial(x, y):
        return 0.1 + 0.2 * np.sin(4 * x + 1) * np.cos(5 * y)

    ch.solve(problem, initial, tolerance=1e-3, grid=(24, 96), observer=states.append)
    restart = max(
        (i for i in range(1, len(states)) if states[i].time < states[i - 1].time), default=0
    )
    return states[restart:]


def test_mass_is_conserved_to_round_off(separation):
    masses = [state.mass() for state in separation]
    assert len(masses) > 20
    assert np.ptp(masses) < 1e-13


def test_energy_never_rises_while_phases_separate(separation):
    energies = [state.energy() for state in separation]
    assert np.diff(energies).max() < 0
    assert np.ptp(separation[-1].at(ring_points(0.3))) > 1.7


def test_mass_and_energy_are_the_integrals_they_claim(ch):
    end = ch.solve(ch.Problem(2, 0.5, 0.6, 0.8, 1, 0.1, 1e-14), lambda x, y: 0.3 * x).state

    def moment(power):
        """The integral of x^power over the ring: the disc's less the hole's."""
        disc = {0: 1, 2: 1 / 4, 4: 1 / 8}
        return sum(
            sign * math.comb(power, j) * centre ** (power - j) * math.pi * radius ** (j + 2) * part
            for sign, centre, radius in ((1, 0, 2), (-1, 0.5, 0.8))
            for j, part in disc.items()
            if j <= power
        )

    well = (0.3**4 * moment(4) - 2 * 0.3**2 * moment(2) + moment(0)) / 4
    assert end.mass() == pytest.approx(0.3 * moment(1), rel=1e-10)
    assert end.energy() == pytest.approx(well + (0.1 * 0.3) ** 2 / 2 * moment(0), rel=1e-6)


@pytest.mark.parametrize(("m", "index", "mean"), [(0, 0, 0), (3, 0, 0), (5, 1, 0.3), (2, 2, 0.9)])
def test_small_modes_grow_at_the_rate_of_bessel_theory(ch, m, index, mean):
    k, mode = neumann_mode(m, index)
    mobility, epsilon, amplitude = 3, 0.1, 1e-5
    rate = mobility * k**2 * (1 - 3 * mean**2 - (epsilon * k) ** 2)
    problem = ch.Problem(1, 0, 0, HOLE, mobility, epsilon, 1 / abs(rate))
    tolerance = 1e-10 if mean else 1e-6
    end = ch.solve(problem, lambda x, y: mean + amplitude * mode(x, y), tolerance=tolerance).state
    points = ring_points()
    shape = mode(*points)
    growth = (end.at(points) - mean) @ shape / (amplitude * shape @ shape)
    assert math.log(growth) * abs(rate) == pytest.approx(rate, rel=2e-4)


@pytest.mark.parametrize(
    ("order", "tolerances"),
    [(1, (1e-2, 1e-3)), (2, (1e-3, 1e-5)), (3, (1e-4, 1e-7))]
    + [(order, (1e-6, 1e-10)) for order in (4, 5, 6)],
)
def test_the_error_in_time_falls_at_the_order_of_the_formula(ch, order, tolerances):
    # The grid holds c = 1 + g(t) x exactly. All derivatives of g have one sign, so the steps'
    # errors add up, and the start, where the order is still low, adds next to none.
    mobility, hole_x, points = 0.05, 0.2, ring_points(0.2)

    def g(t):
        return 0.3 * math.exp(20 * (t - 1))

    def forcing(x, y, t):
        return 20 * g(t) * x - mobility * 6 * (1 + g(t) * x) * g(t) ** 2

    def fluxes(x, y, t):
        slope = g(t) * np.where(np.hypot(x, y) > 0.99, x, (hole_x - x) / HOLE)
        return np.array([slope, (3 * (1 + g(t) * x) ** 2 - 1) * slope])

    steps, errors = [], []
    for tolerance in tolerances:
        times = []
        end = ch.solve(
            *(ch.Problem(1, hole_x, 0, HOLE, mobility, 0.2, 1), lambda x, y: 1 + g(0) * x),
            *(forcing, fluxes),
            tolerance=tolerance,
            max_order=order,
            grid=(8, 16),
            observer=lambda state, times=times: times.append(state.time),
        ).state
        steps.append(times[-1] - times[-4])
        errors.append(distance(end.at(points), 1 + g(1) * points[0]))
    assert math.log(errors[0] / errors[1], steps[0] / steps[1]) == pytest.approx(order, rel=0.2)


def test_the_error_in_space_falls_faster_than_any_power(ch):
    k, mode = neumann_mode(2, 5)
    rate, points = k**2 * (1 - (0.03 * k) ** 2), ring_points()
    problem = ch.Problem(1, 0, 0, HOLE, 1, 0.03, 1 / rate)
    errors = []
    for radial in (8, 16, 24):
        end = ch.solve(problem, lambda x, y: 1e-6 * mode(x, y), tolerance=1e-9, grid=(radial, 8))
        errors.append(distance(end.state.at(points) / (1e-6 * math.e), mode(*points)))
    orders = [math.log(errors[0] / errors[1], 2), math.log(errors[1] / errors[2], 1.5)]
    assert 8 < orders[0] < orders[1]
    assert errors[2] < 1e-7
