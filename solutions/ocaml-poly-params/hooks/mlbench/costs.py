"""What the feature costs the compiler and compiled programs, in instructions."""

import itertools
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mlverifier.case import MAIN, Case, Files, Outcome
from mlverifier.compiler import SUBMITTED, UNPATCHED, Compiler, folder_of
from mlverifier.real_code import PROJECTS, compilations
from solvable.kit.bench import Figure
from solvable.kit.upstream import Finished, Runner

_RUNNER = Runner(command_limit_s=3600)
_CACHEGRIND = ("valgrind", "--tool=cachegrind", "--cachegrind-out-file=/dev/null")
_LOOPS = Path(__file__).with_name("loops.txt")


def type_checking() -> Iterator[Figure]:
    with ThreadPoolExecutor(2) as pool:
        for project in sorted(PROJECTS.iterdir()):
            ours, unpatched = pool.map(_type_checking, [project] * 2, (SUBMITTED, UNPATCHED))
            name = f"type-checking {project.name}, over unpatched"
            yield Figure(name, ours / unpatched, target=1.02)


def running() -> Iterator[Figure]:
    case = Case.twinned("loops", {MAIN: _LOOPS.read_text(encoding="utf-8")}, ())
    assert not isinstance(case.truth, Outcome)
    for code, program in (("native code", "ocamlopt.opt"), ("bytecode", "ocamlc.opt")):
        ours, twin = _run(SUBMITTED, program, case.files), _run(UNPATCHED, program, case.truth)
        if ours.stdout != twin.stdout:
            raise SystemExit(f"the loops print {ours.stdout!r}, and their twin {twin.stdout!r}")
        yield Figure(f"running {code}, over records", _count(ours) / _count(twin), target=1)


def _type_checking(project: Path, tree: Path) -> int:
    """Files with the same options share a run, since Valgrind is slow to start."""
    compiler = [*_CACHEGRIND, f"{tree}/ocamlc.opt", "-nostdlib", f"-I={tree}/stdlib"]
    total = 0
    with compilations(project, tree) as steps:
        for (folder, options), run in itertools.groupby(steps, lambda it: (it[0], it[1][:-1])):
            files = [arguments[-1] for _, arguments in run]
            total += _count(
                _RUNNER.run([*compiler, "-stop-after=typing", *options, *files], folder)
            )
    return total


def _run(tree: Path, program: str, files: Files) -> Finished:
    with folder_of(files) as folder:
        built = Compiler(_RUNNER, tree).run(folder, program, MAIN, "-o", "program")
        if built.status != 0:
            raise SystemExit(f"{tree / program} {built.describe()}")
        interpreter = [tree / "runtime/ocamlrun"] if program == "ocamlc.opt" else []
        return _RUNNER.run([*_CACHEGRIND, *interpreter, "./program"], folder)


def _count(finished: Finished) -> int:
    if finished.status != 0:
        raise SystemExit(f"a measured run {finished.describe()}")
    return int(re.findall(r"I +refs: +([\d,]+)", finished.stderr)[-1].replace(",", ""))
