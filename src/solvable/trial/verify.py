"""Run the verifier, and turn what it leaves into an outcome."""

from dataclasses import dataclass, replace
from pathlib import Path

from solvable.engine.container import Container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.kit.verifier import PROGRESS_PREFIX
from solvable.task.steps import Environment, Step
from solvable.task.variables import resolve
from solvable.trial.artifacts import artifact_links, artifact_uploads, clear_artifacts
from solvable.trial.context import Context
from solvable.trial.journal import Journal
from solvable.trial.phases import PhaseEnd, run_phase, script_command
from solvable.trial.result import Outcome, Verdict
from solvable.trial.rewards import read_outcome
from solvable.trial.workspace import Workspace, log_folders, prepare_environment

MAX_LOGS_MB = 2048
_REMOVE_AND_TELL_TOOLCHAIN = (
    'rm -rf "$@"; head -c 65536 /etc/toolchain-versions 2>/dev/null; exit 0'
)


@dataclass(frozen=True)
class Grader:
    """Runs the task's verifier. `stale_files` go first, so that no planted reward counts."""

    stale_files: tuple[str, ...] = ("/logs/verifier/reward.json", "/logs/verifier/reward.txt")

    def prepare(self, context: Context, container: Container, step: Step) -> dict[str, str]:
        """Put the verifier's inputs in place. Returns the image's versions, by tool."""
        uploads, artifacts = log_folders(), context.step_folder(step) / "artifacts"
        if context.task.config.settings.upstream:
            clear_artifacts(context.task, container, artifacts)
        if step.verifier_environment:
            uploads += artifact_uploads(context.task, step, artifacts)
        if not step.image_holds_tests:
            uploads += [Upload(folder, "/tests") for folder in step.tests]
        container.upload(*uploads, *context.data_uploads())
        container.link(artifact_links(artifacts))
        listing = container.output("sh", "-c", _REMOVE_AND_TELL_TOOLCHAIN, "sh", *self.stale_files)
        lines = [line.split(maxsplit=1) for line in listing.splitlines()]
        return dict(words for words in lines if len(words) == 2)

    def read(self, context: Context, container: Container, folder: Path) -> Outcome:
        """Keep the verifier's logs in `folder`, and read the verdict in them."""
        logs = folder / "verifier"
        try:
            container.download("/logs/verifier", logs, Allowance(MAX_LOGS_MB), strict=False)
        except MissingPathError:
            pass  # So there is no reward, which is what gets reported.
        except DownloadRefusedError as refusal:
            return Outcome(Verdict.FAIL, checks=(Check("logs", False, detail=str(refusal)),))
        rule = context.options.rule
        return read_outcome(logs, expects_checks=context.task.config.is_ours, rule=rule)


def verify(workspace: Workspace, step: Step, grader: Grader) -> Outcome:
    """A verifier in a container of its own needs only the saved artifacts to be tried again."""
    context, journal, environment = workspace.context, workspace.journal, step.verifier_environment
    journal.phase = "verify"
    if environment:
        return journal.retrying(
            lambda: _verify_apart(journal, step, environment, grader),
            context.step_folder(step),
            "grading the saved artifacts again",
        )
    workspace.set_network(_has_network(context, step))
    workspace.holds_tests = True
    end = _run_verifier(journal, workspace.container, step, grader)
    workspace.hold_still(step)
    return _judge(grader.read(context, workspace.container, context.step_folder(step)), end)


def _verify_apart(
    journal: Journal, step: Step, environment: Environment, grader: Grader
) -> Outcome:
    context, folder = journal.context, journal.context.step_folder(step)
    with context.container(environment, network=_has_network(context, step)) as container:
        prepare_environment(container, environment, folder / "setup.log")
        end = _run_verifier(journal, container, step, grader)
        container.stop()
        return _judge(grader.read(context, container, folder), end)


def _has_network(context: Context, step: Step) -> bool:
    return step.verifier.network and not context.options.conditions.offline_verifier


def _run_verifier(journal: Journal, container: Container, step: Step, grader: Grader) -> PhaseEnd:
    context = journal.context
    context.progress.step(f"Verifying {step.name or ''}".strip())
    journal.toolchain = grader.prepare(context, container, step)

    def show_progress(line: str) -> None:
        if line.startswith(PROGRESS_PREFIX):
            context.progress.detail(line.removeprefix(PROGRESS_PREFIX))

    command = script_command(
        "chmod +x /tests/test.sh 2>/dev/null; /tests/test.sh",
        {**resolve(step.verifier.env, context.variables), **context.private_env()},
        step.verifier.user,
        (step.verifier_environment or context.solve_environment).config.workdir,
    )
    timeout_s = context.options.conditions.timeouts_s.get(step.name, step.verifier.timeout_s)
    log = context.step_folder(step) / "verify.log"
    end = run_phase("verify", step.name, container, command, log, timeout_s, show_progress)
    journal.record(end)
    return end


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
