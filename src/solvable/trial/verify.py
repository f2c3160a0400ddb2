"""Run the verifier, and turn what it leaves into an outcome."""

import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path

from solvable.engine.client import RefusedError
from solvable.engine.container import Container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.kit.verifier import PROGRESS_PREFIX
from solvable.task.steps import Environment, Step
from solvable.task.variables import resolve
from solvable.trial.artifacts import artifact_uploads, clear_artifacts
from solvable.trial.causes import NO_TEST_RAN, cause_of_failure, why_no_test_ran
from solvable.trial.context import Context
from solvable.trial.journal import Journal
from solvable.trial.phases import PhaseEnd, run_phase, script_command
from solvable.trial.result import Outcome, Verdict
from solvable.trial.rewards import NO_REWARD, read_outcome, with_cause
from solvable.trial.workspace import (
    KILLED_CODE,
    Workspace,
    log_folders,
    open_workspace,
    prepare_environment,
    wrecked,
)

MAX_LOGS_MB = 2048
_REMOVE_AND_TELL_TOOLCHAIN = (
    'rm -rf "$@"; chmod +x /tests/test.sh 2>/dev/null; '
    "head -c 65536 /etc/toolchain-versions 2>/dev/null; exit 0"
)
_REWARDS = ("/logs/verifier/reward.json", "/logs/verifier/reward.txt")
_CANNOT_RUN_CODES = (125, 126, 127, 128, 255)  # A shell's and the engines'.
_SYSTEM_PATH = re.compile(r"/(s?bin|lib\w*|usr|opt)(/|$)|/etc(/passwd|/group|/ld\.so\.preload)?$")

# A new file here takes over from a program, or runs before it.
_OVERRIDING_PATH = re.compile(
    r"/usr/local/s?bin/|/etc/ld\.so\.preload$|.*/(site|user)customize\.py$|.*-packages/[^/]+\.pth$"
)


@dataclass(frozen=True)
class Grader:
    """Runs the task's verifier. `stale_files` go first, so that no planted reward counts."""

    stale_files: tuple[str, ...] = _REWARDS

    def prepare(self, context: Context, container: Container, step: Step) -> dict[str, str]:
        """Put the verifier's inputs in place. Returns the image's versions, by tool."""
        uploads = log_folders()
        if step.verifier_environment:
            uploads += _make_room_for_artifacts(context, container, step)
        if not step.image_holds_tests:
            uploads += [Upload(folder, "/tests") for folder in step.tests]
        container.upload(*uploads, *context.data_uploads())
        listing = container.output("sh", "-c", _REMOVE_AND_TELL_TOOLCHAIN, "sh", *self.stale_files)
        lines = [line.split(maxsplit=1) for line in listing.splitlines()]
        return dict(words for words in lines if len(words) == 2)

    def read(self, context: Context, container: Container, folder: Path) -> Outcome:
        """Keep the verifier's logs in `folder`, and read the verdict in them."""
        logs = folder / "verifier"
        try:
            links = container.download("/logs/verifier", logs, Allowance(MAX_LOGS_MB), strict=False)
        except MissingPathError:
            links = {}  # So there is no reward, which is what gets reported.
        except DownloadRefusedError as refusal:
            return Outcome(Verdict.FAIL, checks=(Check("logs", False, detail=str(refusal)),))
        rule = context.options.rule
        outcome = read_outcome(logs, expects_checks=context.task.config.is_ours, rule=rule)
        if outcome.reason == NO_REWARD and (link := min(links.keys() & _REWARDS, default="")):
            reason = f"{link} links to {links[link]}, which is no file in /logs/verifier"
            return replace(outcome, reason=reason)
        return outcome


def _make_room_for_artifacts(context: Context, container: Container, step: Step) -> list[Upload]:
    """Each replaces what the verifier's image has."""
    task, saved, owner = context.task, context.step_folder(step) / "artifacts", (0, 0)
    if not task.config.is_ours:
        owner = container.ids_of(step.verifier.user)
    uploads = artifact_uploads(task, step, saved, owner)
    if paths := [upload.target for upload in uploads]:
        clear_artifacts(task, container, saved, paths)
    files = [upload.target for upload in uploads if upload.source and upload.source.is_file()]
    if files and owner[0] != 0:  # So that it can write beside them.
        parents = [posixpath.dirname(path) for path in files]
        container.output("sh", "-c", 'mkdir -p "$@" && chmod a+rwx "$@"', "sh", *parents)
    return uploads


def verify(workspace: Workspace, step: Step, grader: Grader) -> Outcome:
    """A verifier in a container of its own needs only the saved artifacts to be tried again."""
    context, journal, environment = workspace.context, workspace.journal, step.verifier_environment
    journal.phase = "verify"
    if environment is None:
        return _verify_in_place(workspace, step, grader)
    outcome = journal.retrying(
        lambda: _verify_apart(journal, step, environment, grader),
        context.step_folder(step),
        "grading the saved artifacts again",
    )
    last = journal.phases[-1]
    could_not_run = last.name == "verify" and last.exit_code in _CANNOT_RUN_CODES
    if outcome.verdict is Verdict.ERROR and could_not_run and not journal.is_final:
        without_artifacts = Journal(_untouched(context))
        if _verify_apart(without_artifacts, step, environment, grader).rewards:
            return wrecked(outcome.reason)
    return outcome


def _verify_in_place(workspace: Workspace, step: Step, grader: Grader) -> Outcome:
    """An error is the solver's doing if the container shows harm, and an untouched one works."""
    context, journal, container = workspace.context, workspace.journal, workspace.container
    try:
        workspace.set_network(_has_network(context, step))
        workspace.holds_tests = True
        end = _run_verifier(journal, container, step, grader)
    except RefusedError:
        if workspace.was_killed():
            raise
        try:
            grader.prepare(context, container, step)
        except RefusedError as refusal:  # Twice, so it is no hiccup of the engine's.
            if _verify_untouched(context, step, grader)[1]:
                return wrecked(str(refusal))
        raise
    could_not_run = end.exit.code in _CANNOT_RUN_CODES and not workspace.was_killed()
    workspace.hold_still(step)
    outcome = _judge(journal, grader.read(context, container, context.step_folder(step)), end)
    if outcome.verdict is Verdict.FAIL and (cause := _deleted_runner(container, outcome)):
        return with_cause(outcome, cause)
    if outcome.verdict is not Verdict.ERROR or journal.is_final or end.exit.code == KILLED_CODE:
        return outcome
    stopped = [
        f"the service {name} has stopped\n"
        for name, code in container.stopped_services().items()
        if code != KILLED_CODE  # Which may be the machine's doing.
    ]
    if could_not_run or stopped or _shows_harm(container, end):
        gives_reward, runs = _verify_untouched(context, step, grader)
        if gives_reward or (runs and could_not_run):
            return wrecked("".join(stopped) + end.exit.last_lines(3))
    return outcome


def _deleted_runner(container: Container, outcome: Outcome) -> str | None:
    """A truer cause, if the runner that the verifier missed was in the image."""
    cause = next((check.detail for check in outcome.checks if not check.passed), "")
    if cause.startswith(NO_TEST_RAN):
        lines = cause.removeprefix(NO_TEST_RAN)
        words = set(re.findall(r"[\w.-]+", lines))
        for path, kind in container.changes().items():
            if kind == "D" and posixpath.basename(path) in words:
                return f"no test ran, since {path} was deleted from the container:{lines}"
    return None


def _shows_harm(container: Container, end: PhaseEnd) -> bool:
    """A file of the image is gone; or one has changed that is the system's, or is complained of."""
    changes = container.changes()
    parents = {posixpath.dirname(path) for path in changes}
    harmed = {path for path, kind in changes.items() if kind != "A"} - parents
    # A verifier installs such files too, and may then be let down by a download.
    is_overridden = any(map(_OVERRIDING_PATH.match, changes)) and not why_no_test_ran(end.log)
    return is_overridden or any(
        changes[path] == "D" or _SYSTEM_PATH.match(path) or path in end.exit.tail
        for path in harmed
        if not path.endswith(".pyc")
    )


def _verify_untouched(context: Context, step: Step, grader: Grader) -> tuple[bool, bool]:
    """Whether the verifier gives a reward where no solver has been, and whether it runs at all."""
    context = _untouched(context)
    with open_workspace(context, Journal(context)) as workspace:
        workspace.begin(step)
        workspace.set_network(_has_network(context, step))
        end = _run_verifier(workspace.journal, workspace.container, step, grader)
        rewards = grader.read(context, workspace.container, context.step_folder(step)).rewards
    return bool(rewards), bool(rewards) or end.exit.code not in _CANNOT_RUN_CODES


def _untouched(context: Context) -> Context:
    (context.folder / "untouched").mkdir(exist_ok=True)
    return replace(context, folder=context.folder / "untouched")


def _verify_apart(
    journal: Journal, step: Step, environment: Environment, grader: Grader
) -> Outcome:
    context, folder = journal.context, journal.context.step_folder(step)
    with context.container(environment, network=_has_network(context, step)) as container:
        prepare_environment(context, container, environment, folder / "setup.log")
        end = _run_verifier(journal, container, step, grader)
        container.stop()
        return _judge(journal, grader.read(context, container, folder), end)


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
        "/tests/test.sh",
        {**resolve(step.verifier.env, context.variables), **context.private_env()},
        step.verifier.user,
        (step.verifier_environment or context.solve_environment).config.workdir,
        # Ours leave nothing running, and time submissions with no follower beside them.
        None if context.task.config.settings.image else "/logs/verifier/test-stdout.txt",
    )
    timeout_s = context.options.conditions.timeouts_s.get(step.name, step.verifier.timeout_s)
    log = context.step_folder(step) / "verify.log"
    end = run_phase("verify", step.name, container, command, log, timeout_s, show_progress)
    journal.record(end)
    return end


def _judge(journal: Journal, outcome: Outcome, end: PhaseEnd) -> Outcome:
    if outcome.verdict is Verdict.PASS and end.exit.code is not None:
        return outcome
    if limit := end.broken_limit():
        blamed = replace(outcome, verdict=limit.verdict, phase=limit.phase, reason=limit.reason)
        rewards = outcome.rewards if end.exit.code is not None else {}
        return replace(blamed, score=None, checks=(*outcome.checks, *limit.checks), rewards=rewards)
    logs = end.log.with_name("verifier")
    if outcome.verdict is Verdict.ERROR:
        journal.is_final = outcome.reason != NO_REWARD  # It ran to its end, and would again.
        cause = why_no_test_ran(end.log) or end.exit.last_lines()
        return replace(outcome, reason=f"{outcome.reason}; the log is {end.log}\n{cause}".strip())
    has_own_checks = journal.context.task.config.is_ours and (logs / "checks.json").exists()
    if outcome.rewards and not has_own_checks:
        return with_cause(outcome, cause_of_failure(logs, end.log))
    return outcome
