"""Hold the races on large assemblies against their gates."""

import time
from collections.abc import Iterator

from cadharness.races import Race
from cadharness.recipe import FORMATS
from cadverifier.exercises import run_exercises
from cadverifier.isolated import IsolatedWorker
from solvable.kit import Check, Usage, Verifier, measure_slowdown
from solvable.kit.metered import container_cpu_s


def others_cpu_s() -> float:
    """All the container's CPU time but the verifier's, so no process can hide its share."""
    return container_cpu_s() - time.process_time()


def check_performance(
    verifier: Verifier, judge: IsolatedWorker, probe: IsolatedWorker
) -> Iterator[Check]:
    parameters, total_s, total_allowed_s = verifier.parameters, 0.0, 0.0
    for file_format in reversed(FORMATS):  # The quickest first.
        verifier.progress(f"timing {parameters['instances']} instances in {file_format}")
        slowdown, waited_s = measure_slowdown(), probe.clock.total_s
        race = Race(judge, probe, others_cpu_s, parameters, verifier.seed, file_format)
        exercises = {"large": race.in_groups, "flat": race.in_one_level}
        named = [(f"{name}.{file_format}", exercise) for name, exercise in exercises.items()]
        sound = run_exercises(f"large-{file_format}", named)
        yield sound
        if not sound.passed:
            return
        usage = Usage(0, race.used_s + race.small_s + race.large_s, probe.clock.total_s - waited_s)
        verifier.record(f"large.{file_format}", usage, slowdown)
        allowed_s = race.allowed_s(slowdown.cpu)
        detail = (
            f"{race.used_s:.2f} s of {allowed_s:.2f} s; bare OpenCascade took {race.bare_s:.2f} s"
        )
        verifier.note(f"CPU time in {file_format}: {detail}")
        share = race.used_s / allowed_s
        yield verifier.measure("cpu-time", share, input=file_format, detail=detail)
        yield verifier.measure("file-size", race.size_ratio, input=file_format)
        detail = f"{race.large_s:.2f} s, and {race.small_s:.2f} s for a tenth of the instances"
        growth = race.large_s / race.small_s
        yield verifier.measure("growth", growth, input=file_format, detail=detail)
        total_s, total_allowed_s = total_s + race.used_s, total_allowed_s + allowed_s
    yield verifier.measure("total-cpu", total_s / total_allowed_s)
