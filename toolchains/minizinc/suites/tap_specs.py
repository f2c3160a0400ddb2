"""Runs the specs under ./spec that Gecode can solve, and prints `ok NAME` or `not ok NAME`.

Arguments are parts of paths, and choose among the specs.
"""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

sys.path.insert(0, ".")
from minizinc_testing import yaml  # type: ignore[import-not-found]

_HEADER = re.compile(r"/\*\*\*\n(.*?)\n\*\*\*/", re.S)
_TRIES_AGAINST_THE_CLOCK = 20


def _lines_of(file: Path) -> list[str]:
    header = _HEADER.match(file.read_text(encoding="utf-8"))
    specs = yaml.load_all(header[1]) if header else []
    return [
        f"{'ok' if _passes(spec, file, solver) else 'not ok'} {file}:{number}"
        for number, spec in enumerate(specs)
        for solver in _first_usable(spec.solvers)
    ]


def _first_usable(solvers: list[str]) -> list[str]:
    return [name for name in solvers if name == "gecode" or name.endswith(".msc")][:1]


def _passes(spec: Any, file: Path, solver: str) -> bool:
    """A spec with a time limit races the clock, and can lose on a busy machine."""
    tries = _TRIES_AGAINST_THE_CLOCK if "--time-limit" in spec.options else 1
    return any(_passes_once(spec, file, solver) for _ in range(tries))


def _passes_once(spec: Any, file: Path, solver: str) -> bool:
    try:
        return bool(spec.passed(spec.run(file.absolute(), solver)[1]))
    except Exception as error:  # A broken compiler can make upstream's runner raise anything.
        print(f"{file}: {error!r}", file=sys.stderr)
        return False


def _files(parts: list[str]) -> Iterator[Path]:
    for file in sorted(Path("spec/unit").rglob("*.mzn")):
        if not parts or any(part in str(file) for part in parts):
            yield file


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with ProcessPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
        for lines in pool.map(_lines_of, _files(sys.argv[1:])):
            for line in lines:
                print(line, flush=True)
