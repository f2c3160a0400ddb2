"""The families of graphs whose facts are asked for."""

import itertools
from random import Random

from ptprobe.jobs import FACTS
from ptverifier import templates
from ptverifier.family import Family, draw_dtype, draw_shape, pick
from ptverifier.writer import Style, Writer

_RULES = [
    *((goal, template) for goal in FACTS for template in templates.SQUARE[goal]),
    *itertools.product(FACTS, templates.KEEPING),
]
_CORNERS = [
    (goal, template)
    for template in (*templates.CORNERS, *templates.LAST_CORNERS)
    for goal in (FACTS if ":=" in template else FACTS[:3])
]


def _rules(rng: Random, number: int) -> Writer:
    """A row of the table, on operands that other rows give."""
    writer = Writer(Style(rng, "float32" if rng.random() < 0.08 else "float64"))
    goal, template = pick(_RULES, number)
    writer.fill(template, goal, draw_shape(rng), depth=number // len(_RULES) % 3)
    return writer


def _corners(rng: Random, number: int) -> Writer:
    is_first = number < len(_CORNERS)
    writer = Writer(Style(rng, draw_dtype(rng, 0 if is_first else 0.3)))
    goal, template = pick(_CORNERS, number)
    shape = draw_shape(rng, (2, 3, 3, 4))
    name = writer.name(writer.expression(template, goal, shape, depth=0 if is_first else 1))
    if template in templates.CORNERS:
        # That a matrix is wrongly taken to be semidefinite shows only in what follows from it.
        writer.name(f"{name} + eye({shape[-1]}) * 0.001")
    return writer


def _near_misses(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, draw_dtype(rng, 0.5), misses=rng.choice([0.1, 0.3])))
    goal, template = pick(_RULES, number)
    writer.fill(template, goal, draw_shape(rng), depth=rng.choice([0, 1, 1, 2]))
    return writer


def _complex(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, "complex128"))
    goal, template = pick(_RULES, number)
    writer.fill(template, goal, draw_shape(rng, (2, 3)), depth=0)
    return writer


def _constants(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, draw_dtype(rng, 0.15), misses=0.2))
    goal, shape = pick(FACTS, number), draw_shape(rng, (1, 2, 3))[-3:]
    if rng.random() < 0.5:
        name = writer.constant(goal, shape)
    else:
        name = writer.name(f"assume({writer.tensor(shape, has=goal, but_one=True)}, {goal}=False)")
    writer.name(f"{name}.mT")
    follow = rng.choice([*templates.KEEPING[:4], *templates.SQUARE[goal], *templates.CORNERS])
    writer.name(
        writer.expression(follow, goal, shape, 0, **({"X": name} if "{X:=}" in follow else {}))
    )
    if len(shape) > 2:
        writer.name(f"{name}[{rng.choice(['0', '-1', '1:'])}]")
    return writer


def _structures(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, misses=rng.choice([0, 0, 0.15]), inner_graphs=0.2))
    goal = pick(FACTS, number)
    if number // len(FACTS) % 4 == 0:
        writer.of_parts(lambda: goal, draw_shape(rng, (2, 4, 4, 6)), depth=1)
    else:
        depth = rng.choice([1, 1, 2])
        writer.inner_graph(lambda w, shape: w.value(goal, shape, depth), goal, draw_shape(rng))
    return writer


def _replacements(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, static=1, inner_graphs=0))
    goal, shape = pick(FACTS, number), draw_shape(rng, (2, 3))
    goals = rng.sample([goal, rng.choice(["any", *FACTS])], 2)
    new, old = (
        writer.name(f"specify_shape({writer.value(g, shape, 1)}, {list(shape)})") for g in goals
    )
    last = old = writer.name(f"copy({old})")
    followers = [t for t in (*templates.SQUARE[goal], *templates.KEEPING) if "{X:=}" in t]
    for _ in range(rng.randint(1, 4)):
        last = writer.fill(rng.choice(followers), goal, shape, 0, X=last)
    if rng.random() < 0.3:
        function = writer.define(["x"], [], "-x")
        last = writer.name(f"op_from_graph({function}, {last})")
    # A product is symmetric by its form, which a replacement two steps up may break or make.
    writer.name(f"{new} @ {last} @ {old}.mT")
    writer.lines.append(f"replace({old}, {new})")
    return writer


FACT_FAMILIES = (
    Family("rules", _rules, 3 * len(_RULES)),
    Family("corners", _corners, 2 * len(_CORNERS)),
    Family("near-misses", _near_misses, len(_RULES)),
    Family("complex", _complex, len(_RULES)),
    Family("constants", _constants, 120),
    Family("structures", _structures, 168),
    Family("replacements", _replacements, 96),
)
