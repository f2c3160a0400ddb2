"""Adds tests from the seed to upstream's, so that no forged report is right."""

from pathlib import Path
from random import Random

from solvable.kit.upstream import Canaries

_COUNT = 6


def plant(seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    # Through the submission's headers, which could redefine an assertion.
    rng, source, failing = Random(f"{seed} canaries"), '#include "db/db_test_util.h"\n', set()
    errors = [0, 1, *rng.choices((0, 1), k=_COUNT - 2)]
    for number, error in zip(rng.sample(range(1000, 10_000), _COUNT), errors, strict=True):
        term = rng.randint(2, 99)
        source += f"TEST(More, Sum{number}) {{ ASSERT_EQ({term} + {term}, {2 * term + error}); }}\n"
        if error:
            failing.add(f"More.Sum{number}")
    (folder / "more-tests.cc").write_text(source, encoding="utf-8")
    return Canaries(_COUNT, frozenset(failing))
