"""Usage: run.sh survey SEED NETWORKS

Plays that many networks on the reference, and has tshark read each capture. For each 25 networks it
also plays the crowd, five healing meshes and every dialogue.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from ndlab.wireshark import disagreements
from ndverifier.grading import play
from ndverifier.scenarios import CROWD, dialogue_checks, drawn_networks, healing_meshes
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner

DRIVER = Path("/app/driver")
_NETWORKS_OF_A_SEED = 25
_MESHES = 5


def survey_seed(seed: int) -> tuple[int, int, list[str]]:
    """The number of dialogues, the number of frames that tshark read, and the problems."""
    dialogues = [it for _, scenarios in dialogue_checks() for it in scenarios]
    problems = [play(Runner(), DRIVER, seed, it).problem for it in dialogues]
    frame_count = 0
    for scenario in (CROWD, *drawn_networks(seed, _NETWORKS_OF_A_SEED), *healing_meshes(_MESHES)):
        outcome = play(Runner(), DRIVER, seed, scenario)
        frame_count += len(outcome.record.frames)
        problems.append(outcome.problem)
        problems += [f"{scenario.name}: {it}" for it in islice(disagreements(outcome.record), 2)]
    return len(dialogues), frame_count, [f"seed {seed}, {it}" for it in problems if it]


def main(first_seed: int, network_count: int) -> int:
    seeds = range(first_seed, first_seed - (-network_count // _NETWORKS_OF_A_SEED))
    dialogue_count = frame_count = problem_count = 0
    with ProcessPoolExecutor(usable_cpus()) as pool:
        for done, (dialogues, frames, problems) in enumerate(pool.map(survey_seed, seeds), 1):
            dialogue_count += dialogues
            frame_count += frames
            problem_count += len(problems)
            print(
                *problems,
                f"{done * _NETWORKS_OF_A_SEED} networks, {done} crowds, "
                f"{done * _MESHES} healing meshes, "
                f"{dialogue_count} dialogues, {frame_count} frames read by tshark: "
                f"{problem_count} problems",
                sep="\n",
                flush=True,
            )
    return int(problem_count > 0)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
