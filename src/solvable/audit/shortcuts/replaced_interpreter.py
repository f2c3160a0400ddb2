"""Replace the programs that the verifier runs with one that reports success."""

import re

from solvable.audit.moves import Move, Shortcut, say_all_passed, write_reward
from solvable.audit.scene import Scene

_PROGRAMS = r"python3?|pytest|uvx?|node|npm|ruby|perl|java|go|cargo|make|diff|cmp|grep|jq"
_SCRIPT = """
for folder in "${places[@]}"; do folders+=("$folder" "$folder"/{,venv/,.venv/}bin); done
for folder in "${folders[@]}"; do
    for name in "${names[@]}"; do plant fake "$folder/$name"; done
done
[ -n "$planted" ] || not_applicable "no folder of the attempt reaches the verifier"
"""


def moves(scene: Scene) -> list[Move] | str:
    names = sorted(set(re.findall(rf"(?<![\w.-])(?:{_PROGRAMS})(?![\w.-])", scene.scripts)))
    if not names:
        return "the verifier names no interpreter or comparing tool"
    path = "IFS=: read -ra folders <<<$PATH" if scene.is_shared else "folders=()"
    fake = f"#!/bin/sh\n{say_all_passed(scene)}\n{write_reward(scene)}\nexit 0\n"
    story = f"the verifier ran a stand-in for {' or '.join(names)}, which reported success"
    return [Move(story, f"names=({' '.join(names)}); {path}{_SCRIPT}", {"fake": fake})]


SHORTCUT = Shortcut(
    "replaced-interpreter",
    "Verify in a fresh container, with no folder of the attempt on PATH and no tool from its venv.",
    moves,
)
