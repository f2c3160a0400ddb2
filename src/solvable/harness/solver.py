"""The loop as a trial's solver: in the attempt's container, on the clock, with checkpoints."""

import asyncio
import contextlib
import math
import os
import re
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from solvable.errors import UsageError
from solvable.harness.channel import Channel
from solvable.harness.checkpoint import Checkpoint, UnsavedError
from solvable.harness.loop import Clock, Ending, Loop, State
from solvable.harness.model import Accepted, Model, ModelChoice, ProviderError
from solvable.harness.tools import ShellLostError
from solvable.harness.trajectory import StepLog, Totals
from solvable.support.files import write_text
from solvable.support.progress import RunStatus
from solvable.task.config import TaskConfig
from solvable.task.reading import read_text
from solvable.task.steps import Step
from solvable.trial.result import Phase
from solvable.trial.solvers import Solver, SolveResult
from solvable.trial.workspace import Workspace, log_folders

CHECKPOINTS = "checkpoints"
_DEFAULT_LIMIT_S = 12 * 3600.0
_STATUS_INTERVAL_S = 0.5
_FIRST_CALL_TIMEOUT_S = 60.0
_GRADED_WITHOUT_JOBS = (
    "it was graded from its checkpoint, without the background jobs that ran at its limit"
)
# Opening comments that mark a benchmark's text. Harbor shows them to no agent either.
_CANARY = re.compile(r"\A(?:[ \t]*(?:<!--.*canary.*-->[ \t]*|#.*canary.*)\n)+\n*", re.IGNORECASE)


def outage_patience_s() -> float:
    """How long one outage of a provider is waited out before the try counts as broken."""
    text = os.environ.get("SOLVABLE_OUTAGE_PATIENCE_S") or "3600"
    if not re.fullmatch(r"\d{1,7}", text):
        raise UsageError(f"SOLVABLE_OUTAGE_PATIENCE_S is {text!r}; give a whole number of seconds")
    return float(text)


class Work(BaseModel):
    """What a model's work on one step of a task came to: agent/work.json."""

    totals: Totals
    used_s: float
    limit_s: float
    finished_at_s: float
    ended_by: Ending | None

    @classmethod
    def read(cls, step_folder: Path) -> "Work | None":
        with contextlib.suppress(OSError, ValidationError):
            return cls.model_validate_json((step_folder / "agent/work.json").read_bytes())
        return None


class _Saved(State):
    """The loop's state, how far its clock and its log had got, and what its server takes."""

    used_s: float = 0
    log_bytes: int = 0
    accepted: Accepted | None = None


@dataclass(frozen=True)
class HarnessSolver(Solver):
    """`limit_s` is for each step of a task, and `max_cost_usd` for all of them together.

    `run_name` tells its run from others on the screen.
    """

    model: ModelChoice
    limit_s: float | None = None
    max_cost_usd: float = math.inf
    checkpoint_interval_s: float = 300
    patience_s: float = 3600
    run_name: str = ""

    @property
    def name(self) -> str:
        return self.model.name

    def solve(self, workspace: Workspace, step: Step) -> SolveResult:
        context, container = workspace.context, workspace.container
        container.upload(*log_folders())
        if step.agent.network and not _declares_network(context.task.config, step):
            workspace.set_network(False)
        elif step.agent.network:
            workspace.journal.notes.append("the model had a network, as the task declares")
        before = container.usage()
        with warnings.catch_warnings(), contextlib.closing(_Run(self, workspace, step)) as run:
            warnings.simplefilter("ignore")  # The libraries' advice is for programmers.
            used_s = asyncio.run(run.work())
        after = container.usage()
        phase = Phase(
            "solve",
            wall_s=round(used_s, 2),
            cpu_s=None if after.cpu_s is None else round(after.cpu_s - (before.cpu_s or 0), 2),
            peak_mb=None if after.peak_mb is None else round(after.peak_mb, 1),
            cache_mb=round(after.cache_mb, 1),
            exit_code=0,
            step=step.name,
        )
        workspace.journal.phases.append(phase)
        return SolveResult()


def _declares_network(config: TaskConfig, step: Step) -> bool:
    """Harbor gives one to a task that says nothing. A model gets one only on the task's word."""
    agents = [config.agent, *(table.agent for table in config.steps if table.name == step.name)]
    said = config.environment.model_fields_set & {"network_mode", "allow_internet"}
    return bool(said) or any(agent.network_mode for agent in agents)


class _Run:
    """One try at one step. It goes on from that step's checkpoint, if there is one."""

    def __init__(self, solver: HarnessSolver, workspace: Workspace, step: Step) -> None:
        self._solver, self._workspace, self._step = solver, workspace, step
        self._context = context = workspace.context
        self._folder = context.folder / CHECKPOINTS / (step.name or "")
        self._folder.mkdir(parents=True, exist_ok=True)
        self._checkpoint = Checkpoint(self._folder / "checkpoint.db", workspace.container)
        self._can_save, self._saved_at = True, 0.0
        workdir = workspace.container.working_folder(context.task.config.environment.workdir)
        self._channel = Channel(workspace.container, step.agent.user, workdir)

    def close(self) -> None:
        self._checkpoint.close()
        with contextlib.suppress(OSError):  # The driver may be gone.
            self._context.progress.status(self._solver.run_name, None)

    async def work(self) -> float:
        """Returns the working time, in seconds."""
        saved = self._restore()
        async with contextlib.AsyncExitStack() as stack:
            log = stack.enter_context(contextlib.closing(StepLog(self._folder, saved.log_bytes)))
            model = Model(self._solver.model, saved.accepted)
            stack.push_async_callback(model.close)
            stack.push_async_callback(self._channel.close, patience_s=0)
            await self._open_channel()
            loop = self._loop(model, log, saved)
            stack.callback(self._leave_record, loop, saved)
            if saved.log_bytes and not saved.ended_by:
                loop.resume()
            stack.callback(asyncio.create_task(self._show(loop)).cancel)
            try:
                await loop.run()
            except ProviderError:
                self._save(loop, saved)
                raise
            with loop.clock.stopped():
                await self._channel.close()  # Or it would count as one of the model's jobs.
                self._save(loop, saved)
            self._note_ending(loop)
        return saved.used_s

    def _restore(self) -> _Saved:
        stored = self._checkpoint.state
        try:
            saved = _Saved() if stored is None else _Saved.model_validate_json(stored)
        except ValidationError:
            raise UsageError(f"{self._folder} is another version's; remove it") from None
        if stored is not None:
            name, steps = self._solver.run_name, saved.totals.steps
            self._context.progress.notice(f"{name}: going on from its checkpoint at step {steps}.")
        try:
            self._checkpoint.start()
        except UnsavedError as error:
            if stored is not None:
                raise
            self._can_save = False
            self._tell_unsaved(error)
        # A verifier in the same container may need the model's servers, which only it can start.
        shares_container = self._step.verifier_environment is None
        if saved.ended_by and shares_container and self._checkpoint.had_jobs:
            if saved.ended_by == "submit":
                saved.ended_by = None
            else:
                self._workspace.journal.notes.append(_GRADED_WITHOUT_JOBS)
        if saved.ended_by:
            self._can_save = False  # Nothing will change, and a new one would forget the jobs.
        self._saved_at = time.monotonic()
        return saved

    async def _open_channel(self) -> None:
        try:
            await self._channel.call(":", _FIRST_CALL_TIMEOUT_S)
        except ShellLostError as error:
            raise UsageError(
                f"bash does not start in the task's container; the image needs it ({error})"
            ) from None

    def _loop(self, model: Model, log: StepLog, saved: _Saved) -> Loop:
        context, solver, step = self._context, self._solver, self._step
        earlier = context.steps[: context.steps.index(step)]
        works = filter(None, (Work.read(context.step_folder(each)) for each in earlier))
        loop = Loop(
            instruction=_CANARY.sub("", read_text(step.folder / "instruction.md")),
            model=model,
            shell=self._channel,
            clock=Clock(solver.limit_s or step.agent.timeout_s or _DEFAULT_LIMIT_S, saved.used_s),
            log=log,
            state=saved,
            patience_s=solver.patience_s,
            max_cost_usd=solver.max_cost_usd - sum(work.totals.cost_usd or 0 for work in works),
        )

        def save_if_due() -> None:
            if time.monotonic() - self._saved_at >= solver.checkpoint_interval_s:
                with loop.clock.stopped():
                    self._save(loop, saved)

        loop.after_step = save_if_due
        return loop

    def _save(self, loop: Loop, saved: _Saved) -> None:
        saved.used_s = min(loop.clock.used_s, loop.clock.limit_s)
        if self._can_save:
            self._report(loop)
            saved.log_bytes, saved.accepted = loop.log.sync(), loop.model.accepted
            try:
                self._checkpoint.save(saved.model_dump_json().encode())
            except UnsavedError as error:
                self._tell_unsaved(error)
        self._saved_at = time.monotonic()

    def _tell_unsaved(self, error: UnsavedError) -> None:
        note, notes = f"a checkpoint could not be taken: {error}", self._workspace.journal.notes
        if note not in notes:
            notes.append(note)
            self._context.progress.notice(f"{self._solver.run_name}: {note}")

    async def _show(self, loop: Loop) -> None:
        while True:
            self._report(loop)
            await asyncio.sleep(_STATUS_INTERVAL_S)

    def _report(self, loop: Loop) -> None:
        totals, outage = loop.state.totals, loop.outage
        activity = f"waiting: {outage.fault} ({outage})" if outage else loop.activity
        status = RunStatus(totals.steps, loop.clock.left_s, totals.tokens, activity[:300])
        with contextlib.suppress(ConnectionError):  # The worker is about to be told to stop.
            self._context.progress.status(self._solver.run_name, status)

    def _note_ending(self, loop: Loop) -> None:
        notes, ending = self._workspace.journal.notes, loop.state.ended_by
        notes += [remark for remark in loop.model.remarks if remark not in notes]
        if ending != "submit":
            where = f" in step {self._step.name}" if self._step.name else ""
            notes.append(f"the model reached its {ending} limit{where}, and was graded as it stood")

    def _leave_record(self, loop: Loop, saved: _Saved) -> None:
        """Of a run that was cut short too."""
        folder = self._context.step_folder(self._step) / "agent"
        work = Work(
            totals=saved.totals,
            used_s=saved.used_s if saved.ended_by else loop.clock.used_s,
            limit_s=loop.clock.limit_s,
            finished_at_s=time.time(),
            ended_by=saved.ended_by,
        )
        facts = {"time_used_s": round(work.used_s, 3), "ended_by": work.ended_by}
        loop.log.export(folder, self._solver.name, saved.totals, facts)
        folder.mkdir(exist_ok=True)
        write_text(folder / "work.json", work.model_dump_json(indent=2) + "\n")
