"""Adds tests from the seed to the class library's own, so that no forged report is right."""

from pathlib import Path
from random import Random

from solvable.kit.upstream import Canaries


def plant(seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    rng = Random(f"{seed} canaries")
    holds = [True, False, *(rng.random() < 0.5 for _ in range(4))]
    tests = dict(
        zip((f"test_{it}" for it in rng.sample(range(10_000), len(holds))), holds, strict=True)
    )
    methods = []
    for name, does_hold in tests.items():
        size = rng.randint(2, 99)
        methods.append(
            f"{name} {{ this.assertEquals((1..{size}).size, {size + (not does_hold)}) }}"
        )
    (folder / "TestMore.sc").write_text(
        "\n".join(["TestMore : UnitTest {", *methods, "}"]), "utf-8"
    )
    return Canaries(len(tests), frozenset(f"TestMore:{it}" for it in tests if not tests[it]))
