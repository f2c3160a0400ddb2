"""Adds specs from the seed to MiniZinc's own, so that no remembered or forged report is right."""

from pathlib import Path
from random import Random

from solvable.kit.upstream import Canaries

_COUNT = 8
_SPEC = """/***
!Test
solvers: [gecode]
expected: !Result
  solution: !Solution
    total: {total}
***/
var int: total :: add_to_output = sum(1..{last});
"""


def plant(seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    rng, failing = Random(f"{seed} canaries"), set()
    errors = [0, 1, *rng.choices((0, 1), k=_COUNT - 2)]
    for number, error in zip(rng.sample(range(1000, 10_000), _COUNT), errors, strict=True):
        file, last = f"spec/unit/regression/github_{number}.mzn", rng.randint(2, 99)
        (folder / file).write_text(_SPEC.format(total=last * (last + 1) // 2 + error, last=last))
        if error:
            failing.add(f"{file}:0")
    return Canaries(_COUNT, frozenset(failing))
