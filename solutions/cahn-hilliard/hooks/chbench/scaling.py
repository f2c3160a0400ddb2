"""How the reference's cost changes with resolution and with a second thread."""

import math
import re
import statistics
from random import Random

from chbench.reference import Reference
from chharness.instance import make_instance
from chharness.question import Question, ask
from solvable.kit.bench import Figure
from solvable.kit.cpus import usable_cpus

TARGET_SPEED_UP = 1.7
EPSILONS = (0.1, 0.07, 0.05, 0.035, 0.025)


def parabola(epsilon: float) -> Question:
    """An interface that moves 3.5 widths in 20 epsilon^2 / M, past a hole of 0.3 at 0.3."""
    document = {
        **{"outer_radius": 1, "hole_x": 0.3, "hole_y": 0, "hole_radius": 0.3, "mobility": 1},
        "epsilon": epsilon,
        "final_time": 20 * epsilon**2,
        "solution": "tanh((x + 0.3 - 0.3 * y^2) / (sqrt(2) * epsilon) - 3.5 * t / final_time)",
    }
    return ask(make_instance("parabola", document, "parabola"), Random(0))


def scaling(reference: Reference, gate: float) -> list[Figure]:
    print("\nOne interface as it sharpens; wall times leave out the wait for the oracles")
    print(f"{'epsilon':>7} {'grid':>10} {'error':>8} {'CPU s':>7} {'wall s':>7} {'2 threads':>10}")
    unknowns, costs, speed_ups = [], [], []
    for epsilon in EPSILONS:
        question = parabola(epsilon)
        one, two = (reference.run(question, gate, threads) for threads in (1, 2))
        radial, angular = map(int, re.findall(r"\d+", one.log)[:2])
        unknowns.append(math.log(radial * angular))
        costs.append(math.log(one.cpu_s))
        speed_ups.append(one.wall_s / two.wall_s)
        print(
            f"{epsilon:7} {f'{radial} x {angular}':>10} {one.error:8.1e} {one.cpu_s:7.3f} "
            f"{one.wall_s:7.3f} {speed_ups[-1]:9.2f}x"
        )
    exponent = statistics.linear_regression(unknowns, costs).slope
    has_cores = usable_cpus() >= 2
    return [
        Figure("exponent of CPU time in the unknowns", exponent),
        Figure(
            "speed-up from a second thread",
            min(speed_ups) if has_cores else None,
            target=TARGET_SPEED_UP,
            bound="lower",
            note=f"the least; the most is {max(speed_ups):.2f}"
            if has_cores
            else "there is only one core",
        ),
    ]
