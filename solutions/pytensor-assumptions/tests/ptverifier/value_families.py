"""The families of graphs that are compiled and run."""

import itertools
from random import Random

import numpy as np

from ptprobe.jobs import FACTS
from ptverifier import templates
from ptverifier.compact import write_compact
from ptverifier.family import Family, draw_dtype, draw_shape, pick
from ptverifier.writer import Shape, Style, Writer, each_spelling

_USES = [
    *itertools.product(FACTS, templates.USES),
    *itertools.product(FACTS[:3], templates.OTHER_USES),
]
_OLD_REWRITES = [*each_spelling(templates.OLD_REWRITES)]
_BRANCHES = [*itertools.product(FACTS, ["det({X})", "inv({X})", "solve({X}, {b:any:n})"])]
_OVERFLOWS = [*itertools.product([*FACTS[:3], "positive_definite"], (200, 0.005))]


def _uses(rng: Random, number: int) -> Writer:
    """A row of the table of costs. The first round states the fact, and later ones infer it."""
    writer = Writer(Style(rng, "float32" if rng.random() < 0.08 else "float64", inner_graphs=0.04))
    goal, template = pick(_USES, number)
    depth = 0 if number < len(_USES) else rng.choice([1, 2])
    return writer.finish([writer.expression(template, goal, draw_shape(rng, (2, 3, 4)), depth)], 0)


def _gradients(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, inner_graphs=0.04))
    goal, template = pick(list(itertools.product(FACTS, templates.USES[:12])), number)
    return writer.finish(
        [writer.expression(template, goal, draw_shape(rng), rng.choice([0, 1]))], 1
    )


def _misuses(rng: Random, number: int) -> Writer:
    """The same uses, of matrices that only look structured, or are complex or integer."""
    writer = Writer(Style(rng, draw_dtype(rng, 0.5), misses=0.2, inner_graphs=0.04))
    goal, template = pick(_USES, 7 * number)
    return writer.finish(
        [writer.expression(template, goal, draw_shape(rng), rng.choice([0, 1]))], 0.1
    )


def _inner_uses(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, inner_graphs=0.04))
    goal, template = pick(list(itertools.product(templates.USES[:8], FACTS)), number)[::-1]

    def body(inner: Writer, shape: Shape) -> str:
        if rng.random() < 0.2:
            return inner.inner_graph(body, "", shape)
        return inner.name(inner.expression(template, goal, shape, rng.choice([0, 0, 1])))

    return writer.finish([writer.inner_graph(body, "", draw_shape(rng, (2, 3))[-3:])], 0.15)


def _recurrences(rng: Random, number: int) -> Writer:
    """A filter: the step solves with its own state, which keeps its fact or loses it."""
    writer = Writer(Style(rng, static=1))
    goal, step = pick(templates.RECURRENCES, number)
    n = rng.choice([2, 3])
    state, other = writer.value(goal, (n, n), 0), writer.value(goal, (n, n), 0)
    use = rng.choice(["solve(s, b)", "inv(s)", "slogdet(s)[1]"])
    function = writer.define(["b", "s", "a", "g"], [], f"specify_shape({step}, [{n}, {n}]), {use}")
    lists = f"[{writer.tensor((3, n))}], [{state}], [{other}, {writer.tensor((n, n))}]"
    return writer.finish([f"scan({function}, 3, {lists})[1]"], 0.2)


def _parts(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, static=rng.choice([0.5, 1, 1]), inner_graphs=0))
    goal, use = pick(
        list(itertools.product([*FACTS, "any", None], templates.USES_OF_PARTS)), number
    )
    shape = draw_shape(rng, (4, 6, 6, 8))[-3:]
    whole = writer.of_parts(
        lambda: goal or rng.choice(FACTS), shape, rng.choice([0, 0, 1]), are_square=True
    )
    largest = writer.style.largest_order
    if goal in FACTS and rng.random() < 0.3:
        whole = writer.name(f"assume({whole}, {goal}=True)")
    if goal == "positive_definite" or "cholesky" not in use:
        writer.finish([writer.expression(use, "any", shape, 0, X=whole)], 0.15)
    else:  # Both factors are negative definite, and only the whole is said to be positive.
        a, b = (writer.tensor((n, n), has="positive_definite") for n in (2, shape[-1] // 2))
        whole = writer.name(f"assume(kron(-{a}, -{b}), positive_definite=True)")
        use = rng.choice(templates.USES_OF_PARTS)
        return writer.finish([writer.expression(use, "any", shape[-2:], 0, X=whole)], 0)
    if "differentiate" not in writer.lines[-1]:
        writer.lines.append(f"limit(order={largest})")
    return writer


def _factorisations(rng: Random, number: int) -> Writer:
    writer = Writer(Style(rng, inner_graphs=0))
    shape = draw_shape(rng, (2, 3, 4))[-3:]
    matrix = writer.name(
        f"assume({writer.tensor(shape, has='positive_definite')}, positive_definite=True)"
    )
    if rng.random() < 0.5:
        root = writer.tensor((*shape[:-1], 2))
        matrix = writer.name(f"{root} @ {root}.mT + {matrix} * exp({writer.tensor(())})")
    uses = rng.sample(templates.SHARED_FACTOR, rng.randint(2, 4))
    in_scan = number % 3 == 0
    expressions = [writer.expression(use, "any", shape, 0, X=matrix) for use in uses[in_scan:]]
    if in_scan:
        function = writer.define(
            ["b", "a"], [], f"solve(a{rng.choice(['', '.mT'])}, b) * slogdet(a)[1][..., None]"
        )
        sequence = writer.tensor((3, shape[-1]))
        expressions.append(f"scan({function}, 3, sequences=[{sequence}], fixed=[{matrix}])")
    # The gradient of `pinv` is not among those that the instruction names.
    writer.finish(expressions, 0 if in_scan or "pinv({X})" in uses else 0.6)
    writer.lines.append(f"limit(factorisations={int(np.prod(shape[:-2]))})")
    return writer


def _branches(rng: Random, number: int) -> Writer:
    """A statement in one branch says nothing of the other."""
    writer, shape = Writer(Style(rng, static=1)), draw_shape(rng, (2, 3))[-3:]
    goal, use = pick(_BRANCHES, number)
    x = writer.tensor(shape, has=goal, always=False)
    stated = writer.name(f"assume({x}, {goal}=True)")
    then, otherwise = (writer.expression(use, goal, shape, 0, X=matrix) for matrix in (stated, x))
    holds = templates.HOLDS[goal].format(x=x, n=shape[-1])
    return writer.finish([f"ifelse({holds}, {then} * 2, {otherwise})"], 0)


def _shared_ops(rng: Random, number: int) -> Writer:
    """Equal inner graphs make equal `Op`s, and the facts of one call are not those of another."""
    writer, shape = Writer(Style(rng, static=1)), draw_shape(rng, (2, 3))[-3:]
    function = writer.define(["a"], [], "inv(a) * det(a)[..., None, None]")
    matrices = [writer.leaf(goal, shape) for goal in rng.sample([pick(FACTS, number), "any"], 2)]
    return writer.finish([f"op_from_graph({function}, {matrix})" for matrix in matrices], 0)


def _old_rewrites(rng: Random, number: int) -> Writer:
    dtype = "float64" if number < len(_OLD_REWRITES) else draw_dtype(rng, 1)
    writer = Writer(Style(rng, dtype, inner_graphs=0))
    template = pick(_OLD_REWRITES, number)
    return writer.finish([writer.expression(template, "any", draw_shape(rng, (2, 3))[-3:], 0)], 0)


def _overflow(rng: Random, number: int) -> Writer:
    """The determinant is beyond 1e308 or under 1e-308, and its logarithm is an ordinary number."""
    writer = Writer(Style(rng))
    goal, scale = pick(_OVERFLOWS, number)
    x = writer.tensor((180, 180), has=goal, scale=scale)
    stated = writer.name(f"assume({x}, {goal}=True)")
    writer.lines += [f"sign, log = slogdet({stated})", "output(sign, log)"]
    if number // 8 % 2:
        # The sign of a triangular matrix's determinant is as often negative.
        positive = stated if goal == "positive_definite" else f"abs({stated})"
        writer.lines[-2:] = [f"log = log_det({positive})", "output(log)"]
    return writer


VALUE_FAMILIES = (
    Family("uses", _uses, 2 * len(_USES), "fast_run"),
    Family("old-rewrites", _old_rewrites, 2 * len(_OLD_REWRITES), "fast_run"),
    Family("parts", _parts, 16 * len(templates.USES_OF_PARTS), "fast_run"),
    Family("factorisations", _factorisations, 36, "fast_run"),
    Family("compact", write_compact, 72, "fast_run"),
    # The control overflows too, since only a linear-algebra rewrite keeps these finite.
    Family("overflow", _overflow, 16, "fast_run", is_excusable=False),
    Family("branches", _branches, len(_BRANCHES), "fast_run"),
    Family("shared-ops", _shared_ops, 6, "fast_run"),
    Family("gradients", _gradients, 72, "fast_run"),
    Family("misuses", _misuses, len(_USES), "fast_run"),
    Family("inner-uses", _inner_uses, 48, "fast_run"),
    Family("recurrences", _recurrences, 2 * len(templates.RECURRENCES), "fast_run"),
    # Here a solution's own pass may not run, and then hides no fault of the old rewrites.
    Family("old-rewrites-alone", _old_rewrites, 2 * len(_OLD_REWRITES), "rewrite_graph"),
    Family("fast-compile", _inner_uses, 10, "fast_compile", stride=5),
    Family("no-optimizer", _inner_uses, 10, "None", stride=5),
)
NUMBA_FAMILY = Family("numba", _uses, 4, "NUMBA", stride=37)
