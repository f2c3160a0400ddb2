"""A user's own programs: each `Name.hx` that has a `Name.out`, and the modules beside them."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hxverifier.batch import Output, compile_and_run
from hxverifier.program import Program, Setup, read_support
from solvable.kit.upstream import Runner

MAX_PROGRAMS = 200
MAX_FILES = 1000
MAX_TOTAL_BYTES = 4 << 20

_MODULE_NAME = re.compile(r"[A-Z][A-Za-z0-9_]*")
_COMMENTS = re.compile(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_MAIN = re.compile(r"\bfunction\s+main\s*\(")
_PACKAGE = re.compile(r"^[ \t]*package[ \t]+\w", re.MULTILINE)
_TRACE_PREFIX = re.compile(r"^[\w./-]+\.hx:\d+: ")
_SUPPORT = read_support("SameTrace")


class DataError(Exception):
    """Lists each problem with its file and its fix."""


def read_programs(folder: Path) -> list[Program]:
    label = os.environ.get("SOLVABLE_DATA_LABEL", str(folder))
    files = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    files = [path for path in files if path.suffix.lower() in (".hx", ".out") and path.is_file()]
    if len(files) > MAX_FILES or sum(path.stat().st_size for path in files) > MAX_TOTAL_BYTES:
        limits = f"{MAX_FILES} files or {MAX_TOTAL_BYTES >> 20} MB"
        raise DataError(f"{label}: over {limits} of sources and outputs; split the folder")
    problems: list[str] = []
    texts: dict[str, dict[str, str]] = {".hx": {}, ".out": {}}
    for path in files:
        of_its_kind = texts[path.suffix.lower()]
        try:
            if path.stem in of_its_kind:
                raise DataError("another file has this name in other letter case; remove one")
            of_its_kind[path.stem] = _read_text(path)
        except DataError as error:
            problems.append(f"{path.name}: {error}")
    sources, outputs = texts[".hx"], texts[".out"]
    problems = problems or _find_problems(sources, outputs)
    if problems:
        raise DataError("\n".join(os.path.join(label, problem) for problem in problems))
    if not 0 < len(outputs) <= MAX_PROGRAMS:
        raise DataError(
            f"{label}: {len(outputs)} programs; put 1 to {MAX_PROGRAMS} directly in this folder, "
            "each a Name.hx with a Name.out"
        )
    modules = sources | _SUPPORT
    return [Program(name, modules, name, _tidy(output)) for name, output in outputs.items()]


def run_each(
    runner: Runner, programs: Sequence[Program], setup: Setup
) -> Iterator[tuple[Program, Output]]:
    """Alone, since a user's program may have state or an event loop of its own."""
    for program in programs:
        finished = compile_and_run(runner, program.modules, program.entry, setup, *_SUPPORT)
        problem = "" if finished.status == 0 else finished.describe()
        yield program, Output(_tidy(finished.stdout), problem)


def _read_text(path: Path) -> str:
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(f"line {line} is not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise DataError("holds NUL bytes; save the file as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _find_problems(sources: dict[str, str], outputs: dict[str, str]) -> list[str]:
    problems = [
        f"{name}.out: there is no {name}.hx; add it, in the same letter case"
        for name in outputs
        if name not in sources
    ]
    for name, source in sources.items():
        code = _COMMENTS.sub("", source)
        if name != "import" and (not _MODULE_NAME.fullmatch(name) or name in _SUPPORT):
            problem = "cannot be a module's name; use a capital letter, then letters and digits"
        elif _PACKAGE.search(code):
            problem = "declares a package; remove the `package` line"
        elif name in outputs and not _MAIN.search(code):
            problem = "has no `function main()`; add one, or remove its .out file"
        elif name not in outputs and _MAIN.search(code):
            problem = f"there is no {name}.out; add it, with what the program must print"
        else:
            continue
        problems.append(f"{name}.hx: {problem}")
    return problems


def _tidy(output: str) -> str:
    """Without trace's positions, and without white space at the end of a line or of the text."""
    lines = [_TRACE_PREFIX.sub("", line).rstrip() for line in output.split("\n")]
    return "\n".join(lines).rstrip("\n") + "\n"
