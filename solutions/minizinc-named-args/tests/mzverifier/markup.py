"""One text that holds a model and its twin, and the files of templates that are written in it.

«a‖b»  `a` in the model, and `b` in its twin
⟨a¦b⟩  one of these, by the seed
#1     a number from 1 to 5, the same wherever one use of the template has it
§      a suffix that no other use of a template has
⏎      a line break within an item
☠      a line on which the model's error may be reported
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

FAULT_MARK = "☠"
_TEMPLATES = Path(__file__).parents[1] / "templates"
_INNERMOST_CHOICE = re.compile("⟨([^⟨⟩]*)⟩")
_INNERMOST_PAIR = re.compile("«([^«»‖]*)‖([^«»‖]*)»")


@dataclass(frozen=True)
class Template:
    """A heading of `% name flag…`, and then one item on each line."""

    name: str
    flags: frozenset[str]
    text: str

    def items(self, rng: Random, suffix: str) -> list[str]:
        numbers = [str(rng.randint(1, 5)) for _ in range(10)]
        text = re.sub(r"#(\d)", lambda found: numbers[int(found[1])], self.text)
        while "⟨" in text:
            text = _INNERMOST_CHOICE.sub(lambda found: rng.choice(found[1].split("¦")), text)
        return [item for item in text.replace("§", suffix).splitlines() if item]


@cache
def read_templates(name: str) -> list[Template]:
    templates = []
    for block in (_TEMPLATES / f"{name}.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        heading, _, text = block.partition("\n")
        if not heading.startswith("%%"):  # Such a block is a comment.
            title, *flags = heading.split()[1:]
            templates.append(Template(title, frozenset(flags), text))
    return templates


def pair(in_model: str, in_twin: str) -> str:
    return f"«{in_model}‖{in_twin}»"


def render(text: str, *, is_twin: bool) -> str:
    count = 1
    while count:
        text, count = _INNERMOST_PAIR.subn(r"\2" if is_twin else r"\1", text)
    return text.replace("⏎", "\n    ")
