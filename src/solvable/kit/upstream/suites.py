"""Hold upstream's own suites against what they did on the unpatched project."""

import contextlib
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..check import Check
from .runner import Finished, Runner, as_text

_LISTED_PROBLEMS = 5
_TAP_LINE = re.compile(
    r"^(not )?ok\b(?: \d+\b)?(?: -)? ?(.*?)(?: *# *(?i:(skip|todo))\b.*)?$", re.M
)


@dataclass(frozen=True)
class SuiteResult:
    """`failures` explains each by name. `assertions` are by test, where a suite counts them."""

    tests: int
    failures: Mapping[str, str] = field(default_factory=dict)
    assertions: Mapping[str, int] = field(default_factory=dict)

    def regressions(self, baseline: "SuiteResult") -> list[str]:
        problems = [
            f"{name}: {why}" for name, why in self.failures.items() if name not in baseline.failures
        ]
        if self.tests != baseline.tests:
            return [*problems, f"{self.tests} tests ran, not {baseline.tests}"]
        return problems + [
            f"{name} made {self.assertions.get(name, 0)} assertions, not {count}"
            for name, count in baseline.assertions.items()
            if self.assertions.get(name, 0) != count and name not in baseline.failures
        ]


@dataclass(frozen=True)
class Canaries:
    """Tests from the seed, added to a suite so that no remembered or forged report is right.

    `tests` counts them all, and `failing` names those that assert something false.
    """

    tests: int = 0
    failing: frozenset[str] = frozenset()

    def remove_from(self, result: SuiteResult) -> SuiteResult:
        failures = {name: why for name, why in result.failures.items() if name not in self.failing}
        for name in sorted(self.failing - result.failures.keys()):
            failures[name] = "passed, though it asserts something false"
        return SuiteResult(result.tests - self.tests, failures, result.assertions)


Reader = Callable[[Sequence[Finished]], SuiteResult]


def read_tap(runs: Sequence[Finished]) -> SuiteResult:
    """For commands that print `ok NAME` and `not ok NAME`. A skipped test makes no assertion."""
    tests, failures, assertions = 0, dict[str, str](), Counter[str]()
    for number, run in enumerate(runs, start=1):
        lines = _TAP_LINE.findall(run.stdout)
        for is_not_ok, title, directive in lines:
            tests += 1
            name = title or f"test {tests}"
            assertions[name] += not directive
            if is_not_ok and not directive:
                failures[name] = "not ok"
        # From 128 on, a shell tells of a signal.
        is_explained = 0 < (run.status or 0) < 128 and any(line[0] for line in lines)
        if run.status != 0 and not is_explained:
            failures[f"command {number}"] = run.describe()
    return SuiteResult(tests, failures, dict(assertions))


@dataclass(frozen=True)
class Suite:
    """`commands` run in a copy of the pristine `source`, less the files that `hidden` matches.

    `recording` holds what they printed when the image was built. It is read only now, so that a
    better reader needs no new image.
    """

    name: str
    source: Path
    commands: tuple[str, ...]
    tests: int
    hidden: tuple[str, ...]
    recording: Path

    def baseline(self, read: Reader = read_tap) -> SuiteResult:
        """A suite without commands has its own answers, and none of its tests may fail."""
        if not self.commands:
            return SuiteResult(self.tests)
        baseline = read([self._recorded(number) for number in range(len(self.commands))])
        if baseline.tests != self.tests:
            raise RuntimeError(
                f"the suite {self.name} has {baseline.tests} tests on the unpatched project, and "
                f"task.toml says {self.tests}; its failures: {dict(baseline.failures)}"
            )
        return baseline

    def _recorded(self, number: int) -> Finished:
        status, stdout, stderr = (
            as_text((self.recording / f"{number}.{part}").read_bytes())
            for part in ("status", "stdout", "stderr")
        )
        return Finished(int(status), stdout, stderr)

    def hide_in(self, folder: Path) -> None:
        """Remove the hidden files from a copy of the suite's folder."""
        for path in {path for pattern in self.hidden for path in folder.rglob(pattern)}:
            if path.is_file():
                path.unlink()

    @contextlib.contextmanager
    def copy(self) -> Iterator[Path]:
        """The suite's folder. Another user can add files to it, but can change none of these."""
        with tempfile.TemporaryDirectory(prefix="suite-", ignore_cleanup_errors=True) as parent:
            Path(parent).chmod(0o755)
            folder = Path(parent, self.source.name)
            shutil.copytree(self.source, folder, symlinks=True)
            self.hide_in(folder)
            for path in (folder, *folder.rglob("*")):
                if path.is_dir() and not path.is_symlink():
                    path.chmod(0o1777)
            yield folder

    def run(
        self,
        runner: Runner,
        read: Reader = read_tap,
        plant: Callable[[Path], Canaries] = lambda _: Canaries(),
    ) -> SuiteResult:
        """`plant` adds canaries to the copy. The result leaves out those that did as they must."""
        with self.copy() as folder:
            canaries = plant(folder)
            runs = [runner.run(["sh", "-c", command], folder) for command in self.commands]
        return canaries.remove_from(read(runs))

    def check(self, result: SuiteResult, read: Reader = read_tap) -> Check:
        """The check `suite-NAME`: no new failure, and as many tests and assertions as before."""
        problems = result.regressions(self.baseline(read))
        detail = list_problems(problems) or f"{result.tests} tests, no new failure"
        return Check(f"suite-{self.name}", not problems, detail=detail)


def list_problems(problems: Sequence[str]) -> str:
    """The first few, and how many more there are, for a check's detail."""
    more = len(problems) - _LISTED_PROBLEMS
    return "\n".join([*problems[:_LISTED_PROBLEMS], *([f"and {more} more"] if more > 0 else [])])
