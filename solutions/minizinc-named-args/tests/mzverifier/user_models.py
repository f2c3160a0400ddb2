"""A user's own models. Run as a program, it is the hook that refuses a bad folder."""

import re
import sys
from pathlib import Path

from mzverifier.case import DATA, MODEL, Case
from mzverifier.compiler import UNPATCHED, Compiler
from mzverifier.grading import COMMAND_LIMIT_S
from mzverifier.judge import solved_truth
from solvable.kit.data import DataError, data_files, data_label, read_data_text, run_data_check
from solvable.kit.upstream import Runner

MAX_FILES = 300
MAX_TOTAL_BYTES = 4 << 20
_TWIN = ".twin.mzn"
_REJECTED = re.compile(r"%[ \t]*rejected[ \t]*$", re.IGNORECASE | re.MULTILINE)


def read_cases(folder: Path) -> list[Case]:
    label, paths = data_label(folder), data_files(folder, ".mzn", ".dzn")
    if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_TOTAL_BYTES:
        limits = f"{MAX_FILES} files or {MAX_TOTAL_BYTES >> 20} MB"
        raise DataError(f"{label}: over {limits}; split the folder")
    texts: dict[str, str] = {}
    cases, problems = [], []
    for path in paths:
        try:
            if path.name.lower() in texts:
                raise DataError("another file has this name in other letter case; remove one")
            texts[path.name.lower()] = read_data_text(path)
        except DataError as error:
            problems.append(f"{label}/{path.name}: {error}")
    for path in [] if problems else paths:
        try:
            cases += _cases_of(path.name, texts)
        except DataError as error:
            problems.append(f"{label}/{path.name}: {error}")
    if problems:
        raise DataError("\n".join(problems))
    if not cases:
        raise DataError(f"{label}: no model; put NAME.mzn and NAME{_TWIN} directly in it")
    return cases


def check_twins(folder: Path, cases: list[Case]) -> None:
    unpatched = Compiler(Runner(command_limit_s=COMMAND_LIMIT_S), UNPATCHED)
    for case in cases:
        if case.twin and isinstance(why := solved_truth(unpatched, case), str):
            raise DataError(
                f"{data_label(folder)}/{case.name}{_TWIN}: MiniZinc 2.9.2 must find all its "
                f"solutions within {COMMAND_LIMIT_S} s. Run as {MODEL}, it {why}"
            )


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
    sys.exit(run_data_check(lambda folder: check_twins(folder, read_cases(folder))))
