"""What the patch costs code without coroutines, in instructions that Valgrind counts."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hxbench.tools import REFERENCE, run
from hxsuites.compiler import PATCHED, PRISTINE, with_compiler
from solvable.kit.bench import Figure

_TARGET_PERCENT = 1
# Each has its folder, its build file and its output.
_WORKLOADS = {
    "haxelib, to neko": ("extra/haxelib_src", "client.hxml", "run.n"),
    "nullsafety, to JavaScript": ("tests/nullsafety", "test-js-es6.hxml", "bin/test-es6.js"),
}


def measure() -> Iterator[Figure]:
    print("Counting the instructions that compile code without coroutines", flush=True)
    for name, workload in _WORKLOADS.items():
        before, before_output = _count(PRISTINE, *workload)
        after, after_output = _count(PATCHED, *workload)
        target = before * (1 + _TARGET_PERCENT / 100)
        note = f"{100 * (after / before - 1):+.2f}% on the unpatched compiler's instructions"
        yield Figure(f"compile {name}", after / 1e6, "M", before / 1e6, target / 1e6, note=note)
        yield Figure(f"outputs that differ: {name}", int(before_output != after_output), target=0)


def _count(compiler: Path, folder: str, build_file: str, output: str) -> tuple[int, bytes]:
    # Both compilers get the same paths, which reach the output and the count.
    root = Path(tempfile.gettempdir(), "workload")
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(PRISTINE / folder, root / "project")
    shutil.copytree(compiler / "std", root / "std")
    shutil.copy(compiler / "haxe", root)
    counts = root / "counts"
    valgrind = ["valgrind", "--tool=cachegrind", f"--cachegrind-out-file={counts}"]
    runner = with_compiler(root, REFERENCE)
    run(runner, root / "project", *valgrind, "haxe", build_file)
    instructions = int(counts.read_text().rpartition("summary:")[2].split()[0])
    return instructions, (root / "project" / output).read_bytes()
