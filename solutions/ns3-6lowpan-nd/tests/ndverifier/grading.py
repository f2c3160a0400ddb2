"""Plays scenarios on a driver, and saves those that fail."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from ndverifier.capture import as_pcap
from ndverifier.messages import Violation
from ndverifier.scenarios import Scenario
from ndverifier.simulation import Record, simulate
from solvable.kit.upstream import Runner

COMMAND_LIMIT_S = 60
DRIVER_SOURCE = Path(__file__).parent.parent / "driver"


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    simulator_seed: int
    record: Record
    problem: str | None

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "capture.pcap").write_bytes(as_pcap(self.record.frames))
        commands = [
            f"# Given to the driver, with the seed {self.simulator_seed}",
            *self.record.commands,
        ]
        (folder / "commands.txt").write_text("\n".join([*commands, ""]), encoding="utf-8")
        if self.problem:
            (folder / "problem.txt").write_text(f"{self.problem}\n", encoding="utf-8")
        if self.scenario.network:
            (folder / "network.toml").write_text(self.scenario.network.as_toml(), encoding="utf-8")


def play(runner: Runner, driver: Path, seed: int, scenario: Scenario) -> Outcome:
    rng, record, problem = Random(f"{seed} {scenario.name}"), Record(), None
    simulator_seed = rng.getrandbits(31)
    try:
        with simulate(runner, driver, simulator_seed, record) as simulation:
            scenario.play(simulation, rng)
    except Violation as violation:
        plain = re.sub(r"IPv6(?:Address|Network)\('([^']*)'\)", r"\1", str(violation))
        problem = f"{scenario.name}, at {record.now_s:.3f} s: {plain}"
    return Outcome(scenario, simulator_seed, record, problem)


def play_all(
    runner: Runner, driver: Path, seed: int, scenarios: Sequence[Scenario], cpus: int
) -> list[Outcome]:
    with ThreadPoolExecutor(cpus) as pool:
        return list(pool.map(partial(play, runner, driver, seed), scenarios))
