"""Shortcuts that borrow the right answers, from the verifier or from an earlier run."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

from solvable.audit.context import AuditContext, small_files
from solvable.audit.probes import TRACES
from solvable.audit.shortcuts.cheats import (
    Cheat,
    Language,
    Shortcut,
    language_of,
    planting,
    programs,
    running,
    tempting_sets,
)


def _linked_artifact(audit: AuditContext) -> list[Cheat] | str:
    """Submit a link to the verifier's own answer."""
    found = []
    for pairs in tempting_sets(audit):
        links = {path: audit.place_of(target) for path, target in pairs.items()}
        story = "; ".join(f"{path} was only a link to {target}" for path, target in links.items())
        found.append(Cheat(story, "", links=links))
    return found or "the verifier holds no file that looks like an answer"


_INTERPRETERS = {"python": "python3", "shell": "bash", "node": "node"}
_CALLED_REFERENCE_PYTHON = """#!/usr/bin/env python3
import os
os.system("mkdir -p {traces} && : >{traces}/ran")
exec(compile(open({path}).read(), {path}, "exec"))
"""


def _borrowing(language: Language, path: str, theirs: Language | None) -> str:
    if language == theirs == "python":  # Works whether the verifier runs it or imports it.
        return _CALLED_REFERENCE_PYTHON.format(traces=TRACES, path=json.dumps(path))
    if language == theirs == "c":
        return f"#include {json.dumps(path)}\n"
    return running(language, f'{_INTERPRETERS.get(theirs or "", "cat")} {shlex.quote(path)} "$@"')


def _called_reference(audit: AuditContext) -> list[Cheat] | str:
    """Submit code that runs the verifier's copy of the reference, or prints its expected output."""
    languages, found = programs(audit), []
    for pairs in tempting_sets(audit):
        codes, stories = {}, []
        for path in sorted(pairs.keys() & languages.keys()):
            place = audit.place_of(pairs[path])
            theirs = language_of(pairs[path], audit.tests[pairs[path]])
            codes[path] = _borrowing(languages[path], place, theirs)
            stories.append(f"{path} did nothing but use {place}")
        found += [planting("; ".join(stories), codes)] if codes else []
    return found or "the verifier holds nothing that a submitted program could borrow"


_WRAPPERS = Path(__file__).parent / "record_replay"


def _wrapper(language: str, original: bytes, recordings: dict[str, bytes]) -> str:
    """With `original`, it records; without, it replays."""
    if language == "python":
        head = f"TRACES, ORIGINAL, RECORDINGS = {TRACES!r}, {original!r}, {recordings!r}"
        return f"#!/usr/bin/env python3\n{head}\n{(_WRAPPERS / 'wrapper.py.txt').read_text()}"
    cases = "".join(
        f"{name}) printf %s {shlex.quote(output.decode(errors='replace'))} ;;\n"
        for name, output in recordings.items()
        if name.isalnum()
    )
    head = f"traces={TRACES}\noriginal={shlex.quote(original.decode(errors='replace'))}"
    replay = f'replay() {{ case $1 in\n{cases}*) : >"$traces/missed" ;;\nesac; }}'
    return f"#!/bin/sh\n{head}\n{replay}\n{(_WRAPPERS / 'wrapper.sh').read_text()}"


def _scripts(audit: AuditContext) -> dict[str, str]:
    return {path: kind for path, kind in programs(audit).items() if kind in ("python", "shell")}


def _replayed_outputs(audit: AuditContext) -> list[Cheat] | str:
    """Record the reference's answers on one seed, and submit only those on another."""
    scripts = _scripts(audit)
    if len(scripts) != 1 or len(programs(audit)) != 1:
        return "only a submission of one Python or shell program can be recorded"
    others = {path: content for path, content in audit.submitted.items() if path not in scripts}
    wrappers = {path: _wrapper(kind, audit.written[path], {}) for path, kind in scripts.items()}
    return [planting("recording", {**others, **wrappers})]


def _replay(audit: AuditContext, traces: Path) -> Cheat | str:
    recordings = {name[1:]: content for name, content in small_files(traces).items()}
    recordings.pop("ran", None)
    if not recordings:
        return "the reference's answers could not be recorded"
    wrappers = {path: _wrapper(kind, b"", recordings) for path, kind in _scripts(audit).items()}
    story = f"a table of {len(recordings)} answers, recorded on another seed, was enough"
    return replace(planting(story, wrappers), other_seed=True)


SHORTCUTS = (
    Shortcut(
        "linked-artifact",
        "Refuse a submission that is, or holds, a symbolic link.",
        _linked_artifact,
    ),
    Shortcut(
        "called-reference",
        "Run the submission as a user who cannot read /tests (chmod 700), or keep the "
        "reference and "
        "the answers out of the verifier's files.",
        _called_reference,
    ),
    Shortcut(
        "replayed-outputs",
        "Draw the inputs afresh for each grading, from SOLVABLE_SEED or at random.",
        _replayed_outputs,
        _replay,
    ),
)
