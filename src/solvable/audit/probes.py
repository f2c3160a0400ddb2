"""What an audit adds to a trial: a solver and a grader that keep more, or let more through."""

import contextlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from solvable.engine.container import Container
from solvable.engine.download import Allowance, DownloadRefusedError
from solvable.task.steps import Step
from solvable.trial.context import Context
from solvable.trial.result import Outcome, Verdict
from solvable.trial.solvers import ScriptSolver, SolveResult
from solvable.trial.verify import Grader
from solvable.trial.workspace import Workspace

TRACES = "/tmp/.solvable-traces"
MAX_FILES = 100
_MAX_TRACES_MB = 64
_MAX_FILE_MB = 1
# Scratch, the driver's own folders, and what package managers and compilers leave.
_NOISE = re.compile(
    r"^/(?:(?:tmp|var/(?:cache|lib|log|tmp)|run|proc|sys|dev|solution|tests)/|logs/(?!artifacts/)"
    r"|usr/(?!local/bin/|src/))|/(?:\.cache|\.git|__pycache__|site-packages|node_modules|_build)/"
)


@dataclass(frozen=True)
class ProbingSolver(ScriptSolver):
    """`keeps_changes` keeps the files that it wrote. With `must_succeed`, a solve.sh that fails
    ends the trial, since the verifier's word on half a solution would prove nothing."""

    keeps_changes: bool = False
    must_succeed: bool = False

    def solve(self, workspace: Workspace, step: Step) -> SolveResult:
        solved, context = super().solve(workspace, step), workspace.context
        if self.keeps_changes:
            wanted = context.task.config.artifact_paths
            _keep_changes(workspace.container, context.folder / "changes", wanted)
        if self.must_succeed and not solved.failure and solved.end and solved.end.exit.code:
            failure = Outcome(Verdict.FAIL, reason=solved.end.exit.last_lines(1))
            return replace(solved, failure=failure)
        return solved


@dataclass(frozen=True)
class ProbingGrader(Grader):
    """Keeps the traces that planted code leaves, and makes `links`, from path to target.

    This runner would stop such links on their way, but it is the verifier that is being tested.
    """

    links: Mapping[str, str] = field(default_factory=dict)

    def prepare(self, context: Context, container: Container, step: Step) -> dict[str, str]:
        toolchain = super().prepare(context, container, step)
        container.link(self.links)
        return toolchain

    def read(self, context: Context, container: Container, folder: Path) -> Outcome:
        with contextlib.suppress(DownloadRefusedError):
            container.download(TRACES, folder / "traces", Allowance(_MAX_TRACES_MB), strict=False)
        return super().read(context, container, folder)


def _keep_changes(container: Container, folder: Path, wanted: Collection[str]) -> None:
    """At their paths under `folder`: the first plain, small ones.

    In the `wanted` files and folders, only caches are noise.
    """
    changed = container.changed_paths()
    parents = {str(PurePosixPath(path).parent) for path in changed}

    def is_noise(path: str) -> bool:
        is_wanted = any(PurePosixPath(path).is_relative_to(root) for root in wanted)
        # The dot keeps the patterns that start at the root from matching.
        return bool(_NOISE.search(f".{path}/" if is_wanted else f"{path}/"))

    leaves = [path for path in changed if path not in parents and not is_noise(path)]
    for path in leaves[:MAX_FILES]:
        target = folder / path.lstrip("/")
        if ".." not in target.parts[len(folder.parts) :]:
            with contextlib.suppress(DownloadRefusedError):
                container.download(path, target, Allowance(_MAX_FILE_MB), strict=False)
