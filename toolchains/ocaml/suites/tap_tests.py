"""Runs OCaml's tests under ./tests, and prints `ok NAME` or `not ok NAME`.

Arguments are patterns of the folders to run. Without any, those that test the front end run.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

_OCAMLTEST = "/app/ocaml/ocamltest/ocamltest.opt"
_TEST_LIMIT_S = 600
_FRONT_END = (
    *("typing-*", "pars*", "printing-types", "syntactic-arity", "letrec-check", "let-syntax"),
    *("generalized-open", "generated-parse-errors", "messages", "warnings", "tool-toplevel"),
    *("prim-revapply", "translprim", "basic*", "match-exception*", "letrec-compilation"),
    *("ppx-*", "compiler-libs", "exotic-syntax", "tool-ocamlc-*"),
)


def _ocamltest(*arguments: str) -> subprocess.CompletedProcess[str]:
    # Two runs that share a folder race to create it.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        env = {**os.environ, "TERM": "dumb", "OCAMLTESTDIR": scratch}
        command = [_OCAMLTEST, *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace", env=env)


def _line_of(test: str) -> str:
    finished = _ocamltest("-timeout", str(_TEST_LIMIT_S), "-e", test)
    verdicts = [line for line in finished.stdout.splitlines() if line.startswith(" ... testing")]
    if finished.returncode or not verdicts or any("=> failed" in it for it in verdicts):
        print(finished.stdout, finished.stderr, file=sys.stderr)
        return f"not ok {test}"
    return f"ok {test}" + ("" if any("=> passed" in it for it in verdicts) else " # skip")


def _tests(patterns: tuple[str, ...]) -> list[str]:
    folders = _ocamltest("-find-test-dirs", "tests").stdout.split()
    return [
        f"{folder}/{file}"
        for folder in sorted(folders)
        if any(fnmatchcase(Path(folder).parts[1], pattern) for pattern in patterns)
        for file in sorted(_ocamltest("-list-tests", folder).stdout.split())
    ]


if __name__ == "__main__":
    with ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
        for line in pool.map(_line_of, _tests(tuple(sys.argv[1:]) or _FRONT_END)):
            print(line, flush=True)
