"""Compiles and runs many programs at once, and narrows down those that spoil a batch."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hxsuites.work import GUARD
from hxverifier.program import Program, Setup, read_support
from solvable.kit.upstream import Finished, Runner


@dataclass(frozen=True)
class Output:
    """`problem` says why the program did not compile or did not reach its end."""

    text: str
    problem: str = ""


def run_batch(
    runner: Runner, programs: Sequence[Program], setup: Setup
) -> Iterator[tuple[Program, Output]]:
    """Yields each result when it is known, so that the caller can stop at any one."""
    if not programs:
        return
    finished = compile_and_run(runner, _batch_modules(programs), "Batch", setup)
    for index, program in enumerate(programs):
        _, began, rest = finished.stdout.partition(f"#begin {program.name}\n")
        text, ended, _ = rest.partition(f"#end {program.name}\n")
        if ended:
            yield program, Output(text)
        elif began or len(programs) == 1:
            yield program, Output(text, finished.describe())
            yield from run_batch(runner, programs[index + 1 :], setup)
            return
        else:
            middle = (index + len(programs)) // 2
            yield from run_batch(runner, programs[index:middle], setup)
            yield from run_batch(runner, programs[middle:], setup)
            return


def compile_and_run(
    runner: Runner, modules: Mapping[str, str], main: str, setup: Setup, *flags: str
) -> Finished:
    command = ["haxe", "--main", main, *setup.flags, *flags]
    with source_folder(modules) as folder:
        if not setup.is_js:
            return runner.run([*command, "--interp"], folder)
        compiled = runner.run([*command, "--js", "out.js"], folder)
        if compiled.status != 0:
            return compiled
        return runner.run(["node", "--require", f"./{GUARD.name}", "out.js"], folder)


@contextmanager
def source_folder(modules: Mapping[str, str]) -> Iterator[Path]:
    """Another user can add files to it, but cannot change these."""
    folder = Path(tempfile.mkdtemp(prefix="programs-"))
    try:
        for name, source in modules.items():
            (folder / f"{name}.hx").write_text(source, encoding="utf-8")
        # Or Node would look for one in the shared folders above.
        (folder / "package.json").write_text("{}")
        shutil.copyfile(GUARD, folder / GUARD.name)
        folder.chmod(0o1777)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _batch_modules(programs: Sequence[Program]) -> dict[str, str]:
    modules = read_support("Out")
    for program in programs:
        modules |= program.modules
    calls = "".join(f'\tOut.section("{p.name}", {p.entry});\n' for p in programs)
    return modules | {"Batch": f"function main() {{\n{calls}}}\n"}
