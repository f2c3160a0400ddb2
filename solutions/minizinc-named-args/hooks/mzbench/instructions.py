"""What the feature costs the compiler, in instructions counted by Cachegrind."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mzbench.tools import REFERENCE, RUNNER, UNPATCHED, on_all_cores
from mzverifier import families
from mzverifier.case import MODEL, Case, Files
from mzverifier.compiler import Compiler
from mzverifier.flatzinc import without_comments
from mzverifier.judge import Truth, solved_truth
from mzverifier.markup import pair, render
from solvable.kit.bench import Figure

_EXAMPLES = Path("/opt/minizinc/tests/spec/examples")
_MODELS_WITHOUT_DATA = Path("/opt/models")
_TWINS_OF_A_FAMILY = 4
_DENSE_CALLS = 3000


@dataclass(frozen=True)
class Compilation:
    status: int | None
    flatzinc: list[str]
    instructions: int


def real_models() -> Iterator[Figure]:
    examples = on_all_cores(lambda it: _both(it, "-c"), sorted(_EXAMPLES.glob("*.mzn")))
    checked = on_all_cores(
        lambda it: _both(it, "--model-check-only"), sorted(_MODELS_WITHOUT_DATA.rglob("*.mzn"))
    )
    changed = sum(
        (new.status, new.flatzinc) != (old.status, old.flatzinc) for new, old in examples + checked
    )
    note = f"of {len(examples)} that are compiled, and {len(checked)} with no data, type-checked"
    yield Figure("real models with other FlatZinc or status", changed, target=0, note=note)
    for name, pairs in (("compiling", examples), ("type-checking", checked)):
        ratios = [new.instructions / old.instructions for new, old in pairs if old.status == 0]
        note = f"the worst of {len(ratios)}"
        yield Figure(f"{name} real models, over unpatched", max(ratios), target=1.01, note=note)


def twins(seed: int) -> Iterator[Figure]:
    cases = [case for it in families.SOLVED[:3] for case in it.cases(seed)[:_TWINS_OF_A_FAMILY]]
    cases = [case for case in cases if isinstance(solved_truth(UNPATCHED, case), Truth)]
    pairs = list(on_all_cores(_with_twin, [*cases, _dense_case()]))
    # The compiler stops at the first constraint that it finds false.
    if len(pairs[-1][1].flatzinc) < _DENSE_CALLS:
        raise SystemExit("the model of many calls is not flattened to its end")
    *generated, dense = (named.instructions / twin.instructions for named, twin in pairs)
    note = f"the worst of {len(cases)}"
    yield Figure("generated models, over their twins", max(generated), target=1.02, note=note)
    yield Figure(f"a model of {_DENSE_CALLS} named calls, over its twin", dense, target=1.02)


def _dense_case() -> Case:
    lines = [
        "predicate apart(var int: first, var int: second, int: gap« = 1‖», int: slack« = n‖») =",
        "    first + gap <= second + slack \\/ second + gap <= first;",
        "int: n = 2;",
        f"array[0..{100 + _DENSE_CALLS // 100}] of var 0..1000: start;",
    ]
    for number in range(_DENSE_CALLS):
        first, second = f"start[{number % 100}]", f"start[{100 + number // 100}]"
        gap = number % 7 + 3
        arguments = pair(f"{first}, gap: {gap}, second: {second}", f"{first}, {second}, {gap}, n")
        lines.append(f"constraint apart({arguments});")
    model, twin = (render("\n".join(lines), is_twin=is_twin) for is_twin in (False, True))
    return Case("dense", {MODEL: model}, {MODEL: twin})


def _with_twin(case: Case) -> tuple[Compilation, Compilation]:
    return _compile_files(REFERENCE, case.files), _compile_files(UNPATCHED, case.twin)


def _compile_files(compiler: Compiler, files: Files) -> Compilation:
    with compiler.on(files) as folder:
        inputs = [folder.path / name for name in files if name.startswith("model.")]
        compilation = _compile(compiler, "-c", *inputs)
    if compilation.status != 0:
        raise SystemExit(f"{compiler.programs} could not compile:\n{files[MODEL][:2000]}")
    return compilation


def _both(model: Path, mode: str) -> tuple[Compilation, Compilation]:
    return _compile(REFERENCE, mode, model), _compile(UNPATCHED, mode, model)


def _compile(compiler: Compiler, mode: str, *inputs: Path) -> Compilation:
    with tempfile.TemporaryDirectory() as name:
        counter = ["valgrind", "--tool=cachegrind", "--cachegrind-out-file=counts"]
        options = [
            "--solver",
            "gecode",
            "--disable-warnings",
            "--fzn",
            "out.fzn",
            "--ozn",
            "out.ozn",
        ]
        folder = Path(name)
        finished = RUNNER.run(
            [*counter, compiler.programs / "minizinc", *options, mode, *inputs], folder
        )
        flatzinc = "".join(file.read_text() for file in folder.glob("out.fzn"))
        summary = re.findall(r"^summary: (\d+)", (folder / "counts").read_text(), re.MULTILINE)
    return Compilation(finished.status, without_comments(flatzinc), int(summary[0]))
