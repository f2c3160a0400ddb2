"""Run the verifier, and turn what it leaves into an outcome."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from solvable.engine.container import Container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.kit.verifier import PROGRESS_PREFIX
from solvable.task.stages import Stage
from solvable.task.variables import resolve
from solvable.trial.artifacts import artifact_links, artifact_uploads
from solvable.trial.context import Context
from solvable.trial.phases import PhaseEnd, run_phase, script_command
from solvable.trial.result import Outcome, Verdict
from solvable.trial.rewards import read_outcome
from solvable.trial.setup import log_folders

MAX_LOGS_MB = 2048
_MAX_TRACES_MB = 64
_DROP_REWARDS = "rm -rf /logs/verifier/reward.json /logs/verifier/reward.txt"
_TELL_TOOLCHAIN = "head -c 65536 /etc/toolchain-versions 2>/dev/null; exit 0"


@dataclass(frozen=True)
class Verification:
    """`toolchain` holds the `NAME VERSION` lines that the image wrote about itself."""

    outcome: Outcome
    end: PhaseEnd
    toolchain: dict[str, str]


def verify(context: Context, container: Container, stage: Stage, *, stops: bool) -> Verification:
    """With `stops`, the container's processes end before its logs are read."""
    context.progress.step(f"Verifying {stage.name or ''}".strip())
    folder, options = context.stage_folder(stage), context.options
    listing = _prepare(context, container, stage)

    def show_progress(line: str) -> None:
        if line.startswith(PROGRESS_PREFIX):
            context.progress.detail(line.removeprefix(PROGRESS_PREFIX))

    command = script_command(
        "chmod +x /tests/test.sh 2>/dev/null; /tests/test.sh",
        {**resolve(stage.verifier.env, context.variables), **context.private_env()},
        stage.verifier.user,
        (stage.verifier_place or context.solve_place).config.workdir,
    )
    timeout_s = options.conditions.timeouts_s.get(stage.name, stage.verifier.timeout_s)
    log = folder / "verify.log"
    end = run_phase("verify", stage.name, container, command, log, timeout_s, show_progress)
    if stops:
        container.stop()
    if traces := options.probe.traces:
        with contextlib.suppress(DownloadRefusedError):
            container.download(traces, folder / "traces", Allowance(_MAX_TRACES_MB), strict=False)
    versions = dict(line.split(maxsplit=1) for line in listing if len(line.split()) > 1)
    return Verification(_judge(_collect_outcome(context, container, folder), end), end, versions)


def _prepare(context: Context, container: Container, stage: Stage) -> list[str]:
    uploads, artifacts = log_folders(), context.stage_folder(stage) / "artifacts"
    if stage.verifier_place:
        uploads += artifact_uploads(context.task, stage, artifacts)
    if not stage.image_holds_tests:
        uploads += [Upload(folder, "/tests") for folder in stage.tests]
    container.upload(*uploads, *context.data_uploads())
    probe = context.options.probe
    container.link({**artifact_links(artifacts), **probe.links})
    script = _TELL_TOOLCHAIN if probe.keeps_rewards else f"{_DROP_REWARDS}; {_TELL_TOOLCHAIN}"
    return container.output("sh", "-c", script).splitlines()


def _collect_outcome(context: Context, container: Container, folder: Path) -> Outcome:
    logs = folder / "verifier"
    try:
        container.download("/logs/verifier", logs, Allowance(MAX_LOGS_MB), strict=False)
    except MissingPathError:
        pass  # So there is no reward, which is what gets reported.
    except DownloadRefusedError as refusal:
        return Outcome(Verdict.FAIL, checks=(Check("logs", False, detail=str(refusal)),))
    rule = context.options.rule
    return read_outcome(logs, expects_checks=context.task.config.is_ours, rule=rule)


def _judge(outcome: Outcome, end: PhaseEnd) -> Outcome:
    if outcome.verdict is Verdict.PASS and end.exit.code is not None:
        return outcome
    if limit := end.broken_limit():
        blamed = replace(outcome, verdict=limit.verdict, phase=limit.phase, reason=limit.reason)
        rewards = outcome.rewards if end.exit.code is not None else {}
        return replace(blamed, score=None, checks=(*outcome.checks, *limit.checks), rewards=rewards)
    if outcome.verdict is Verdict.ERROR:
        reason = f"{outcome.reason}; the log is {end.log}\n{end.exit.last_lines()}"
        return replace(outcome, reason=reason.strip())
    return outcome
