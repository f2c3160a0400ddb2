"""The commands that list, write or open tasks: `list`, `new`, `export`, `shell` and `bench`."""

import os
import re
import secrets
import shlex
import shutil
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from solvable.cli import exit_codes
from solvable.cli.outputs import Outputs
from solvable.cli.terminal import TerminalProgress
from solvable.engine.detect import find_engine
from solvable.errors import InvalidTaskError, UnsupportedTaskError, UsageError
from solvable.kit.text import printable, printable_line
from solvable.report.task_summaries import bench_summary
from solvable.report.text import table, to_text
from solvable.support.files import write_json
from solvable.support.folders import repository_root
from solvable.task.bundle import export
from solvable.task.finding import find_task, find_tasks, task_folders
from solvable.task.loading import load_task
from solvable.task.sources import copy_files, files_under
from solvable.trial.context import open_context
from solvable.trial.hooks import bench
from solvable.trial.journal import Journal
from solvable.trial.options import Options
from solvable.trial.shell import ShellSolver
from solvable.trial.solvers import solve
from solvable.trial.workspace import open_workspace

_STATUSES = ("valid", "unsupported", "invalid")


def run_list(arguments: Namespace) -> int:
    if not arguments.paths and arguments.json is None:
        return _list_ours()
    outputs = Outputs(arguments)
    entries = [_listed(folder) for folder in find_tasks(arguments.paths or list(task_folders()))]
    counts = {status: sum(entry["status"] == status for entry in entries) for status in _STATUSES}
    outputs.write({"schema": 1, "kind": "list", **counts, "tasks": entries}, [])
    if outputs.shows_table:
        rows = table([("task", "status"), *((e["path"], e["status"]) for e in entries)])
        print(rows[0])
        for row, entry in zip(rows[1:], entries, strict=True):
            remarks = [*entry["problems"], *(f"warning: {text}" for text in entry["warnings"])]
            print(row, *(f"  {printable_line(remark)}" for remark in remarks), sep="\n")
        print(f"\n{len(entries)} tasks: {', '.join(f'{n} {word}' for word, n in counts.items())}")
    return exit_codes.USAGE if counts["invalid"] else exit_codes.PASSED


def _listed(folder: Path) -> dict[str, Any]:
    status, problems, warnings = "valid", [], []
    try:
        warnings = list(load_task(folder).warnings)
    except UsageError as error:
        status = "unsupported" if isinstance(error, UnsupportedTaskError) else "invalid"
        problems = list(
            map(str, error.problems if isinstance(error, InvalidTaskError) else [error])
        )
    names = {"task": folder.resolve().name, "path": str(folder)}
    return {**names, "status": status, "problems": problems, "warnings": warnings}


def _list_ours() -> int:
    rows = [("task", "domain", "hours", "description")]
    complaints = []
    for name, folder in task_folders().items():
        try:
            config = load_task(folder).config
        except UsageError as error:
            complaints.append(f"{name}: {error}")
            rows.append((name, "", "", "(invalid)"))
            continue
        hours = f"{config.agent.timeout_sec / 3600:g}" if config.agent.timeout_sec else ""
        description = config.task.description if config.task else ""
        rows.append((name, config.settings.domain, hours, description))
    print(*table(rows, right_aligned=(2,)), sep="\n")
    if complaints:
        raise UsageError("\n".join(complaints))
    return exit_codes.PASSED


def run_new(arguments: Namespace) -> int:
    folder = Path(arguments.name)
    _copy_template(folder)
    is_ambiguous = str(folder) in task_folders() or str(folder).startswith("-")
    path = f"./{folder}" if is_ambiguous else str(folder)
    print(printable_line(f"Wrote {folder}. Try it: solvable verify {shlex.quote(path)}"))
    return exit_codes.PASSED


def _copy_template(folder: Path) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", folder.name):
        raise UsageError(f"{folder.name!r} is no task name; use up to 64 letters, digits, - and _")
    if os.path.lexists(folder):
        raise UsageError(f"{folder} exists already; choose another name")
    partial = folder.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        copy_files(files_under(repository_root() / "templates/task"), partial)
        config = partial / "task.toml"
        text = config.read_text(encoding="utf-8")
        config.write_text(text.replace("local/template", f"local/{folder.name}"), encoding="utf-8")
        partial.rename(folder)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise UsageError(f"cannot make {folder}: {error.strerror}; name another place") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def run_export(arguments: Namespace) -> int:
    task = load_task(find_task(arguments.task))
    export(task, Path(arguments.folder), arguments.base, arguments.bases)
    print(printable_line(f"Exported {task.name} to {arguments.folder}"))
    return exit_codes.PASSED


def run_shell(arguments: Namespace) -> int:
    task = load_task(find_task(arguments.task))
    engine = find_engine(arguments.engine)
    options = Options(base=arguments.base, bases=arguments.bases)
    with (
        TerminalProgress() as progress,
        open_context(task, options, engine, progress) as context,
    ):
        with open_workspace(context, Journal(context)) as workspace:
            refusal = solve(workspace, context.steps[0], ShellSolver()).failure
        if refusal:
            progress.notice(f"Nothing was kept: {refusal.checks[0].detail}")
            return exit_codes.FAILED
        if task.config.artifacts:
            grade = ["solvable", "verify", arguments.task, "--artifacts", str(context.folder)]
            progress.notice(f"To grade your work: {shlex.join(grade)}")
    return exit_codes.PASSED


def run_bench(arguments: Namespace) -> int:
    task = load_task(find_task(arguments.task))
    outputs = Outputs(arguments)
    options = Options(arguments.data, arguments.seed, arguments.base, bases=arguments.bases)
    with (
        TerminalProgress() as progress,
        open_context(task, options, find_engine(arguments.engine), progress) as context,
    ):

        def show(line: str) -> None:
            progress.clear()
            print(printable(line), file=sys.stdout if outputs.shows_table else sys.stderr)

        result = bench(context, show)
    summary = bench_summary(result)
    write_json(context.folder / "bench.json", result.document())
    outputs.write(result.document(), [summary])
    if outputs.shows_table and result.figures:
        print(f"\n{to_text(summary)}")
    else:
        progress.notice(
            f"{'Logs' if result.succeeded else 'The benchmark failed'}: {result.folder}"
        )
    return exit_codes.PASSED if result.succeeded else exit_codes.FAILED
