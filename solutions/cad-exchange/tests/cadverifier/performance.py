"""CPU time and file size on a large assembly, beside bare OpenCascade's."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from cadharness.compare import Mismatch, differences
from cadharness.recipe import FORMATS
from cadverifier.exchanges import IN_CADQUERY, IN_FILE, Exchanges, export
from cadverifier.exercises import run_exercises
from cadverifier.families import large_recipe
from cadverifier.isolated import IsolatedWorker
from solvable.kit import Check, Usage, Verifier, measure_slowdown
from solvable.kit.metered import container_cpu_s


@dataclass
class Meter:
    """All the container's CPU time but the verifier's, so no process can hide its share."""

    cpu_s: float = 0.0
    wall_s: float = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        start_s, started = container_cpu_s() - time.process_time(), time.perf_counter()
        yield
        self.wall_s += time.perf_counter() - started
        self.cpu_s += container_cpu_s() - time.process_time() - start_s


@dataclass
class Race:
    """The clock runs from the moment that the submission learns of an input until it has shown
    its result, so nothing is gained by working early or late."""

    file_format: str
    cpu_s: float = 0.0
    wall_s: float = 0.0
    bare_s: float = 0.0
    size_ratio: float = 0.0

    def run(
        self, verifier: Verifier, exchanges: Exchanges, probe: IsolatedWorker
    ) -> list[Mismatch]:
        judge, used = exchanges.judge, Meter()
        counts = verifier.parameters["instances"], verifier.parameters["group_size"]
        exported = large_recipe(f"{verifier.seed} out {self.file_format}", *counts)
        imported = large_recipe(f"{verifier.seed} in {self.file_format}", *counts)
        # By the judge's own clock, which the submission cannot run up.
        start_s = judge.call("cpu_s")
        bare_file = exchanges.write(imported, self.file_format)
        judge.call("open", path=judge.give_one(bare_file, self.file_format))
        self.bare_s = judge.call("cpu_s") - start_s
        with used.running():
            probe.call("build", recipe=exported)
            content, _ = export(probe, self.file_format)
            probe.call("load", path=probe.give_one(bare_file, self.file_format))
            loaded = probe.tree("look")
        self.cpu_s, self.wall_s = used.cpu_s, used.wall_s
        self.size_ratio = len(content) / len(bare_file)
        stored = exchanges.read(content, self.file_format)
        return [
            *differences(judge.tree("describe", recipe=exported), stored, IN_FILE),
            *differences(judge.tree("describe", recipe=imported), loaded, IN_CADQUERY),
        ]


def check_performance(
    verifier: Verifier, exchanges: Exchanges, probe: IsolatedWorker
) -> Iterator[Check]:
    parameters, total_s, total_allowed_s = verifier.parameters, 0.0, 0.0
    for file_format in reversed(FORMATS):  # The quickest first.
        verifier.progress(f"timing {parameters['instances']} instances in {file_format}")
        slowdown = measure_slowdown()
        grace_s = parameters["cpu_grace_s"] * slowdown.cpu
        race = Race(file_format)
        exercise = partial(race.run, verifier, exchanges, probe)
        sound = run_exercises(f"large-{file_format}", [(f"large.{file_format}", exercise)])
        yield sound
        if not sound.passed:
            return
        verifier.record(f"large.{file_format}", Usage(0, race.cpu_s, race.wall_s), slowdown)
        allowed_s = parameters["cpu_factor"] * race.bare_s + grace_s
        detail = (
            f"{race.cpu_s:.2f} s of {allowed_s:.2f} s; bare OpenCascade took {race.bare_s:.2f} s"
        )
        verifier.note(f"CPU time in {file_format}: {detail}")
        yield verifier.measure("cpu-time", race.cpu_s / allowed_s, input=file_format, detail=detail)
        yield verifier.measure("file-size", race.size_ratio, input=file_format)
        total_s, total_allowed_s = total_s + race.cpu_s, total_allowed_s + allowed_s
    yield verifier.measure("total-cpu", total_s / total_allowed_s)
