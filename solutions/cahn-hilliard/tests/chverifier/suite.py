"""The hidden instances: what each one is for, and how the seed fills it in."""

import cmath
import math
from dataclasses import dataclass
from random import Random

from chharness.instance import Instance, make_instance
from chverifier.fairness import Survey
from chverifier.families import Family, Setting, collar, drop, front, solution_fields, source, waves

Range = tuple[float, float]
MAX_DRAWS = 50


@dataclass(frozen=True)
class Case:
    """Lengths are in outer radii, and the duration is in epsilon^2 / mobility."""

    name: str
    family: Family
    hole_radius: Range
    gap_ratio: Range
    epsilon: Range
    duration: Range
    bursts: int = 0


_USUAL_HOLE, _MIDDLE_HOLE, _SMALL_HOLE = (0.25, 0.4), (0.3, 0.35), (0.04, 0.07)
_CONCENTRIC, _NEARLY, _USUAL_GAP, _NARROW = (1, 1), (0.99, 0.9999), (0.3, 0.6), (0.1, 0.1)
_PINCHED = (0.05, 0.05)
CASES = (
    Case("concentric-waves", waves, (0.3, 0.6), _CONCENTRIC, (0.04, 0.1), (0.05, 0.2)),
    Case("small-hole-source", source, _SMALL_HOLE, _USUAL_GAP, (0.05, 0.1), (2, 5)),
    Case("narrow-waves-slow", waves, _USUAL_HOLE, _NARROW, (0.06, 0.1), (200, 400)),
    Case("thin-ring-source", source, (0.6, 0.7), _USUAL_GAP, (0.04, 0.1), (0.5, 2)),
    Case("wide-collar", collar, (0.2, 0.3), (0.5, 0.7), (0.1, 0.1), (20, 25)),
    Case("concentric-collar", collar, _USUAL_HOLE, _CONCENTRIC, (0.05, 0.08), (20, 30)),
    Case("near-concentric-front", front, _USUAL_HOLE, _NEARLY, (0.05, 0.07), (20, 30)),
    Case("small-hole-front", front, _SMALL_HOLE, _USUAL_GAP, (0.07, 0.1), (20, 30)),
    Case("slow-front", front, _USUAL_HOLE, _USUAL_GAP, (0.07, 0.09), (60, 100)),
    Case("narrow-drop", drop, _USUAL_HOLE, _NARROW, (0.06, 0.08), (20, 30)),
    Case("sharp-drop", drop, _USUAL_HOLE, _USUAL_GAP, (0.04, 0.04), (20, 25)),
    Case("narrow-sharp-front", front, _USUAL_HOLE, _NARROW, (0.04, 0.05), (20, 25)),
    # These take most of the time. Their ranges are close, so that it varies little with the seed.
    Case("thin-front", front, _MIDDLE_HOLE, (0.4, 0.5), (0.022, 0.023), (25, 30)),
    Case("pinched-thin-drop", drop, _MIDDLE_HOLE, _PINCHED, (0.024, 0.025), (25, 30)),
    Case("pinched-thin-front", front, _MIDDLE_HOLE, _PINCHED, (0.026, 0.027), (25, 30)),
    Case("leaping-thin-collar", collar, (0.2, 0.25), (0.5, 0.6), (0.024, 0.025), (150, 200), 3),
    Case("leaping-narrow-front", front, _MIDDLE_HOLE, _NARROW, (0.033, 0.035), (250, 300), 2),
    Case("leaping-front", front, _MIDDLE_HOLE, (0.3, 0.4), (0.03, 0.032), (400, 500), 3),
)


def draw_document(case: Case, draw: Random) -> dict[str, object]:
    """The content of an instance file."""
    radius, mobility = 2 ** draw.uniform(-1, 1), 10 ** draw.uniform(-2, 2)
    hole_radius, gap_ratio = draw.uniform(*case.hole_radius), draw.uniform(*case.gap_ratio)
    offset = (1 - hole_radius) * (1 - gap_ratio) / (1 + gap_ratio)
    hole = cmath.rect(offset, draw.uniform(0, 2 * math.pi))
    epsilon = draw.uniform(*case.epsilon)
    return {
        "outer_radius": radius,
        "hole_x": radius * hole.real,
        "hole_y": radius * hole.imag,
        "hole_radius": radius * hole_radius,
        "mobility": mobility,
        "epsilon": radius * epsilon,
        "final_time": draw.uniform(*case.duration) * (radius * epsilon) ** 2 / mobility,
        **solution_fields(case.family, Setting(hole, hole_radius, epsilon, case.bursts), draw),
    }


def draw_instance(case: Case, seed: int, survey: Survey, amplification_limit: float) -> Instance:
    """Draws again while the instance is ill conditioned. No solver has a say in that."""
    for attempt in range(MAX_DRAWS):
        # What the solver is told comes from this generator too, so each case has its own.
        draw = Random(f"{seed} {case.name} {attempt}")
        instance = make_instance(case.name, draw_document(case, draw), case.name)
        if survey.amplification(instance) <= amplification_limit:
            return instance
    raise RuntimeError(f"{case.name} is ill conditioned in {MAX_DRAWS} draws from seed {seed}")
