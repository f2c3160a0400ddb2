"""A user's own models. Run as a program, it is the hook that refuses a bad folder."""

import os
import re
import sys
from pathlib import Path

from mzverifier.case import DATA, MODEL, Case
from mzverifier.compiler import UNPATCHED, Compiler
from mzverifier.grading import COMMAND_LIMIT_S
from mzverifier.judge import solved_truth
from solvable.kit.upstream import Runner

MAX_FILES = 300
MAX_TOTAL_BYTES = 4 << 20
_TWIN = ".twin.mzn"
_REJECTED = re.compile(r"%[ \t]*rejected[ \t]*$", re.IGNORECASE | re.MULTILINE)


class DataError(Exception):
    """Lists each problem with its file and its fix."""


def read_cases(folder: Path) -> list[Case]:
    paths = [p for p in sorted(folder.iterdir()) if p.is_file() and not p.name.startswith(".")]
    paths = [path for path in paths if path.suffix.lower() in (".mzn", ".dzn")]
    if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_TOTAL_BYTES:
        limits = f"{MAX_FILES} files or {MAX_TOTAL_BYTES >> 20} MB"
        raise DataError(f"{_label(folder)}: over {limits}; split the folder")
    texts: dict[str, str] = {}
    cases, problems = [], []
    for path in paths:
        try:
            if path.name.lower() in texts:
                raise DataError("another file has this name in other letter case; remove one")
            texts[path.name.lower()] = _read_text(path)
        except DataError as error:
            problems.append(f"{_label(folder)}/{path.name}: {error}")
    for path in [] if problems else paths:
        try:
            cases += _cases_of(path.name, texts)
        except DataError as error:
            problems.append(f"{_label(folder)}/{path.name}: {error}")
    if problems:
        raise DataError("\n".join(problems))
    if not cases:
        raise DataError(f"{_label(folder)}: no model; put NAME.mzn and NAME{_TWIN} directly in it")
    return cases


def check_twins(folder: Path, cases: list[Case]) -> None:
    unpatched = Compiler(Runner(command_limit_s=COMMAND_LIMIT_S), UNPATCHED)
    for case in cases:
        if case.twin and isinstance(why := solved_truth(unpatched, case), str):
            raise DataError(
                f"{_label(folder)}/{case.name}{_TWIN}: MiniZinc 2.9.2 must find all its solutions "
                f"within {COMMAND_LIMIT_S} s. Run as {MODEL}, it {why}"
            )


def _label(folder: Path) -> str:
    return os.environ.get("SOLVABLE_DATA_LABEL", str(folder)).rstrip("/")


def _read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"line {line} is not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise DataError("holds NUL bytes; save the file as UTF-8")
    return text


def _cases_of(file: str, texts: dict[str, str]) -> list[Case]:
    is_twin = file.lower().endswith(_TWIN)
    name = file[: -len(_TWIN)] if is_twin else Path(file).stem
    model, twin, data = (texts.get(name.lower() + end) for end in (".mzn", _TWIN, ".dzn"))
    if model is None:
        raise DataError(f"there is no {name}.mzn; add it, or remove this file")
    if is_twin or file.lower().endswith(".dzn"):
        return []
    shared = {} if data is None else {DATA: data}
    lines = frozenset(model.count("\n", 0, it.start()) + 1 for it in _REJECTED.finditer(model))
    if lines and twin is not None:
        raise DataError(f"line {min(lines)} says `% rejected`, and it has a twin; remove one")
    if lines:
        return [Case(name, {MODEL: _REJECTED.sub("", model), **shared}, fault_lines=lines)]
    if twin is None:
        raise DataError(f"add {name}{_TWIN}, or end the line of its error with `% rejected`")
    return [Case(name, {MODEL: model, **shared}, {MODEL: twin, **shared}, may_fail=True)]


if __name__ == "__main__":
    data_dir = Path(os.environ["SOLVABLE_DATA"])
    try:
        check_twins(data_dir, read_cases(data_dir))
    except DataError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(2)
