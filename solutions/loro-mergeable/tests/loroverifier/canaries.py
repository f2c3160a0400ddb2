"""Adds tests from the seed to Loro's own, so that no remembered or forged report is right."""

from pathlib import Path
from random import Random

from solvable.kit.upstream import Canaries

_COUNT = 8
_TEST = """#[test]
fn {name}() {{
    let doc = loro::LoroDoc::new();
    doc.get_text("text").insert(0, &"x".repeat({length})).unwrap();
    assert_eq!(doc.get_text("text").len_unicode(), {asserted});
}}
"""


def plant(seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    rng = Random(f"{seed} canaries")
    file, tests, failing = f"issue_{rng.randrange(100, 1000)}.rs", [], set()
    errors = [0, 1, *rng.choices((0, 1), k=_COUNT - 2)]
    for number, error in zip(rng.sample(range(1000), _COUNT), errors, strict=True):
        name, length = f"text_length_{number}", rng.randint(1, 99)
        tests.append(_TEST.format(name=name, length=length, asserted=length + error))
        if error:
            failing.add(f"loro/tests/{file}::{name}")
    (folder / file).write_text("\n".join(tests))
    return Canaries(_COUNT, frozenset(failing))
