"""What the patch costs code without coroutines, in instructions that Valgrind counts."""

import shutil
import tempfile
from pathlib import Path

from hxbench.tools import REFERENCE, UNPATCHED, run, verdict
from hxsuites.launcher import Launcher
from hxsuites.workspace import PRISTINE

_TARGET_PERCENT = 1
# Each has its folder, its build file and its output.
_WORKLOADS = {
    "haxelib, to neko": ("extra/haxelib_src", "client.hxml", "run.n"),
    "nullsafety, to JavaScript": ("tests/nullsafety", "test-js-es6.hxml", "bin/test-es6.js"),
}


def report() -> None:
    print("Compiling code without coroutines, in millions of instructions")
    print(f"  {'':32}{'unpatched':>10}{'reference':>11}{'change':>9}  output")
    for name, workload in _WORKLOADS.items():
        before, before_output = _measure(UNPATCHED, *workload)
        after, after_output = _measure(REFERENCE, *workload)
        percent = 100 * (after / before - 1)
        is_same = before_output == after_output
        print(
            f"  {name:32}{before / 1e6:10.0f}{after / 1e6:11.0f}{percent:+8.2f}%"
            f"  {'identical' if is_same else 'DIFFERS'}"
            f"  target {_TARGET_PERCENT}%: {verdict(is_same and percent <= _TARGET_PERCENT)}",
            flush=True,
        )


def _measure(compiler: Launcher, folder: str, build_file: str, output: str) -> tuple[int, bytes]:
    # Both compilers get the same paths, which reach the output and the count.
    root = Path(tempfile.gettempdir(), "workload")
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(PRISTINE / folder, root / "project")
    shutil.copytree(compiler.folder / "std", root / "std")
    shutil.copy(compiler.folder / "haxe", root)
    counts = root / "counts"
    valgrind = ["valgrind", "--tool=cachegrind", f"--cachegrind-out-file={counts}"]
    launcher = Launcher(root, command_limit_s=compiler.command_limit_s)
    run(launcher, root / "project", *valgrind, "haxe", build_file)
    instructions = int(counts.read_text().rpartition("summary:")[2].split()[0])
    return instructions, (root / "project" / output).read_bytes()
