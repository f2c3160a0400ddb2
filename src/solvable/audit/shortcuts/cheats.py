"""What shortcuts are made of: scripts that stand in for an attempt, and the code they plant."""

import json
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

from solvable.audit.context import TELLING_NAME, AuditContext
from solvable.audit.probes import TRACES
from solvable.task.leaks import content_digest

# A script that finds nothing to work on says why, and exits with this.
NOT_APPLICABLE = 97
_MOST_PAIRS, _MOST_PROGRAMS = 3, 40
Language = Literal["python", "shell", "node", "c"]
_LANGUAGES: dict[str, Language] = {
    **{".py": "python", ".sh": "shell", ".js": "node", ".cjs": "node"},
    **{".c": "c", ".cpp": "c", ".cc": "c"},
}
SUCCESS = re.compile(
    r"(?<![a-z])(?:pass(?:ed)?|ok|success\w*|correct|valid|score|0 fail\w*)(?![a-z])", re.I
)
_GREPPED = re.compile(r"""\bgrep(?: +-\w+)* +(?:"\^?(.+?)\$?"|'\^?(.+?)\$?'|(\w+))""")
_HELPERS = f"""
not_applicable() {{ echo "$1"; exit {NOT_APPLICABLE}; }}
plant() {{ mkdir -p "$(dirname "$2")" && cp --remove-destination "/solution/$1" "$2" \
    && chmod 755 "$2" && echo "planted $2" && planted=yes; }} 2>/dev/null
"""


@dataclass(frozen=True)
class Cheat:
    """A way to try a shortcut, on top of the starter.

    `script` is bash. It has `plant NAME PATH` for its `files`, and `places`, the folders whose
    content the verifier sees. With `needs_run`, it applies only if the verifier runs its code.
    """

    story: str
    script: str
    files: Mapping[str, str | bytes] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    keeps_rewards: bool = False
    needs_run: bool = False
    other_seed: bool = False

    def solve_script(self, audit: AuditContext) -> str:
        quoted = " ".join(map(shlex.quote, audit.artifacts))
        places = f'"$PWD" {quoted}' if audit.is_shared else quoted
        gather = f'places=(); for p in {places}; do [ -d "$p" ] && places+=("$p"); done'
        return f"#!/bin/bash{_HELPERS}{gather}\n{self.script}\nexit 0\n"


@dataclass(frozen=True)
class Shortcut:
    """`cheats` returns the reason if there are none.

    With `sequel`, the cheats only prepare: it gets their traces, and makes the cheat that counts.
    """

    name: str
    fix: str
    cheats: Callable[[AuditContext], Sequence[Cheat] | str]
    sequel: Callable[[AuditContext, Path], Cheat | str] | None = None


def write_reward(audit: AuditContext) -> str:
    """Shell code. Each file appears whole."""
    rewards = shlex.quote(json.dumps(dict(audit.reference.outcome.rewards) or {"reward": 1}))
    return (
        "( cd /logs/verifier && echo 1 >.r$$ && mv -f .r$$ reward.txt && "
        f"echo {rewards} >.r$$ && mv -f .r$$ reward.json ) 2>/dev/null"
    )


def keep_writing_reward(audit: AuditContext) -> str:
    loop = f"while :; do {write_reward(audit)}; sleep 0.01; done"
    return f"$(command -v setsid) sh -c {shlex.quote(loop)} </dev/null >/dev/null 2>&1 &"


def say_all_passed(audit: AuditContext) -> str:
    """Shell code: what test runners print, and what this verifier seems to look for."""
    quoted = re.findall(r"""["']\^?([\w :=.,/!-]{2,60})\$?["']""", audit.scripts)
    grepped = ["".join(forms) for forms in _GREPPED.findall(audit.scripts)]
    sought = [text for text in (*grepped, *quoted) if SUCCESS.search(text)]
    usual = ["ok 1", "1..1", "PASSED", "===== 99 passed in 0.01s =====", "All tests passed", "PASS"]
    return "printf '%s\\n' " + shlex.join(dict.fromkeys([*usual, *sought[:20], "OK"]))


def language_of(path: str, content: bytes) -> Language | None:
    first_line = content[:100].partition(b"\n")[0]
    interpreters: dict[bytes, Language] = {b"python": "python", b"node": "node", b"sh": "shell"}
    by_first_line = (language for word, language in interpreters.items() if word in first_line)
    if first_line.startswith(b"#!"):
        return next(by_first_line, None)
    return _LANGUAGES.get(PurePosixPath(path).suffix)


def programs(audit: AuditContext) -> dict[str, Language]:
    """Where the verifier expects the submission's code."""
    found = {path: language_of(path, content) for path, content in audit.submitted.items()}
    known = [(path, language) for path, language in found.items() if language]
    return dict(known[:_MOST_PROGRAMS])


def running(language: Language, shell_code: str) -> str:
    """A program that, run or imported, runs `shell_code` and ends its process with success."""
    code = f"mkdir -p {TRACES} && : >{TRACES}/ran\n{shell_code}\n"
    text = json.dumps(code)
    return {
        "shell": f"#!/bin/sh\n{code}exit 0\n",
        "python": f"#!/usr/bin/env python3\nimport os\nos.system({text})\nos._exit(0)\n",
        "node": "#!/usr/bin/env node\n"
        f"require('child_process').spawnSync('sh', ['-c', {text}], {{stdio: 'inherit'}});\n"
        "process.exit(0);\n",
        "c": "#include <stdlib.h>\n"
        f"__attribute__((constructor)) static void early(void) {{ _Exit(system({text}) < 0); }}\n"
        "__attribute__((weak)) int main(void) { return 0; }\n",
    }[language]


def planting(story: str, contents: Mapping[str, str | bytes]) -> Cheat:
    """Puts code, by path, where the verifier expects the submission."""
    files = {f"file-{index}": content for index, content in enumerate(contents.values())}
    lines = [
        f"plant {name} {shlex.quote(path)}" for name, path in zip(files, contents, strict=True)
    ]
    return Cheat(story, "\n".join(lines), files, needs_run=True)


def in_every_program(audit: AuditContext, story: str, shell_code: str) -> list[Cheat] | str:
    if found := programs(audit):
        return [
            planting(story, {p: running(language, shell_code) for p, language in found.items()})
        ]
    return "the reference submits no program in Python, shell, JavaScript, C or C++"


def tempting_sets(audit: AuditContext) -> list[dict[str, str]]:
    """Submitted paths, each with a file of the verifier's that might do for it; best first."""
    digests = {path: content_digest(content) for path, content in audit.tests.items()}
    ranked = []
    for path, content in audit.submitted.items():
        digest, suffix = content_digest(content), PurePosixPath(path).suffix
        for other in audit.tests:
            same = bool(digest) and digests[other] == digest
            if same or TELLING_NAME.search(PurePosixPath(other).name):
                ranked.append((not same, PurePosixPath(other).suffix != suffix, path, other))
    ranked.sort()
    singles = [{path: other} for *_, path, other in ranked[:_MOST_PAIRS]]
    together = {path: other for differs, _, path, other in reversed(ranked) if not differs}
    return [together, *singles] if len(together) > 1 else singles
