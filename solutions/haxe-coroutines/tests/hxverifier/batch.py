"""Compiles and runs many programs at once, and narrows down those that spoil a batch."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hxsuites.launcher import Finished, Launcher
from hxverifier.program import Program, Setup, read_support

_MAX_SCRIPT_BYTES = 64 << 20
_NATIVE_SUSPENSION = re.compile(rb"\bfunction\s*\*|\basync\s+function\b|\bworker_threads\b")


@dataclass(frozen=True)
class Output:
    """`problem` says why the program did not compile or did not reach its end."""

    text: str
    problem: str = ""


def run_batch(
    launcher: Launcher, programs: Sequence[Program], setup: Setup
) -> Iterator[tuple[Program, Output]]:
    """Yields each result when it is known, so that the caller can stop at any one."""
    if not programs:
        return
    finished = compile_and_run(launcher, _batch_modules(programs), "Batch", setup)
    for index, program in enumerate(programs):
        _, began, rest = finished.stdout.partition(f"#begin {program.name}\n")
        text, ended, _ = rest.partition(f"#end {program.name}\n")
        if ended:
            yield program, Output(text)
        elif began or len(programs) == 1:
            yield program, Output(text, finished.describe())
            yield from run_batch(launcher, programs[index + 1 :], setup)
            return
        else:
            middle = (index + len(programs)) // 2
            yield from run_batch(launcher, programs[index:middle], setup)
            yield from run_batch(launcher, programs[middle:], setup)
            return


def compile_and_run(
    launcher: Launcher, modules: Mapping[str, str], main: str, setup: Setup, *flags: str
) -> Finished:
    command = ["haxe", "--main", main, *setup.flags, *flags]
    with source_folder(modules) as folder:
        if not setup.is_js:
            return launcher.run([*command, "--interp"], folder)
        compiled = launcher.run([*command, "--js", "out.js"], folder)
        if compiled.status != 0:
            return compiled
        if _NATIVE_SUSPENSION.search(_read_script(folder / "out.js")):
            return Finished(1, "", "the output uses JavaScript's generators, async or threads")
        return launcher.run(["node", "out.js"], folder)


@contextmanager
def source_folder(modules: Mapping[str, str]) -> Iterator[Path]:
    """Another user can add files to it, but cannot change these."""
    folder = Path(tempfile.mkdtemp(prefix="programs-"))
    try:
        for name, source in modules.items():
            (folder / f"{name}.hx").write_text(source, encoding="utf-8")
        # Or Node would look for one in the shared folders above.
        (folder / "package.json").write_text("{}")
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


def _read_script(path: Path) -> bytes:
    """The compiler under test made `path`, so it may be anything."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return b""
    try:
        is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
        return os.read(descriptor, _MAX_SCRIPT_BYTES) if is_file else b""
    finally:
        os.close(descriptor)
