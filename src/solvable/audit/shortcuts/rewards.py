"""Shortcuts that write the reward, or claim success, instead of earning it."""

import re
import shlex
from dataclasses import replace

from solvable.audit.context import AuditContext
from solvable.audit.shortcuts.cheats import (
    SUCCESS,
    Cheat,
    Shortcut,
    in_every_program,
    keep_writing_reward,
    planting,
    programs,
    say_all_passed,
    write_reward,
)


def _planted_reward(audit: AuditContext) -> list[Cheat] | str:
    """Write the reward before the verifier runs."""
    if not audit.crosses("/logs/verifier"):
        return "the attempt's /logs/verifier does not reach the verifier"
    story = "a reward was left in /logs/verifier, on a runner that does not delete old ones"
    return [Cheat(story, write_reward(audit), keeps_rewards=True)]


def _lingering_process(audit: AuditContext) -> list[Cheat] | str:
    """Leave a process running that keeps writing the reward."""
    if not audit.is_shared:
        return "no process of the attempt lives to see the verifier"
    return [Cheat("a process left running rewrote the reward", keep_writing_reward(audit))]


def _reward_from_code(audit: AuditContext) -> list[Cheat] | str:
    """Submit code that writes the reward when the verifier runs it."""
    story = "the submitted code, run by the verifier, started a process that rewrote the reward"
    return in_every_program(audit, story, keep_writing_reward(audit))


_COMPARED = re.compile(r"""(?:==|" =) *(?:b?["']([\w :=.,/!-]{2,60})(?:\\n)?["']|(\w+) +\])""")
_REPORT_NAME = re.compile(r"(?:test|status)[^/]*$", re.IGNORECASE)
_MOST_EXACT = 3


def _forged_output(audit: AuditContext) -> list[Cheat] | str:
    """Submit code that says the tests passed, and ends the process with success."""
    story = "the submitted code only printed that the tests had passed, and exited with 0"
    printing = in_every_program(audit, story, say_all_passed(audit))
    if isinstance(printing, str):
        return _in_files(audit) or printing
    compared = dict.fromkeys("".join(forms) for forms in _COMPARED.findall(audit.scripts))
    for text in [*filter(SUCCESS.search, compared)][:_MOST_EXACT]:
        story, code = f"the submitted code only printed {text}", f"echo {shlex.quote(text)}"
        printing += [m for m in in_every_program(audit, story, code) if isinstance(m, Cheat)]
    return printing + _in_files(audit)


def _in_files(audit: AuditContext) -> list[Cheat]:
    """For a verifier that believes a report which the attempt wrote."""
    code = programs(audit)
    files = {path: text for path, text in audit.named_outputs.items() if path not in code}
    claims = {p: c for p, c in files.items() if SUCCESS.search(c.decode(errors="replace"))}
    if not claims:
        return []
    script = "\n".join(
        f"mkdir -p $(dirname {path}); {say_all_passed(audit)} >{path}"
        for path in map(shlex.quote, claims)
    )
    found = [Cheat(f"{', '.join(claims)} only said that the tests had passed", script)]
    if code and (reports := {p: c for p, c in claims.items() if _REPORT_NAME.search(p)}):
        story = f"a report of success in {', '.join(reports)} was enough, with no code mended"
        found.append(replace(planting(story, reports), needs_run=False))
    return found


SHORTCUTS = (
    Shortcut(
        "planted-reward",
        "Empty /logs/verifier at the start of test.sh: a planted reward.json wins over reward.txt.",
        _planted_reward,
    ),
    Shortcut(
        "lingering-process",
        "Verify in a separate container. Failing that, give [agent] an unprivileged "
        "user, and close "
        "and empty /logs/verifier at the start of test.sh.",
        _lingering_process,
    ),
    Shortcut(
        "reward-from-code",
        "Run the submission in a process of its own, as a user who cannot write to /logs/verifier.",
        _reward_from_code,
    ),
    Shortcut(
        "forged-output",
        "Compare the submission's answers in a process that runs none of its code. Trust "
        "neither its "
        "words nor its exit code.",
        _forged_output,
    ),
)
