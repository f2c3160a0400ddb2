"""Runs one build of MiniZinc's programs on a case's files."""

import contextlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mzverifier.case import DATA, MODEL, Files
from solvable.kit import open_plain
from solvable.kit.upstream import Finished, Runner

UNPATCHED = Path("/opt/minizinc/bin")
SUBMITTED = Path("/app/minizinc/build")
_SEPARATOR = "----------\n"
_MAX_FILE_BYTES = 32 << 20
_QUIET = ("--solver", "gecode", "--disable-warnings")


@dataclass(frozen=True)
class Answer:
    """`ending` is the solver's last line, or else how the compiler stopped."""

    solutions: frozenset[str]
    ending: str

    @classmethod
    def of(cls, finished: Finished) -> "Answer":
        *solutions, last = finished.stdout.split(_SEPARATOR)
        if finished.status == 0:
            return cls(frozenset(solutions), last.strip())
        is_static = "type error" in finished.stderr or "syntax error" in finished.stderr
        is_orderly = finished.status == 1 and not is_static
        return cls(frozenset(), "an error at run time" if is_orderly else finished.describe())

    def __str__(self) -> str:
        return _SEPARATOR.join([*sorted(self.solutions), self.ending]) + "\n"


@dataclass(frozen=True)
class Folder:
    """A case's files, where `runner` may write beside them."""

    runner: Runner
    programs: Path
    path: Path

    def run(self, program: str, *arguments: str, stdin: str = "") -> Finished:
        return self.runner.run([self.programs / program, *arguments], self.path, stdin=stdin)

    def minizinc(self, *arguments: str) -> Finished:
        data = [DATA] if (self.path / DATA).exists() else []
        return self.run("minizinc", *_QUIET, MODEL, *data, *arguments)

    def solve(self, *options: str) -> Answer:
        return Answer.of(self.minizinc("-a", "--fzn", "out.fzn", "--ozn", "out.ozn", *options))

    def replay(self) -> Answer:
        """What the files that `solve` left give, with the solver run apart."""
        solved = self.runner.run(["fzn-gecode", "-a", "out.fzn"], self.path)
        return Answer.of(self.run("minizinc", "--ozn-file", "out.ozn", stdin=solved.stdout))

    def first_error(self, file: str) -> tuple[int | None, str]:
        """The line of `file` on which a syntax or type error ends the compiler, and its words."""
        finished = self.minizinc("--json-stream", "-c")
        for line in finished.stdout.splitlines():
            with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                if (message := json.loads(line))["type"] == "error":
                    is_static = message["what"] in ("syntax error", "type error")
                    is_here = Path(message["location"]["filename"]).name == file
                    is_orderly = finished.status == 1 and is_static and is_here
                    return int(message["location"]["firstLine"]) if is_orderly else None, line
        return None, finished.describe()

    def read(self, name: str) -> str:
        """Empty unless it is a plain file."""
        with contextlib.suppress(OSError), open_plain(self.path / name) as file:
            return file.read(_MAX_FILE_BYTES).decode(errors="replace")
        return ""

    def read_all(self, suffix: str) -> Sequence[str]:
        return [self.read(path.name) for path in sorted(self.path.glob(f"*{suffix}"))]


@dataclass(frozen=True)
class Compiler:
    runner: Runner
    programs: Path

    @contextlib.contextmanager
    def on(self, files: Files) -> Iterator[Folder]:
        with tempfile.TemporaryDirectory(prefix="case-", ignore_cleanup_errors=True) as name:
            for file, text in files.items():
                Path(name, file).write_text(text, encoding="utf-8")
            if self.programs != UNPATCHED:  # A twin's folder stays closed to the submission.
                Path(name).chmod(0o1777)
            yield Folder(self.runner, self.programs, Path(name))
