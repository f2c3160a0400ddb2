"""The commands and their options."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable

from solvable import __version__
from solvable.cli import values

TYPE_CHECKING = False  # Importing `typing` for it would slow every start.
if TYPE_CHECKING:
    from _typeshed import SupportsWrite

_Options = Callable[[ArgumentParser], None]
_AUDIT_GROUPS = ("solutions", "leaks", "shortcuts", "flakiness", "mutants")


class _Parser(ArgumentParser):
    def _print_message(self, message: str, file: "SupportsWrite[str] | None" = None) -> None:
        """argparse would hide that the help could not be written."""
        if file is sys.stdout:
            print(message, end="")
        else:
            super()._print_message(message, file)


def make_parser() -> ArgumentParser:
    parser = _Parser(
        prog="solvable",
        description="Check that benchmark tasks can be solved, have fair limits and resist cheats.",
        epilog="Exit codes: 0 passed, 1 failed, 2 wrong usage or invalid task, 3 infrastructure.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"solvable {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, *groups: _Options) -> None:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for add_options in groups:
            add_options(command)

    pooled = (_tasks, _base, _inputs, _engine, _reward, _pool, _files("json", "junit", "markdown"))
    add("list", "list our tasks, or check a set without running it", _list, _files("json"))
    add("doctor", "check that this machine can run trials", _engine)
    add("new", "write a small, sound task to start from", _new)
    add("verify", "solve a task with its reference and grade it", _verify, *pooled)
    add("calibrate", "measure a task's solutions and judge its time limits", _calibrate, *pooled)
    add("audit", "try to fool a task's verifier", _audit, *pooled)
    add("attempt", "have a model attempt a task, and grade its work", _attempt, *pooled)
    add("score", "score agents' runs", _score, _reward, _files("json", "csv", "markdown"))
    add("report", "gather results into one HTML file", _report)
    add(
        "bench",
        "run a task's benchmark",
        _task,
        _base,
        _inputs,
        _engine,
        _files("json", "markdown"),
    )
    add("shell", "open an attempt's container, and keep its artifacts", _task, _base, _engine)
    add("export", "write a task as a self-contained Harbor task folder", _task, _base, _export)
    add("clean", "remove our old runs, containers and images", _clean, _engine)
    return parser


def _task(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="a task's name, or a Harbor task folder")


def _tasks(parser: ArgumentParser) -> None:
    text = "a task's name, a Harbor task folder, or a folder of them"
    parser.add_argument("tasks", metavar="TASK", nargs="+", help=text)


def _base(parser: ArgumentParser) -> None:
    text = "build on NEW in place of OLD, or of every base image; repeatable"
    parser.add_argument("--base", metavar="[OLD=]NEW", action=values.BaseChoice, help=text)
    parser.set_defaults(bases={})


def _engine(parser: ArgumentParser) -> None:
    text = "default: Docker if it answers, else Podman"
    parser.add_argument("--engine", choices=("docker", "podman"), help=text)


def _inputs(parser: ArgumentParser) -> None:
    parser.add_argument("--data", metavar="DIR", help="your own inputs, for the verifier alone")
    parser.add_argument("--seed", metavar="N", type=values.seed, help="default: task.toml's")


def _reward(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--reward", metavar="KEY", help="the reward that decides; default: `reward`, or else all")
    add("--threshold", metavar="X", type=values.number(), default=1, help="to pass; default: 1")


def _pool(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the pool").add_argument
    add("--resume", action="store_true", help="do only what the last such run left undone")
    add("--changed", action="store_true", help="skip tasks that have passed as they are")
    add("--budget", metavar="MINUTES", type=values.number(above=0), help="stop after this long")
    add("--jobs", metavar="N", type=values.count(1), help="run at most this many trials at once")
    add("--ray", metavar="ADDRESS", help="run the trials on this Ray cluster")


def _files(*formats: str) -> _Options:
    def add_options(parser: ArgumentParser) -> None:
        group = parser.add_argument_group("also write (- for standard output)")
        for name in formats:
            group.add_argument(f"--{name}", metavar="FILE")

    return add_options


def _list(parser: ArgumentParser) -> None:
    text = "a Harbor task folder, or a folder of them; default: our own tasks"
    parser.add_argument("paths", metavar="PATH", nargs="*", help=text)


def _new(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the new folder, which names the task")


def _verify(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    text = "a folder with solve.sh, a name under wrong/ or accepted/, or `starter`"
    add("--solution", metavar="DIR", help=text)
    add("--artifacts", metavar="DIR", help="grade what an earlier run or shell left")
    parser.add_argument("--fail-fast", action="store_true", help="stop at the first failed check")


def _calibrate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    for name, default, text in (
        ("--idle", 5, "runs of each accepted solution on cores of its own"),
        ("--contended", 3, "runs of each beside a busy process on each core"),
        ("--slow", 1, "runs of each too-slow solution"),
    ):
        add(name, metavar="N", type=values.count(0), default=default, help=f"{text}; {default}")
    text = "adjust the policy, as in headroom=3"
    add("--factor", metavar="NAME=X", type=values.factor, action="append", default=[], help=text)
    add("--write", action="store_true", help="put the proposed limits into task.toml")


def _audit(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", choices=_AUDIT_GROUPS, action="append", help="this group of checks; repeatable")
    add("--mutants", metavar="N", type=values.count(0), default=20, help="to grade; default: 20")
    text = "of the reference, for flakiness; default: a minute's worth, from 2 to 20"
    add("--repeats", metavar="N", type=values.count(0), help=text)


def _attempt(parser: ArgumentParser) -> None:
    add, positive = parser.add_argument, values.number(above=0)
    text = "as in anthropic:claude-opus-4-6; with --base-url, the server's own NAME"
    add("--model", metavar="PROVIDER:NAME", required=True, help=text)
    add("--base-url", metavar="URL", help="a server that speaks OpenAI's chat completions")
    add("-k", "--k", metavar="N", type=values.count(1), default=1, help="runs of each task; 1")
    text = "none, minimal, low, medium, high, xhigh or max; default: the model's highest"
    add("--effort", metavar="LEVEL", help=text)
    text = "of working time for each run; default: the task's, or else 12"
    add("--hours", metavar="H", type=values.number(0, 10_000), help=text)
    add("--max-cost", metavar="USD", type=positive, help="end a run once it has cost this much")
    text = "the context's size; default: the model's if known, or else 128000"
    add("--context-tokens", metavar="N", type=values.count(200, 100_000_000), help=text)
    text = "between checkpoints; 0 takes one at every step; default: 5"
    add("--checkpoint-minutes", metavar="M", type=values.minutes, default=5, help=text)
    text = "let N runs share the CPUs and memory that the task asks for one"
    add("--overcommit", metavar="N", type=values.count(1, 100), default=1, help=text)


def _score(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="+", help="Harbor jobs, our runs, or CSV files")
    add("--tasks", metavar="DIR", action="append", default=[], help="for limits and domains")
    text = "call the runs under PATH by this name; repeatable"
    add("--name", metavar="PATH=NAME", type=values.job_name, action="append", default=[], help=text)
    add("--lost", choices=("rerun", "fail"), default="rerun", help="runs lost to infrastructure")
    add("--timeouts", choices=("graded", "zero"), default="graded", help="an agent's timeouts")
    add("-k", "--k", type=values.count(1), help="for pass@k; default: the fewest runs of a task")
    add("--compare", metavar="MODEL", nargs=2, help="default: the two leading models")
    text = "of passes that a recommended limit keeps; default: 0.95"
    add("--coverage", metavar="SHARE", type=values.number(0, 1), default=0.95, help=text)


def _report(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", default=["runs"], help="JSON results, or their folders")
    add("-o", "--output", metavar="FILE", default="report.html", help="default: report.html")


def _export(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a new or empty folder")


def _clean(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tasks", metavar="TASK", nargs="*", help="only these tasks' runs and images")
    add("--all", action="store_true", help="the newest too, and work kept from a shell")
    add("--dry-run", action="store_true", help="only list them")
