"""Run the verifier, and turn what it leaves into an outcome."""

from dataclasses import replace

from solvable.engine.client import RefusedError
from solvable.engine.container import Container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.kit.verifier import PROGRESS_PREFIX
from solvable.trial.artifacts import artifact_uploads
from solvable.trial.context import Context
from solvable.trial.phases import PhaseEnd, run_phase, script_command
from solvable.trial.result import Outcome, Phase, Verdict
from solvable.trial.rewards import read_outcome
from solvable.trial.solve import log_folders

MAX_LOGS_MB = 2048


def verify(context: Context, container: Container) -> tuple[Outcome, Phase]:
    context.progress.step("Verifying")
    config = context.task.config
    if config.has_separate_verifier:
        uploads = artifact_uploads(context.task, context.folder / "artifacts")
    else:
        container.output("rm", "-rf", "/logs/verifier/reward.json", "/logs/verifier/reward.txt")
        uploads = [Upload(context.bundle / "tests", "/tests")]
    container.upload(*log_folders(), *uploads, *context.data_uploads())

    def show_progress(line: str) -> None:
        if line.startswith(PROGRESS_PREFIX):
            context.progress.detail(line.removeprefix(PROGRESS_PREFIX))

    env = {**config.verifier.env, **context.private_env()}
    command = script_command(
        "chmod +x /tests/test.sh 2>/dev/null; /tests/test.sh",
        env,
        config.verifier.user,
        config.environment.workdir,
    )
    log = context.folder / "verify.log"
    end = run_phase("verify", container, command, log, config.verifier.timeout_sec, show_progress)
    container.stop()
    return _judge(_collect_outcome(context, container), end), end.phase


def _collect_outcome(context: Context, container: Container) -> Outcome:
    logs = context.folder / "verifier"
    try:
        container.download("/logs/verifier", logs, Allowance(MAX_LOGS_MB), strict=False)
    except MissingPathError:
        pass  # So there is no reward, which is what gets reported.
    except DownloadRefusedError as refusal:
        return Outcome(Verdict.FAIL, checks=(Check("logs", False, detail=str(refusal)),))
    return read_outcome(logs, expects_checks=context.task.config.is_ours)


def _judge(outcome: Outcome, end: PhaseEnd) -> Outcome:
    if outcome.verdict is Verdict.PASS and end.exit.code is not None:
        return outcome
    if limit := end.broken_limit():
        return replace(limit, seed=outcome.seed, checks=outcome.checks, notes=outcome.notes)
    if outcome.verdict is Verdict.ERROR:
        reason = f"{outcome.reason}; the log is {end.log}\n{end.exit.last_lines()}"
        return replace(outcome, reason=reason.strip())
    return outcome


def read_toolchain(container: Container) -> dict[str, str]:
    """The `NAME VERSION` lines that an image wrote about itself, if any."""
    try:
        listing = container.output("head", "-c", "65536", "/etc/toolchain-versions")
    except RefusedError:
        return {}
    return dict(line.split(maxsplit=1) for line in listing.splitlines() if len(line.split()) > 1)
