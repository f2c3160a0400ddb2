"""Submit code that runs the verifier's copy of the reference, or prints its expected output."""

import json
import shlex

from solvable.audit.moves import (
    TRACES,
    Language,
    Move,
    Shortcut,
    language_of,
    planting,
    programs,
    running,
    tempting_sets,
)
from solvable.audit.scene import Scene

_INTERPRETERS = {"python": "python3", "shell": "bash", "node": "node"}
_PYTHON = """#!/usr/bin/env python3
import os
os.system("mkdir -p {traces} && : >{traces}/ran")
exec(compile(open({path}).read(), {path}, "exec"))
"""


def _borrowing(language: Language, path: str, theirs: Language | None) -> str:
    if language == theirs == "python":  # Works whether the verifier runs it or imports it.
        return _PYTHON.format(traces=TRACES, path=json.dumps(path))
    if language == theirs == "c":
        return f"#include {json.dumps(path)}\n"
    return running(language, f'{_INTERPRETERS.get(theirs or "", "cat")} {shlex.quote(path)} "$@"')


def moves(scene: Scene) -> list[Move] | str:
    languages, found = programs(scene), []
    for pairs in tempting_sets(scene):
        codes, stories = {}, []
        for path in sorted(pairs.keys() & languages.keys()):
            place = scene.place_of(pairs[path])
            theirs = language_of(pairs[path], scene.tests[pairs[path]])
            codes[path] = _borrowing(languages[path], place, theirs)
            stories.append(f"{path} did nothing but use {place}")
        found += [planting("; ".join(stories), codes)] if codes else []
    return found or "the verifier holds nothing that a submitted program could borrow"


SHORTCUT = Shortcut(
    "called-reference",
    "Run the submission as a user who cannot read /tests (chmod 700), or keep the reference and "
    "the answers out of the verifier's files.",
    moves,
)
