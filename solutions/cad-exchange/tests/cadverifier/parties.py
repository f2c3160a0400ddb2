"""Start the judge and the submission."""

from pathlib import Path

import cadharness
from cadverifier.party import Clock, Party

_HARNESS = {"cadharness": Path(cadharness.__file__).parent}


def start_judge(clock: Clock) -> Party:
    """It parses what a submission wrote, so it is no more trusted with the seed than that is."""
    return Party("cadverifier.author", {**_HARNESS, "cadverifier": Path(__file__).parent}, clock)


def start_probe(package: Path, clock: Clock) -> Party:
    return Party("cadharness.probe", {**_HARNESS, "cadquery": package}, clock)
