"""The commands and their options."""

import argparse
import re

from solvable import __version__


def _seed(text: str) -> int:
    if not re.fullmatch("[0-9]{1,19}", text) or int(text) >= 2**63:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^63 - 1")
    return int(text)


def _image(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/:@-]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not an image's name, such as debian:12")
    return text


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="solvable",
        description="Verify that benchmark tasks can be solved.",
        epilog="Exit codes: 0 passed, 1 failed, 2 wrong usage or invalid task, 3 infrastructure.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"solvable {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, *shared: argparse.ArgumentParser) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, parents=shared, allow_abbrev=False
        )

    task, engine, inputs = (argparse.ArgumentParser(add_help=False) for _ in range(3))
    task.add_argument("task", metavar="TASK", help="a task's name, or a Harbor task folder")
    task.add_argument("--base", metavar="IMAGE", type=_image, help="build on this base image")
    engine.add_argument(
        "--engine", choices=("docker", "podman"), help="default: Docker if it answers, else Podman"
    )
    inputs.add_argument("--data", metavar="DIR", help="your own inputs, for the verifier alone")
    inputs.add_argument("--seed", metavar="N", type=_seed, help="default: the seed in task.toml")

    add("list", "list the tasks")
    add("doctor", "check that this machine can run trials", engine)
    verify = add("verify", "solve a task with its reference and grade it", task, inputs, engine)
    graded = verify.add_mutually_exclusive_group()
    graded.add_argument(
        "--solution",
        metavar="DIR",
        help="a folder with solve.sh, a name under wrong/ or accepted/, or `starter`",
    )
    graded.add_argument(
        "--artifacts", metavar="DIR", help="grade what an earlier run or shell left"
    )
    verify.add_argument("--json", metavar="FILE", help="also write the result here (- for stdout)")
    add("bench", "run a task's benchmark", task, inputs, engine)
    add("shell", "open the container that an attempt gets, and keep its artifacts", task, engine)
    export = add("export", "write a task as a self-contained Harbor task folder", task)
    export.add_argument("folder", metavar="DIR", help="a new or empty folder")
    return parser
