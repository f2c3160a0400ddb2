"""The checks that are made of rendered scores, and each one's cases."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from random import Random

from scverifier.buses import scenes
from scverifier.cases import Case
from scverifier.definitions import definition_cases, malformed_cases
from scverifier.inside import pieces
from scverifier.inside.plugins import plugin_cases
from scverifier.inside.recitals import fuzz_case
from scverifier.server_facts import fact_cases

PIECES_EACH = 4
SCENES_EACH = 12


def planned_checks(seed: int) -> Iterator[tuple[str, list[Case]]]:
    """The quick ones come first."""

    def rng(name: str) -> Random:
        return Random(f"{seed} {name}")

    yield "definitions", list(definition_cases(rng("definitions")))
    yield "malformed", list(malformed_cases(rng("malformed")))
    for name, steps in scenes.FOCUS.items():
        cases = scenes.draw_cases(rng(name), name, partial(scenes.draw_scene, focus=steps))
        yield name, list(islice(cases, SCENES_EACH))
    for name, focus in pieces.FOCUS.items():
        drawn = islice(pieces.draw_pieces(rng(name), focus), PIECES_EACH)
        yield name, [it.case(f"{name}-{number}") for number, it in enumerate(drawn)]
    yield "server-facts", [fuzz_case(), *fact_cases(rng("server-facts"))]
    yield "plug-ins", list(plugin_cases(rng("plug-ins")))
    parallel = scenes.draw_cases(rng("parallel"), "parallel", scenes.draw_parallel_scene)
    yield "parallel-groups", list(islice(parallel, 3))
    yield "as-before", list(_ordinary_cases(rng("as-before")))


def _ordinary_cases(rng: Random) -> Iterator[Case]:
    for number, (name, focus) in enumerate(pieces.FOCUS.items()):
        version = 1 + number % 3
        yield next(pieces.draw_pieces(rng, focus)).ordinary_case(
            f"version-{version}-{name}", version
        )
    for name, steps in scenes.FOCUS.items():
        draw = partial(scenes.draw_scene, focus=steps, converted_share=0)
        yield next(scenes.draw_cases(rng, f"ordinary-{name}", draw))
