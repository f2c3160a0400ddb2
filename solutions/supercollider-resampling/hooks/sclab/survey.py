"""Plays many more generated graphs on the reference than one verification does."""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from math import ceil
from random import Random

from sclab.builds import Builds
from scverifier.buses import scenes
from scverifier.cases import Case
from scverifier.inside import pieces


def surveyed(seed: int, graphs: int) -> Iterator[Case]:
    """That many graphs against the unpatched server, and at least as many against the model."""
    rng = Random(f"{seed} survey")
    inside = [pieces.draw_pieces(rng, focus) for focus in pieces.FOCUS.values()]
    for number, drawn in enumerate(islice(cycle(inside), ceil(graphs / pieces.SYNTHS))):
        yield next(drawn).case(f"piece-{number}")
    at_buses = [
        scenes.draw_cases(rng, name, partial(scenes.draw_scene, focus=focus))
        for name, focus in scenes.FOCUS.items()
    ]
    at_buses.append(scenes.draw_cases(rng, "parallel", scenes.draw_parallel_scene))
    yield from map(next, islice(cycle(at_buses), ceil(graphs / scenes.SYNTHS)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("graphs", type=int)
    arguments, builds = parser.parse_args(), Builds.prepare()
    scores = failures = 0
    with ThreadPoolExecutor(2) as pool:
        for outcomes in pool.map(builds.play, surveyed(arguments.seed, arguments.graphs)):
            scores += 1
            for problem in filter(None, (it.problem for it in outcomes)):
                failures += 1
                print(problem, flush=True)
    print(f"{scores} scores on each server; {failures} renderings differ")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
