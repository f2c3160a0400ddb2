"""`attempt` as a procedure of the pool, and the job that it leaves in Harbor's layout."""

import math
import shutil
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from solvable import __version__
from solvable.errors import UsageError
from solvable.harness.model import KEY_VARIABLE, Model, choose_model
from solvable.harness.solver import CHECKPOINTS, HarnessSolver, Work, outage_patience_s
from solvable.harness.trajectory import AGENT_NAME, Totals
from solvable.pool.batch import Batch
from solvable.pool.jobs import Demand, Trial
from solvable.pool.scheduler import Plan
from solvable.pool.suite import LEFT_OUT, Procedure
from solvable.support.files import write_json
from solvable.support.runs import now, read_record
from solvable.task.steps import steps
from solvable.trial.context import Context
from solvable.trial.result import NotRun, Result, Verdict

_AGENT_PATH = "solvable.harness.harbor:Agent"


@dataclass(frozen=True, kw_only=True)
class AttemptRequest:
    """The options of `solvable attempt`. None leaves a limit to the task or the model."""

    model: str
    base_url: str | None = None
    k: int = 1
    effort: str | None = None
    hours: float | None = None
    max_cost: float | None = None
    context_tokens: int | None = None
    checkpoint_minutes: float = 5
    overcommit: int = 1


@dataclass(frozen=True)
class Attempted:
    """A graded run. `works` has an entry for each step of the task that the model reached."""

    result: Result
    works: Mapping[str | None, Work]

    @property
    def totals(self) -> Totals:
        return Totals.sum([work.totals for work in self.works.values()])


@dataclass(frozen=True)
class Attempts:
    """One model's runs of one task. `left_out` counts those for which the budget ran out."""

    task: str
    model: str
    runs: Sequence[Attempted]
    left_out: int
    folder: Path
    origin: str

    def document(self) -> dict[str, Any]:
        """As `verify` writes one trial, or many."""
        documents = [run.result.document() for run in self.runs]
        where = {"origin": self.origin, "finished_at": now()}
        missing = NotRun(self.task, "left out", LEFT_OUT, command="attempt", **where)
        documents += [missing.document()] * self.left_out
        if len(documents) == 1:
            return documents[0]
        return {"schema": 1, "kind": "suite", "tasks": documents}


@dataclass(frozen=True, kw_only=True)
class Attempt(Trial):
    """Its result.json is Harbor's, and holds ours under the key `solvable`."""

    solver: HarnessSolver
    overcommit: int = 1

    @property
    def demand(self) -> Demand:
        asked = super().demand
        cpus, memory_mb = asked.cpus / self.overcommit, asked.memory_mb // self.overcommit
        return replace(asked, cpus=cpus, memory_mb=memory_mb)

    @property
    def kept(self) -> str:
        return CHECKPOINTS

    def recorded(self) -> dict[str, Any]:
        document = read_record(self.folder / "result.json").get("solvable")
        return document if isinstance(document, dict) else {}

    def record(self, result: Result) -> None:
        write_json(self.folder / "config.json", _trial_config(self))
        write_json(self.folder / "result.json", _trial_result(self, self.attempted(result)))

    def attempted(self, result: Result) -> Attempted:
        names = [step.name for step in steps(self.assembled.task.config, self.assembled.bundle)]
        folders = {name: self.folder / "steps" / name if name else self.folder for name in names}
        return Attempted(result, {n: work for n, f in folders.items() if (work := Work.read(f))})

    def perform(self, context: Context) -> Result:
        # Made first, so that a broken try's files are set aside without them.
        (self.folder / CHECKPOINTS).mkdir(exist_ok=True)
        write_json(self.folder / "config.json", _trial_config(self))
        result = super().perform(context)
        if self.overcommit > 1:
            notes = (*result.outcome.notes, f"up to {self.overcommit} runs shared its resources")
            result = replace(result, outcome=replace(result.outcome, notes=notes))
        self.record(result)
        if result.outcome.verdict is not Verdict.ERROR:
            shutil.rmtree(self.folder / CHECKPOINTS)
        return result


def attempting(request: AttemptRequest, *, is_local: bool = True) -> Procedure[Attempts]:
    """Raises UsageError at once for what is wrong with the model's name, key or price."""
    solver = HarnessSolver(
        choose_model(request.model, request.base_url, request.effort, request.context_tokens),
        limit_s=request.hours and 3600 * request.hours,
        max_cost_usd=request.max_cost or math.inf,
        checkpoint_interval_s=60 * request.checkpoint_minutes,
        patience_s=outage_patience_s(),
    )
    model, runs, overcommit = Model(solver.model), request.k, request.overcommit
    if request.max_cost:
        model.check_priced()

    def plan(batch: Batch) -> Plan[Attempts]:
        _check_keeps_keys(batch, solver)
        attempts = [_attempt(batch, solver, number + 1, overcommit) for number in range(runs)]
        if is_local and not all(attempt.stored() for attempt in attempts):
            model.check_listening()
        _write_job(batch, attempts, [], is_over=False)
        yield from batch.prepare(timed=attempts[0].timed)
        results = yield [replace(attempt, assembled=batch.assembled) for attempt in attempts]
        done = [a.attempted(results[a.key]) for a in attempts if a.key in results]
        _write_job(batch, attempts, done, is_over=len(done) == runs)
        if len(done) == runs:
            batch.close(passed=all(run.result.outcome.passed for run in done))
        left_out = runs - len(done)
        return Attempts(batch.task.name, solver.name, done, left_out, batch.folder, batch.origin)

    return Procedure(_command(solver), plan, request=f"k={runs}")


def _command(solver: HarnessSolver) -> str:
    """`--resume` takes up only a job of the same model, under the same limits."""
    limits = {**_agent_settings(solver), "hours": solver.limit_s and solver.limit_s / 3600}
    return " ".join(["attempt", solver.name, *(f"{k}={v}" for k, v in limits.items() if v)])


def _agent_settings(solver: HarnessSolver) -> dict[str, object]:
    settings = {
        "reasoning_effort": solver.model.effort,
        "context_tokens": solver.model.context_tokens,
        "max_cost": math.isfinite(solver.max_cost_usd) and solver.max_cost_usd,
    }
    return {name: value for name, value in settings.items() if value}


def _check_keeps_keys(batch: Batch, solver: HarnessSolver) -> None:
    for name, value in batch.assembled.variables.items():
        if any(key in value for key in solver.model.keys):
            raise UsageError(
                f"{batch.task.config_file} hands {name} to a container, and the model's key is in "
                f"it; give the model a key of its own in {KEY_VARIABLE}"
            )


def _attempt(batch: Batch, solver: HarnessSolver, number: int, overcommit: int) -> Attempt:
    task = batch.task
    return Attempt(
        f"run {number}",
        batch.assembled,
        batch.folder / f"{task.name[:64]}__{number}",
        batch.options,
        timed=task.is_timed and overcommit == 1,
        solver=replace(solver, run_name=f"{task.name} run {number}"),
        overcommit=overcommit,
    )


def _moment(seconds: float | None = None) -> str:
    return (datetime.fromtimestamp(seconds, UTC) if seconds else datetime.now(UTC)).isoformat()


def _agent_config(solver: HarnessSolver) -> dict[str, Any]:
    model = solver.model
    return {
        "import_path": _AGENT_PATH,
        "model_name": "/".join(filter(None, (model.provider, model.bare_name))),
        "base_url": model.base_url,
        "override_timeout_sec": solver.limit_s,
        "kwargs": _agent_settings(solver),
    }


def _trial_config(attempt: Attempt) -> dict[str, Any]:
    return {
        "task": {"path": str(attempt.assembled.task.folder.absolute())},
        "trial_name": attempt.folder.name,
        "trials_dir": str(attempt.folder.parent),
        "agent": _agent_config(attempt.solver),
    }


def _rewards(result: Result) -> Mapping[str, float] | None:
    """A run that failed before its verifier could speak has still failed, and gets 0."""
    if result.outcome.verdict is Verdict.ERROR:
        return None
    return result.outcome.rewards or {"reward": 0}


def _exception(kind: str, message: str) -> dict[str, str]:
    fields = {"exception_type": kind, "exception_message": message}
    return {**fields, "exception_traceback": "", "occurred_at": _moment()}


def _agent_fields(work: Work) -> dict[str, Any]:
    """Its start is put where the working time would have begun with no wait and no kill."""
    agent_result = work.totals.harbor_context()
    agent_result["metadata"]["ended_by"] = work.ended_by
    timeout = _exception("AgentTimeoutError", f"The model used all of its {work.limit_s:g} s")
    return {
        "agent_result": agent_result,
        "agent_execution": {
            "started_at": _moment(work.finished_at_s - work.used_s),
            "finished_at": _moment(work.finished_at_s),
        },
        "exception_info": timeout if work.ended_by == "time" else None,
    }


def _trial_result(attempt: Attempt, run: Attempted) -> dict[str, Any]:
    task, model, result = attempt.assembled.task, attempt.solver.model, run.result
    config, rewards = _trial_config(attempt), _rewards(result)
    if limits_s := [work.limit_s for work in run.works.values()]:
        config["agent"]["override_timeout_sec"] = sum(limits_s) / len(limits_s)
    started_s = [work.finished_at_s - work.used_s for work in run.works.values()]
    document = {
        "id": str(uuid.uuid4()),
        "task_name": task.config.task.name if task.config.task else task.name,
        "trial_name": attempt.folder.name,
        "trial_uri": attempt.folder.absolute().as_uri(),
        "task_id": config["task"],
        "task_checksum": result.fingerprint,
        "config": config,
        "agent_info": {
            "name": AGENT_NAME,
            "version": __version__,
            "model_info": {"name": model.bare_name, "provider": model.provider},
        },
        "verifier_result": {"rewards": rewards} if rewards else None,
        "reward_valid": rewards is not None,
        "started_at": _moment(min(started_s, default=None)),
        "finished_at": _moment(),
    }
    if task.config.steps:
        works = run.works.items()
        document["step_results"] = [{"step_name": n, **_agent_fields(work)} for n, work in works]
    elif run.works:
        document |= _agent_fields(run.works[None])
    if rewards is None:
        document["exception_info"] = _exception("InfrastructureError", result.outcome.reason)
    return {**document, "solvable": result.document()}


def _write_job(
    batch: Batch, attempts: Sequence[Attempt], done: Sequence[Attempted], *, is_over: bool
) -> None:
    config = {
        "job_name": batch.folder.name,
        "jobs_dir": str(batch.folder.parent),
        "n_attempts": len(attempts),
        "agents": [_agent_config(attempts[0].solver)],
        "tasks": [_trial_config(attempts[0])["task"]],
    }
    write_json(batch.folder / "config.json", config)
    earlier = read_record(batch.folder / "result.json")
    usage = Totals.sum([run.totals for run in done]).harbor_context()
    del usage["metadata"]
    rewards = [_rewards(run.result) for run in done]
    graded = [each for each in rewards if each]
    means = {
        "mean" if key == "reward" else key: sum(each.get(key, 0) for each in graded) / len(graded)
        for key in dict.fromkeys(key for each in graded for key in each)
    }
    errors = len(done) - len(graded)
    evaluation = {"n_trials": len(graded), "n_errors": errors, "metrics": [means] if means else []}
    result = {
        "id": earlier.get("id") or str(uuid.uuid4()),
        "started_at": earlier.get("started_at") or _moment(),
        "updated_at": _moment(),
        "finished_at": _moment() if is_over else None,
        "n_total_trials": len(attempts),
        "stats": {
            "n_completed_trials": len(done),
            "n_errored_trials": errors,
            "evals": {f"{AGENT_NAME}__{attempts[0].solver.model.bare_name}__adhoc": evaluation},
            **usage,
        },
    }
    write_json(batch.folder / "result.json", result)
