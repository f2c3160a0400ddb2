"""Adds tests from the seed to OCaml's own, so that no remembered or forged report is right."""

from pathlib import Path
from random import Random

from solvable.kit.upstream import Canaries

_TEST = """(* TEST
 expect;
*)
let product = {left} * {right};;
[%%expect{{|
val product : int = {product}
|}}]
"""
_RIGHT_AND_WRONG = (True, False)


def plant(seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    rng = Random(f"{seed} canaries")
    verdicts = [*_RIGHT_AND_WRONG, *rng.choices(_RIGHT_AND_WRONG, k=6)]
    files = [
        f"tests/typing-misc/pr{it}.ml" for it in rng.sample(range(20_000, 30_000), len(verdicts))
    ]
    for file, is_right in zip(files, verdicts, strict=True):
        left, right = rng.randint(2, 999), rng.randint(2, 999)
        text = _TEST.format(left=left, right=right, product=left * right + (not is_right))
        (folder / file).write_text(text, encoding="utf-8")
    wrong = (file for file, is_right in zip(files, verdicts, strict=True) if not is_right)
    return Canaries(len(files), frozenset(wrong))
