"""Keeps each race for the plots, and the circuits that were lost."""

import math
import shutil
from pathlib import Path

import numpy as np

from solvable.kit.atomic import write_json
from vrverifier.racing import Outcome


def save_outcomes(logs_dir: Path, outcomes: list[Outcome]) -> None:
    """A folder under failures/ can be given as DATA=."""
    (races_dir := logs_dir / "races").mkdir()
    rows = []
    for outcome in outcomes:
        circuit, race = outcome.circuit, outcome.race
        time_s = race.time_s if race and math.isfinite(race.time_s) else None
        rows.append({"circuit": circuit.name, "time_s": time_s, "oracle_s": circuit.oracle.time_s})
        if race:
            np.savez_compressed(
                races_dir / f"{circuit.name}.npz",
                road=race.road.points,
                driver=race.states,
                oracle=circuit.oracle.states,
                pictured=np.array(list(outcome.pictures), int),
                pictures=np.array(list(outcome.pictures.values())),
            )
        if outcome.lost and circuit.generated:
            kept = shutil.copytree(circuit.track.folder, logs_dir / "failures" / circuit.name)
            write_json(kept / "expected.json", {"at_most_s": circuit.oracle.time_s})
    write_json(logs_dir / "races.json", {"schema": 1, "races": rows})
