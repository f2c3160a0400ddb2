"""The circuits of a seed, each with the oracle's race."""

import hashlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from racegame.race import Race
from racegame.torcs import Track
from racegame.tracks import make_track

# An attempt has the generator, and could try small seeds. It does not have this.
_SALT = "9c41e7d05b3a48f2a6d18e70c35b92f4"


@dataclass(frozen=True)
class Circuit:
    name: str
    track: Track
    oracle: Race
    generated: bool = True


def generated_circuit(folder: Path, seed: int, number: int) -> Circuit:
    digest = hashlib.sha256(f"{_SALT} {seed} {number}".encode()).digest()
    name = f"circuit-{number:02}"
    return Circuit(name, *make_track(folder / name, int.from_bytes(digest)))


def generated_circuits(folder: Path, seed: int, count: int, workers: int) -> list[Circuit]:
    with ProcessPoolExecutor(workers) as pool:
        numbers = range(1, count + 1)
        return list(pool.map(generated_circuit, [folder] * count, [seed] * count, numbers))
