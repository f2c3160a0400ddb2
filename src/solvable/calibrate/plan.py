"""Which trials one task's calibration runs, and in what order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, cast

from solvable.calibrate.judging import (
    Measurement,
    Need,
    contended_failures,
    disturbed_runs,
    failures,
    judge,
    need_of,
    pass_rate,
)
from solvable.calibrate.limits import Limit, limits_of, write_limits
from solvable.calibrate.records import (
    Calibration,
    Judgement,
    PassRate,
    Policy,
    Purpose,
    Sample,
    Separation,
)
from solvable.calibrate.separation import cut_off, separate, too_slow_solutions
from solvable.pool.batch import Batch, digest, stored_form
from solvable.pool.jobs import Trial
from solvable.pool.scheduler import Plan
from solvable.pool.suite import Procedure
from solvable.support.files import write_json
from solvable.support.runs import now, read_record
from solvable.task.solutions import REFERENCE, Solution, solution_folders, solution_in
from solvable.trial.options import Conditions
from solvable.trial.result import Result, Verdict
from solvable.trial.solvers import ScriptSolver

SAMPLES_FILE = "calibration.json"
_LONGEST_LIFTED_S = 600  # Past this, a run that hangs would cost hours.
# A retry would hide a verifier that sometimes leaves no reward.
_MEASURING: Mapping[str, Any] = {"plots": False, "max_tries": 1}
_RELIABLE = 0.9
_RUNS_TO_SHOW_RELIABLE = 36  # The least with 0.025^(1/n) >= 0.9.


@dataclass(frozen=True)
class CalibrationRequest:
    """The counts are of runs of each solution. `factors` adjust the task's policy."""

    idle: int = 5
    contended: int = 3
    slow: int = 1
    factors: Mapping[str, float] = field(default_factory=dict)
    write: bool = False


def calibrating(request: CalibrationRequest) -> Procedure[Calibration]:
    Policy().adjusted(request.factors, "--factor")
    return Procedure(
        "calibrate",
        partial(_calibrate, request),
        lambda task: [task.folder / "accepted", task.folder / "wrong"],
        stored_form(request, "Request"),
    )


def _calibrate(request: CalibrationRequest, batch: Batch) -> Plan[Calibration]:
    calibrator = _Calibrator(request, batch)
    yield from batch.prepare(timed=True)
    yield from calibrator.measure()
    yield from calibrator.repeat_contended_failures()
    yield from calibrator.probe_memory()
    calibrator.propose()
    yield from calibrator.try_the_too_slow()
    return calibrator.conclude()


class _Calibrator:
    def __init__(self, request: CalibrationRequest, batch: Batch) -> None:
        task = batch.task
        self.request, self.batch, self.limits = request, batch, limits_of(task)
        place = f"{task.config_file}: metadata.solvable.calibration.factors"
        own = Policy().adjusted(task.config.settings.calibration.factors, place)
        self.policy = own.adjusted(request.factors, "--factor")
        accepted = solution_folders(task, ["accepted"])
        self.solutions = [REFERENCE, *(solution_in(f, name) for name, f in accepted.items())]
        self.runs: list[Measurement] = []
        self.controls: list[Measurement] = []
        self.memory_probes: list[Measurement] = []
        self.samples: list[Sample] = []
        self.needs: dict[str, Need | None] = {}
        self.judgements: dict[str, Judgement] = {}
        self.separations: list[Separation] = []
        self.left_out: list[str] = []
        self.notes: list[str] = []

    def measure(self) -> Plan[None]:
        """The loads alternate, so that a budget cuts both short."""
        idle, contended = range(self.request.idle), range(self.request.contended)
        rounds = sorted([*((n, False) for n in idle), *((n, True) for n in contended)])
        trials = [
            self._trial(solution, number, self._conditions(contended=busy))
            for number, busy in rounds
            for solution in self.solutions
        ]
        values = dict((yield trials))
        pending = list(range(len(trials)))
        while again := {
            index: lifted
            for index in pending
            if (lifted := self._lifted_further(trials[index], values.get(trials[index].key)))
        }:
            values |= yield list(again.values())
            # A repeat that is quick shows a run that sometimes hangs, so that run stands.
            pending = [
                index
                for index, lifted in again.items()
                if self._outlasts(values.get(lifted.key), trials[index].options.conditions)
            ]
            for index in pending:
                trials[index] = again[index]
        self.runs = self._collect("accepted", trials, values)

    def _in_force(self, conditions: Conditions) -> dict[Limit, float]:
        return {
            limit: conditions.limits[limit.name]
            if limit.kind == "gate"
            else conditions.timeouts_s[limit.step]
            for limit in self.limits
            if limit.is_writable
        }

    def _outlasts(self, result: Result | None, conditions: Conditions) -> bool:
        """A result that is missing counts, so that it is reported as left out."""
        limits_s = self._in_force(conditions).items()
        return not result or any((u := k.use(result)) and u.value >= s for k, s in limits_s)

    def _lifted_further(self, trial: Trial, result: Result | None) -> Trial | None:
        """A run that was cut short does not tell how long it needed, so it is repeated."""
        conditions = trial.options.conditions
        in_force = self._in_force(conditions)
        cut_s = [s for k, s in in_force.items() if result and (u := k.use(result)) and u.is_cut]
        if not cut_s or not max(cut_s) < self.policy.lift * max(cut_s) <= _LONGEST_LIFTED_S:
            return None
        lifted = {limit: self.policy.lift * seconds for limit, seconds in in_force.items()}
        conditions = self._conditions(lifted, contended=conditions.contended)
        key = f"{trial.key.rpartition(' ')[0]} {digest(conditions)}"
        changes: dict[str, Any] = {"seed": trial.options.seed, "conditions": conditions}
        return self.batch.trial(key, trial.solver, timed=True, **_MEASURING, **changes)

    def repeat_contended_failures(self) -> Plan[None]:
        """On idle cores: a contended run has a seed of its own, which may be what failed it."""
        trials = {}
        for solution in self.solutions:
            for run in contended_failures(solution.name, self.runs, self.limits).values():
                seed, conditions = run.result.outcome.seed, self._conditions()
                key = f"{solution.name} control {seed} {digest(conditions)}"
                changes = {"seed": seed, "conditions": conditions, **_MEASURING}
                trials[key] = self.batch.trial(key, ScriptSolver(solution), timed=True, **changes)
        if trials:
            self.controls = yield from self._run("control", list(trials.values()))

    def probe_memory(self) -> Plan[None]:
        """A killed run does not tell how much it needed, so one is repeated with more."""
        for run in self.runs:
            if run.result.outcome.verdict is Verdict.OUT_OF_MEMORY:
                solution = next(s for s in self.solutions if s.name == run.result.solution)
                roomy = replace(self._conditions(), memory_factor=self.policy.lift)
                trial = self._trial(solution, 0, roomy)
                trial = replace(trial, options=replace(trial.options, seed=run.result.outcome.seed))
                self.memory_probes = yield from self._run("memory probe", [trial])
                return

    def propose(self, kinds: Sequence[str] = ("gate", "timeout", "attempt", "memory")) -> None:
        for limit in (limit for limit in self.limits if limit.kind in kinds):
            runs = self.runs + (self.memory_probes if limit.kind == "memory" else [])
            waits_s = self._waits_s() if limit.kind == "timeout" else 0
            need = self.needs[limit.name] = need_of(limit, runs, self.policy, waits_s)
            self.judgements[limit.name] = judge(limit, need, self.runs, self.policy)

    def _waits_s(self) -> float:
        """With the limits that will be in force: the proposed ones only if they are written."""
        settings = self.batch.task.config.settings

        def seconds(name: str) -> float:
            if self.request.write and (judged := self.judgements.get(name)) and judged.proposed:
                return judged.proposed
            if name in settings.gates:
                return settings.gates[name].limit
            return cast(float, settings.parameters[name])  # Loading has checked that.

        waits = settings.calibration.waits or dict.fromkeys(settings.calibration.limits, 1.0)
        return sum(count * seconds(name) for name, count in waits.items())

    def try_the_too_slow(self) -> Plan[None]:
        for slow in too_slow_solutions(self.batch.task, self.limits) if self.request.slow else ():
            cuts = {
                limit: cut_off(self.judgements[limit.name], self.policy) for limit in slow.limits
            }
            conditions = self._conditions(cuts)
            trials = [self._trial(slow.solution, n, conditions) for n in range(self.request.slow)]
            if runs := (yield from self._run("too slow", trials)):
                results = [run.result for run in runs]
                facts = (self.judgements, self.needs, self.policy)
                self.separations.append(separate(slow, results, *facts))
        # A gate that the timeout covers may have been lowered. One that separates must stay.
        separating = {separation.limit for separation in self.separations}
        if not any(k.kind == "timeout" and k.name in separating for k in self.limits):
            self.propose(["timeout"])

    def _conditions(
        self, cuts: Mapping[Limit, float] | None = None, *, contended: bool = False
    ) -> Conditions:
        """Limits are lifted, so that a run which would break one is still measured to its end."""
        values = {limit: self.policy.lift * limit.present for limit in self.limits}
        values |= cuts or {}
        return Conditions(
            limits={limit.name: value for limit, value in values.items() if limit.kind == "gate"},
            timeouts_s={k.step: value for k, value in values.items() if k.kind == "timeout"},
            contended=contended,
        )

    def _trial(self, solution: Solution, number: int, conditions: Conditions) -> Trial:
        load = "contended" if conditions.contended else "idle"
        seed = self.batch.identity["seed"] or 0
        seed = (seed + number + 1000 * conditions.contended) % 2**63
        key = f"{solution.name} {load} {number + 1} {digest(conditions)}"
        return self.batch.trial(
            key, ScriptSolver(solution), timed=True, seed=seed, conditions=conditions, **_MEASURING
        )

    def _run(self, purpose: Purpose, trials: Sequence[Trial]) -> Plan[list[Measurement]]:
        return self._collect(purpose, trials, (yield trials))

    def _collect(
        self, purpose: Purpose, trials: Sequence[Trial], values: Mapping[str, Result]
    ) -> list[Measurement]:
        runs = []
        for trial in trials:
            label, result = trial.key.rpartition(" ")[0], values.get(trial.key)
            if result is None:
                self.left_out.append(label)
            elif result.outcome.verdict is Verdict.ERROR and not result.gave_no_reward:
                self.left_out.append(label)
                self.notes.append(f"{label} was lost to an error: {result.outcome.reason}")
            else:
                runs.append(Measurement(result, trial.options.conditions.contended))
                self.samples.append(self._sample(purpose, runs[-1]))
        return runs

    def _sample(self, purpose: Purpose, run: Measurement) -> Sample:
        result, outcome = run.result, run.result.outcome
        used = {k.name: round(use.value, 3) for k in self.limits if (use := k.scaled_use(result))}
        return Sample(
            *(result.solution, purpose, run.contended, outcome.seed, outcome.verdict.value),
            *(tuple(failures(result, self.limits)), used, result.phases, outcome.timings),
            *(result.machine.slowdown, result.machine.outside_load),
        )

    def conclude(self) -> Calibration:
        batch, task = self.batch, self.batch.task
        rates = [
            pass_rate(solution.name, self.runs, self.limits, self.controls)
            for solution in self.solutions
        ]
        changes = self._changes() if self.request.write else {}
        calibration = Calibration(
            task=task.name,
            verdict=self._verdict([limit.name for limit in changes]),
            fingerprint=batch.assembled.fingerprint,
            policy=self.policy,
            limits=tuple(self.judgements.values()),
            pass_rates=tuple(rates),
            separations=tuple(self.separations),
            notes=(*self.notes, *self._remarks(rates)),
            left_out=tuple(self.left_out),
            written={limit.name: value for limit, value in changes.items()},
            machine=self.runs[0].result.machine if self.runs else None,
            samples=tuple(self.samples),
            folder=str(batch.folder),
            revision=task.config.settings.revision,
            origin=batch.origin,
            finished_at=now(),
        )
        write_json(batch.folder / SAMPLES_FILE, calibration.document())
        if changes:
            write_limits(task, {limit.path: value for limit, value in changes.items()})
            write_json(
                task.folder / SAMPLES_FILE, replace(calibration, folder="", origin="").document()
            )
        if calibration.verdict != "incomplete":
            batch.close(passed=calibration.verdict == "pass")
        return calibration

    def _changes(self) -> dict[Limit, float]:
        if self.left_out:
            self.notes.append("Nothing was written, since runs are missing; add --resume")
            return {}
        kept = self.batch.task.folder / SAMPLES_FILE
        if kept.exists() and read_record(kept).get("kind") != "calibration":
            self.notes.append(f"Nothing was written, since {kept} is no calibration; rename it")
            return {}
        proposals = {limit: self.judgements[limit.name].proposed for limit in self.limits}
        changes = {k: value for k, value in proposals.items() if k.is_writable and value}
        if not changes:
            self.notes.append("Nothing was written, since no limit has a proposal")
        return changes

    def _verdict(self, mended: Sequence[str]) -> Literal["pass", "fail", "incomplete"]:
        verdicts = [j.verdict for j in self.judgements.values() if j.name not in mended]
        if (
            "too tight" in verdicts
            or not all(run.result.outcome.passed for run in self.runs)
            or not all(separation.separated for separation in self.separations)
            or (self._too_slow_that_pass() and not mended)
        ):
            return "fail"
        return "incomplete" if "too few runs" in verdicts or self.left_out else "pass"

    def _too_slow_that_pass(self) -> list[str]:
        return sorted({s.solution for s in self.samples if s.role == "too slow" and not s.failed})

    def _remarks(self, rates: Sequence[PassRate]) -> Iterator[str]:
        for name in self._too_slow_that_pass():
            yield f"{name} is meant to be too slow, but passed within the present limits"
        for rate in rates:
            for cause in rate.only_contended:
                yield (
                    f"{rate.solution} failed on {cause} only under contention "
                    f"({rate.causes[cause]} of its contended runs), so that depends on the load"
                )
        idle = [sample for sample in self.samples if not sample.contended]
        if disturbed := disturbed_runs(idle):
            yield (
                f"{len(disturbed)} of {len(idle)} idle runs were not idle: other programs took up "
                f"to {max(s.outside_load or 0 for s in disturbed):.0%} of their cores, so times "
                "may be too long. Calibrate again on a quiet machine, without --resume"
            )
        if any(rate.passes == rate.runs and rate.low < _RELIABLE for rate in rates):
            yield (
                f"Too few runs to rule out a rare failure: showing a pass rate of {_RELIABLE:.0%} "
                f"takes {_RUNS_TO_SHOW_RELIABLE} of each solution"
            )
        if not self.request.contended:
            yield "No run was contended"
