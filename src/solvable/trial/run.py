"""The life of a trial: build, solve, collect, verify; then plots and result.json."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from solvable.support.files import write_json
from solvable.support.runs import now
from solvable.trial.artifacts import collect
from solvable.trial.context import Context
from solvable.trial.hooks import check_data, plot
from solvable.trial.journal import Journal
from solvable.trial.result import Machine, Outcome, Phase, Result, Verdict
from solvable.trial.rewards import combine, ends_the_trial
from solvable.trial.solvers import Solver, solve
from solvable.trial.verify import Grader, verify
from solvable.trial.workspace import contention, open_workspace

_PROBE_S = 0.04
_ENGINE_CPU_S = 0.3  # What the engine may spend on starting one script.


def run_steps(context: Context, solver: Solver, grader: Grader, journal: Journal) -> Outcome:
    """One try at a trial. A failure to solve or to collect leaves nothing to verify."""
    outcomes = {}
    build(context, journal)
    with contention(context), open_workspace(context, journal) as workspace:
        for step in context.steps:
            if damage := workspace.damage(step):
                outcomes[step.name] = damage
                break
            solved = solve(workspace, step, solver)
            outcome = solved.failure or collect(workspace, step) or verify(workspace, step, grader)
            outcomes[step.name] = solved.explain(outcome)
            if ends_the_trial(step, outcome):
                break
    return combine(outcomes, context.task.config.multi_step_reward_strategy, context.options.rule)


def build(context: Context, journal: Journal) -> None:
    journal.phase = "build"
    if not context.is_data_checked:
        check_data(context)
    started = time.monotonic()
    context.build_images()
    journal.phases.append(Phase("build", round(time.monotonic() - started, 2)))


def run_trial(
    context: Context, solver: Solver, grader: Grader | None = None, *, slowdown: float | None = None
) -> Result:
    """Try until there is a verdict, or no try is left, and store the result."""
    engine, journal = context.engine, Journal(context)
    meter = None if slowdown is None else _LoadMeter.start(context)
    outcome = journal.retrying(
        lambda: run_steps(context, solver, grader or Grader(), journal),
        context.folder,
        "trying again",
    )
    load = meter.outside_load(journal.phases) if meter and journal.tries == 1 else None
    engine_name = f"{engine.name} {engine.version}"
    warning = plot(context) if context.options.plots else None
    notes = [*journal.notes, *_remarks(context, journal), *([warning] if warning else [])]
    result = Result(
        task=context.task.name,
        solution=solver.name,
        outcome=_completed(outcome, context, notes),
        fingerprint=context.assembled.fingerprint,
        attempts=journal.tries,
        phases=tuple(journal.phases),
        toolchain=journal.toolchain,
        substitutions=context.images.substitutions,
        machine=Machine(engine.cpus, engine.memory_mb, engine_name, slowdown, load),
        folder=str(context.folder),
        revision=context.task.config.settings.revision,
        origin=str(context.task.folder.resolve()),
        finished_at=now(),
    )
    write_json(context.folder / "result.json", result.document())
    return result


def _completed(outcome: Outcome, context: Context, notes: list[str]) -> Outcome:
    """Fill in what the verifier had no chance to say."""
    lost = outcome.verdict not in (Verdict.PASS, Verdict.ERROR)
    return replace(
        outcome,
        score=0.0 if lost and context.task.config.settings.score else outcome.score,
        seed=context.seed if outcome.seed is None else outcome.seed,
        notes=(*outcome.notes, *notes),
    )


def _remarks(context: Context, journal: Journal) -> Iterator[str]:
    asked, engine = context.task.config.environment, context.engine
    if asked.cpus and asked.cpus > engine.cpus:
        yield f"ran on {engine.cpus} CPUs, all there are; the task asks for {asked.cpus:g}"
    if (memory_mb := asked.memory_limit_mb) and memory_mb > engine.memory_mb:
        yield f"ran in {engine.memory_mb} MB, all there is; the task asks for {memory_mb}"
    if engine.unenforced:
        yield engine.describe_unenforced()
    if any(phase.cpu_s is not None and phase.peak_mb is None for phase in journal.phases):
        yield "peak memory was not metered, which needs Linux 5.19 and the memory cgroup"
    if storage_mb := asked.storage_mb or asked.storage:
        yield f"the task's {storage_mb} MB of storage is not enforced as a limit"
    if context.variables:
        yield f"the task was given the host's {', '.join(context.variables)}"
    yield from context.task.warnings


@dataclass(frozen=True)
class _LoadMeter:
    """Finds the share of a timed trial's cores that other programs took."""

    cores: Sequence[int]
    share_before: float
    busy_s: float
    started: float

    @classmethod
    def start(cls, context: Context) -> "_LoadMeter | None":
        """None unless the trial should have cores to itself, and they are this kernel's."""
        cores, engine = context.options.cores, context.engine
        is_here = os.path.exists("/proc/stat") and os.cpu_count() == engine.cpus
        if context.options.conditions.contended or not (cores and engine.pins_cores and is_here):
            return None
        return cls(cores, fmean(map(_share_denied, cores)), _busy_s(cores), time.monotonic())

    def outside_load(self, phases: Sequence[Phase]) -> float:
        """The kernel's count covers all of a long trial. A short one is judged by its two ends."""
        busy_s, wall_s = _busy_s(self.cores) - self.busy_s, time.monotonic() - self.started
        scripts = [phase for phase in phases if phase.cpu_s is not None]
        scripts_s, count = sum(phase.wall_s for phase in scripts), len(self.cores)
        # Between the scripts, all the work on these cores may have been the engine's.
        own_s = (wall_s - scripts_s) * count + sum((p.cpu_s or 0) + _ENGINE_CPU_S for p in scripts)
        counted = (busy_s - own_s) / (scripts_s * count) if scripts_s else 0
        at_ends = self.share_before and min(
            self.share_before, fmean(map(_share_denied, self.cores))
        )
        return round(min(1.0, max(counted, at_ends)), 2)


def _busy_s(cores: Sequence[int]) -> float:
    """Since the machine started, with the time that a hypervisor gave to others."""
    names, ticks = {f"cpu{core}" for core in cores}, 0
    for name, *fields in map(str.split, Path("/proc/stat").read_text().splitlines()):
        if name in names:
            user, nice, system, _idle, _waiting, *interrupts_and_stolen = map(int, fields[:8])
            ticks += user + nice + system + sum(interrupts_and_stolen)
    return ticks / os.sysconf("SC_CLK_TCK")


def _share_denied(core: int) -> float:
    """Of a moment's work on that core: 0.5 beside one busy process."""
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [core])
    try:
        cpu_start_s, started = time.thread_time(), time.monotonic()
        while time.monotonic() - started < _PROBE_S:
            pass
        return round(
            max(0, 1 - (time.thread_time() - cpu_start_s) / (time.monotonic() - started)), 1
        )
    finally:
        os.sched_setaffinity(0, usual)
