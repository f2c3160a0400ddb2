"""The families of generated programs."""

import itertools
import random
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from hxverifier.generate.narrator import EndlessStoryError, narrate
from hxverifier.generate.oracle import as_program, find_outputs
from hxverifier.generate.stories import make_story
from hxverifier.generate.story_source import write_story
from hxverifier.generate.writer import write_program
from hxverifier.program import Program, read_support

# Weights of the topics in forms.txt.
_LANGUAGE_FAMILIES = {
    "sequential-flow": {"basic": 3, "flow": 8, "value": 1},
    "value-positions": {"basic": 1, "flow": 1, "value": 10},
    "exceptions": {"basic": 3, "flow": 2, "value": 2, "exception": 6},
    "captured-variables": {"basic": 3, "flow": 1, "value": 1, "exception": 1, "capture": 7},
    "call-sites": {"basic": 2, "flow": 1, "value": 1, "exception": 1, "site": 10},
}
_COOPERATION = {"say": 1, "delay": 6, "yield": 3, "async": 5, "await": 3, "join": 1, "state": 1}
_COOPERATION |= {"scope": 2, "send": 4, "receive": 2, "forEach": 1, "repeat": 1, "generate": 1}
_TROUBLE = {"throw": 2, "try": 7, "cancel": 2, "quit": 1, "timeout": 2, "supervisor": 2, "close": 1}
# Weights of the actions in a story.
_TASK_FAMILIES = {"concurrent-tasks": _COOPERATION, "failures": _COOPERATION | _TROUBLE}
FAMILIES = (*_LANGUAGE_FAMILIES, *_TASK_FAMILIES)

_MIN_SUSPENSIONS = 10
_MIN_STORY_LINES = 30
_MAX_ROUNDS = 20


@dataclass
class Family:
    """`suspensions` counts those that ran, by construct and position.

    `ambiguous` counts the drafts that were drawn again because Haxe has no one answer for them.
    """

    programs: list[Program] = field(default_factory=list)
    suspensions: Counter[tuple[str, str]] = field(default_factory=Counter)
    deepest: int = 0
    ambiguous: int = 0


def share_out(programs: int) -> dict[str, int]:
    each, extra = divmod(programs, len(FAMILIES))
    return {name: each + (index < extra) for index, name in enumerate(FAMILIES)}


def make_family(name: str, size: int, seed: int, jobs: int) -> Family:
    draw = random.Random(f"{seed} {name}")
    prefix = name.title().replace("-", "")
    if size == 0:
        return Family()
    if name in _TASK_FAMILIES:
        return _make_stories(prefix, _TASK_FAMILIES[name], size, draw)
    return _make_programs(prefix, _LANGUAGE_FAMILIES[name], size, draw, jobs)


def _make_programs(
    prefix: str, topics: Mapping[str, int], size: int, draw: random.Random, jobs: int
) -> Family:
    family = Family()
    names = (f"{prefix}{number}" for number in itertools.count(1))
    for _ in range(_MAX_ROUNDS):
        missing = size - len(family.programs)
        # A few to spare save a second round.
        drafts = [write_program(next(names), topics, draw) for _ in range(missing * 5 // 4 + 2)]
        for draft, output in zip(drafts, find_outputs(drafts, jobs), strict=True):
            if output is None:
                family.ambiguous += 1
                continue
            numbers = map(int, re.findall(r"^pause (\d+)$", output, re.MULTILINE))
            sites = [draft.sites[number] for number in numbers if number in draft.sites]
            if len(sites) < _MIN_SUSPENSIONS or output.count("cut short\n"):
                continue
            family.programs.append(as_program(draft, output))
            family.suspensions.update((site.construct, site.position) for site in sites)
            family.deepest = max(family.deepest, *(site.depth for site in sites))
            if len(family.programs) == size:
                return family
    raise RuntimeError(f"the unpatched compiler ran too few of the {prefix} programs")


def _make_stories(
    prefix: str, actions: Mapping[str, int], size: int, draw: random.Random
) -> Family:
    family = Family()
    support = read_support("Story")
    while len(family.programs) < size:
        story = make_story(actions, draw)
        try:
            told = narrate(story)
        except EndlessStoryError:
            continue
        if told.waits.total() < _MIN_SUSPENSIONS or told.text.count("\n") < _MIN_STORY_LINES:
            continue
        name = f"{prefix}{len(family.programs) + 1}"
        modules = support | {name: write_story(name, story)}
        family.programs.append(Program(name, modules, f"{name}.main", told.text))
        family.suspensions.update({("task", reason): n for reason, n in told.waits.items()})
    return family
