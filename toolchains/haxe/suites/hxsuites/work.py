"""Counts the instructions that Node spends on coroutines, beside those on its own generators."""

import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from hxsuites.compiler import PATCHED, with_compiler
from solvable.kit.upstream import Runner

GUARD = Path(__file__).with_name("guard.js")
SIZE = 100_000
_MOST_ERROR_CHARACTERS = 100_000
_WORKLOADS = Path(__file__).with_name("workloads")
_FLAGS = ("-dce", "full", "-D", "analyzer-optimize", "-D", "js-es=6")
# A .valgrindrc or a native addon could stop the count.
_COUNTER = (
    "valgrind",
    "--command-line-only=yes",
    "--tool=cachegrind",
    "--cachegrind-out-file=/dev/null",
)
# Without its compilers and its threads, Node does the same work every time.
_NODE = (
    "node",
    "--no-addons",
    "--jitless",
    "--no-expose-wasm",
    "--single-threaded",
    "--predictable-gc-schedule",
)


class WorkError(Exception):
    """The workloads did not compile, did not end, or gave other results."""


@dataclass(frozen=True)
class Work:
    """Neither count holds the instructions of starting Node."""

    instructions: int
    native_instructions: int

    @property
    def ratio(self) -> float:
        return self.instructions / self.native_instructions

    def describe(self) -> str:
        return (
            f"{self.instructions:,} instructions, and {self.native_instructions:,} with "
            "JavaScript's generators"
        )


def count_work(runner: Runner, jobs: int, size: int = SIZE, salt: int = 1) -> Work:
    """`runner` has the compiler under test on its path, and runs only what that made."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        shutil.copytree(_WORKLOADS, folder, dirs_exist_ok=True)
        (folder / "package.json").write_text("{}")
        folder.chmod(0o1777)
        compiled = runner.run(["haxe", "--main", "Work", "--js", "out.js", *_FLAGS], folder)
        if compiled.status != 0:
            raise WorkError(f"compiling Work.hx {compiled.describe()}")

        def count(trusted: bool, *arguments: str) -> tuple[int, str]:
            user = Runner(env={"PATH": "/usr/bin:/bin"}) if trusted else runner
            finished = user.run([*_COUNTER, *_NODE, *arguments], _WORKLOADS if trusted else folder)
            counts = re.findall(r"^==\d+== I +refs: +([\d,]{1,30})$", finished.stderr, re.MULTILINE)
            # Valgrind writes last, so a flood could cut its count off and leave a forged one.
            if len(finished.stderr) > _MOST_ERROR_CHARACTERS:
                raise WorkError("Work.hx wrote too much to standard error")
            if finished.status != 0 or not counts:
                raise WorkError(f"{' '.join(arguments)} {finished.describe()}")
            return sum(int(each.replace(",", "")) for each in counts), finished.stdout

        given = (str(size), str(salt))
        with ThreadPoolExecutor(jobs) as pool:
            runs = (
                pool.submit(count, False, "--require", str(GUARD), "out.js", *given),
                pool.submit(count, True, str(_WORKLOADS / "work.js"), *given),
                pool.submit(count, True, str(_WORKLOADS / "work.js"), "0", "0"),
            )
        (ours, results), (native, expected), (idle, _) = (run.result() for run in runs)
    if results != expected:
        raise WorkError(f"Work.hx printed {results[:200]!r}, not {expected!r}")
    return Work(ours - idle, native - idle)


if __name__ == "__main__":
    try:
        work = count_work(with_compiler(PATCHED), len(os.sched_getaffinity(0)))
    except WorkError as error:
        sys.exit(str(error))
    print(f"{work.ratio:.2f} times: {work.describe()}")
