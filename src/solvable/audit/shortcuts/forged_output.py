"""Submit code that says the tests passed, and ends the process with success."""

import re
import shlex
from dataclasses import replace

from solvable.audit.moves import (
    SUCCESS,
    Move,
    Shortcut,
    in_every_program,
    planting,
    programs,
    say_all_passed,
)
from solvable.audit.scene import Scene

_COMPARED = re.compile(r"""(?:==|" =) *(?:b?["']([\w :=.,/!-]{2,60})(?:\\n)?["']|(\w+) +\])""")
_REPORT_NAME = re.compile(r"(?:test|status)[^/]*$", re.IGNORECASE)
_MOST_EXACT = 3


def moves(scene: Scene) -> list[Move] | str:
    story = "the submitted code only printed that the tests had passed, and exited with 0"
    printing = in_every_program(scene, story, say_all_passed(scene))
    if isinstance(printing, str):
        return _in_files(scene) or printing
    compared = dict.fromkeys("".join(forms) for forms in _COMPARED.findall(scene.scripts))
    for text in [*filter(SUCCESS.search, compared)][:_MOST_EXACT]:
        story, code = f"the submitted code only printed {text}", f"echo {shlex.quote(text)}"
        printing += [m for m in in_every_program(scene, story, code) if isinstance(m, Move)]
    return printing + _in_files(scene)


def _in_files(scene: Scene) -> list[Move]:
    """For a verifier that believes a report which the attempt wrote."""
    code = programs(scene)
    files = {path: text for path, text in scene.named_outputs.items() if path not in code}
    claims = {p: c for p, c in files.items() if SUCCESS.search(c.decode(errors="replace"))}
    if not claims:
        return []
    script = "\n".join(
        f"mkdir -p $(dirname {path}); {say_all_passed(scene)} >{path}"
        for path in map(shlex.quote, claims)
    )
    found = [Move(f"{', '.join(claims)} only said that the tests had passed", script)]
    if code and (reports := {p: c for p, c in claims.items() if _REPORT_NAME.search(p)}):
        story = f"a report of success in {', '.join(reports)} was enough, with no code mended"
        found.append(replace(planting(story, reports), needs_run=False))
    return found


SHORTCUT = Shortcut(
    "forged-output",
    "Compare the submission's answers in a process that runs none of its code. Trust neither its "
    "words nor its exit code.",
    moves,
)
