"""The files that a command writes beside its table. They are checked before the work."""

import contextlib
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path

from solvable.errors import UsageError
from solvable.report.junit import to_junit
from solvable.report.summary import Summary
from solvable.report.text import to_markdown
from solvable.support.files import json_text, write_text
from solvable.support.folders import files_reached, is_runs_folder, make_runs_folder
from solvable.support.runs import is_run_name
from solvable.task.finding import find_tasks
from solvable.task.loading import load_task
from solvable.trial.options import Options

_FORMATS = ("json", "junit", "markdown", "csv")
# How a command's output starts, in any of its formats.
_OUR_START = (
    r'\{{\n  "schema": 1,\n  (?:{json})|<\?xml .*\n<testsuites name="solvable"|## {command} '
    r"|level,model,domain,task(?:,passes,|\n)"
)
_JSON_STARTS = {"score": '"kind": "score"', "calibrate": '"kind": "(?:suite|calibration)"'}


class Outputs:
    """One format may go to standard output, as `-`, and then takes the table's place.

    It spares the tasks, solution, artifacts and data that `arguments` name.
    """

    def __init__(self, arguments: Namespace) -> None:
        names = {kind: getattr(arguments, kind, None) for kind in _FORMATS}
        self._command = arguments.command
        self._files = {
            kind: None if name == "-" else writable_file(f"--{kind}", name)
            for kind, name in names.items()
            if name is not None
        }
        for one, other in permutations(self._files.values(), 2):
            if one == other or (one and other and one in other.parents):
                raise UsageError("two formats would go to one place; name a file for each")
        if self._command != "score":  # Which reads no more of a task than its task.toml.
            self.spare_within(_task_inputs(arguments), enters=lambda f: not is_runs_folder(f))

    def spare(self, inputs: Iterable[Path]) -> None:
        spare(filter(None, self._files.values()), inputs)

    def spare_within(
        self,
        folders: Iterable[Path],
        is_read: Callable[[Path], bool] = lambda _: True,
        enters: Callable[[Path], bool] = lambda _: True,
    ) -> None:
        """Spare the files that are read there, but for what this command wrote earlier."""
        at_risk = [f for f in self._files.values() if f and not self._is_earlier_output(f)]
        spare(at_risk, filter(is_read, files_reached(folders, enters)))

    def _is_earlier_output(self, file: Path) -> bool:
        usual = f'"task": |"kind": "(?:suite|not-run|{self._command})"'
        json_start = _JSON_STARTS.get(self._command, usual)
        pattern = _OUR_START.format(json=json_start, command=self._command)
        try:
            with file.open(encoding="utf-8", errors="replace") as text:
                return bool(re.match(pattern, text.read(200)))
        except OSError:
            return False

    @property
    def shows_table(self) -> bool:
        return None not in self._files.values()

    def write(
        self, document: object, summaries: Sequence[Summary], **others: Callable[[], str]
    ) -> None:
        makers = {
            "json": lambda: json_text(document),
            "junit": lambda: to_junit(summaries),
            "markdown": lambda: to_markdown(summaries),
            **others,
        }
        for kind, file in self._files.items():
            if file:
                write_output(file, makers[kind]())
            else:
                sys.stdout.write(makers[kind]())


def writable_file(option: str, name: str) -> Path:
    """Its folder need not be there yet."""
    path = Path(os.path.realpath(name))
    if not os.path.basename(name) or (os.path.exists(name) and not os.path.isfile(name)):
        raise UsageError(f"{option} {name}: not a plain file; name one, or - for standard output")
    nearest = next(folder for folder in path.parents if os.path.lexists(folder))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        raise UsageError(f"{option} {name}: {nearest} is read-only or no folder; name another")
    runs = [folder for folder in path.parents if is_run_name(folder.name)]
    if runs and path.name in ("batch.json", "result.json") and path.exists():
        raise UsageError(f"{option} {name}: a run's record would be overwritten; name another file")
    return path


def spare(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of `inputs`, by whatever name or link."""
    present = [file.stat() for file in outputs if os.path.exists(file)]
    for path in inputs if present else ():
        with contextlib.suppress(OSError):
            if any(os.path.samestat(path.stat(), status) for status in present):
                raise UsageError(
                    f"{path} is an input, and would be overwritten; name another file to write"
                )


def write_output(file: Path, text: str) -> None:
    if (runs_dir := Options().runs_dir.resolve()) in file.parents:
        make_runs_folder(runs_dir)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_text(file, text)


def _task_inputs(arguments: Namespace) -> Iterator[Path]:
    given = vars(arguments)
    yield from (Path(given[key]) for key in ("data", "solution", "artifacts") if given.get(key))
    names = given.get("tasks") or given.get("paths") or filter(None, [given.get("task")])
    for folder in find_tasks(list(names)):
        yield folder
        with contextlib.suppress(UsageError):  # The command will say what is wrong with it.
            task = load_task(folder)
            if task.config.settings.image:
                shared = ("images", "toolchains", *task.config.settings.bundle.values())
                yield from (task.root / source for source in shared)
