"""A user's own programs. Run as a program, it is the hook that refuses a bad folder."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from mlverifier.case import MAIN, Case, Outcome
from mlverifier.compiler import UNPATCHED, Compiler
from mlverifier.grading import COMMAND_LIMIT_S
from solvable.kit.data import DataError, data_files, data_label, read_data_text, run_data_check
from solvable.kit.upstream import Runner

MAX_FILES = 300
MAX_FILE_BYTES = 1 << 20
_REJECTED = re.compile(r"\(\*\s*rejected\s*\*\)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_NAME = re.compile(r"(.*?)(\.twin)?\.ml", re.IGNORECASE | re.DOTALL)


def read_programs(folder: Path) -> list[Case]:
    label, files = data_label(folder), data_files(folder, ".ml")
    if not files:
        raise DataError(f"{label}: no program; put NAME.ml and NAME.twin.ml directly in it")
    if len(files) > MAX_FILES:
        raise DataError(f"{label}: over {MAX_FILES} files; split the folder")
    groups = defaultdict[str, list[Path]](list)
    for file in files:
        groups[_NAME.sub(r"\1", file.name).lower()].append(file)
    cases, problems = [], []
    for name, group in groups.items():
        try:
            cases.append(_case(name, group))
        except DataError as error:
            problems.append(f"{label}/{error}")
    if problems:
        raise DataError("\n".join(problems))
    return cases


def check_twins(folder: Path) -> None:
    unpatched = Compiler(Runner(command_limit_s=COMMAND_LIMIT_S), UNPATCHED)
    for case in read_programs(folder):
        if not isinstance(case.truth, Outcome):
            outcome = unpatched.outcome(case.truth, (), "bytecode")
            if outcome.is_crash or outcome.is_rejection:
                raise DataError(
                    f"{data_label(folder)}/{case.name}.twin.ml: with OCaml 5.3.0 it must compile, "
                    f"and exit with 0 within {COMMAND_LIMIT_S} s. As {MAIN}, it {outcome.log}"
                )


def _case(name: str, files: list[Path]) -> Case:
    twins = [file for file in files if file.name.lower().endswith(".twin.ml")]
    programs = [file for file in files if file not in twins]
    if len(twins) > 1 or len(programs) > 1:
        raise DataError(f"{files[0].name}: another file has this name in other letter case")
    if not programs:
        raise DataError(f"{twins[0].name}: there is no {name}.ml; add it, or remove this file")
    where, text = programs[0].name, _read(programs[0])
    lines = [text.count("\n", 0, mark.start()) + 1 for mark in _REJECTED.finditer(text)]
    if len(lines) + len(twins) > 1:
        raise DataError(
            f"{where}: line {lines[-1]} says `(* rejected *)`; keep one mark or one twin"
        )
    if lines:
        return Case(
            name, {MAIN: _REJECTED.sub("", text)}, Outcome.rejected(MAIN, lines[0]), ("typing",)
        )
    if not twins:
        raise DataError(
            f"{where}: add {name}.twin.ml, or end its error's line with `(* rejected *)`"
        )
    return Case(name, {MAIN: text}, {MAIN: _read(twins[0])}, ("bytecode", "native"))


def _read(file: Path) -> str:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise DataError(f"{file.name}: over {MAX_FILE_BYTES >> 20} MB; make it shorter")
    try:
        return read_data_text(file)
    except DataError as error:
        raise DataError(f"{file.name}: {error}") from None


if __name__ == "__main__":
    sys.exit(run_data_check(check_twins))
