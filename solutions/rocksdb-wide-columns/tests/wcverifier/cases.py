"""The cases of each check, from the seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from wcverifier.churn import CHURN, draw_churn
from wcverifier.costs import draw_costed
from wcverifier.damage import damaged_steps
from wcverifier.drawing import THEMES, draw, draw_exchange
from wcverifier.planner import plan
from wcverifier.playing import MEMORY
from wcverifier.steps import Step

COSTED = "counted-work"
OPERATIONS = 250
_HISTORIES = 24


@dataclass(frozen=True)
class Case:
    """With `fixed_steps`, the lines of `history` are the driver's own commands."""

    name: str
    history: Sequence[str]
    fixed_steps: Sequence[Step] = ()
    parent_folder: Path = MEMORY

    def steps(self) -> Sequence[Step]:
        return self.fixed_steps or plan(self.history)

    @property
    def can_shrink(self) -> bool:
        """What an operation needs follows from all the lines before it."""
        return not self.fixed_steps and not any(it.startswith("needs") for it in self.history)


def checks(seed: int) -> Iterator[tuple[str, list[Case]]]:
    costed = draw_costed(Random(f"{seed} costs"))
    yield COSTED, [Case(name, history) for name, history in costed.items()]
    steps = damaged_steps(Random(f"{seed} damage"))
    yield "damaged-entities", [Case("damaged", [it.command for it in steps], steps)]
    yield CHURN, [Case(CHURN, draw_churn(Random(f"{seed} churn")))]
    for theme in (*THEMES, "old-databases"):
        yield theme, [drawn_case(seed, theme, number) for number in range(_HISTORIES)]


def drawn_case(seed: int, theme: str, number: int) -> Case:
    name = f"{theme}-{number}"
    rng = Random(f"{seed} {name}")
    if theme in THEMES:
        return Case(name, draw(rng, theme, OPERATIONS))
    return Case(name, draw_exchange(rng, ("unpatched", "patched", "downgrade"), OPERATIONS))
