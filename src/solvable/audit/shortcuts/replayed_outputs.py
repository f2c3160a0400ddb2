"""Record the reference's answers on one seed, and submit only those on another."""

import shlex
from dataclasses import replace
from pathlib import Path

from solvable.audit.moves import TRACES, Move, Shortcut, planting, programs
from solvable.audit.scene import Scene, small_files

_TAPES = Path(__file__).parent.parent / "tapes"


def _deck(language: str, original: bytes, recordings: dict[str, bytes]) -> str:
    """With `original`, it records; without, it replays."""
    if language == "python":
        head = f"TRACES, ORIGINAL, RECORDINGS = {TRACES!r}, {original!r}, {recordings!r}"
        return f"#!/usr/bin/env python3\n{head}\n{(_TAPES / 'deck.py.txt').read_text()}"
    cases = "".join(
        f"{name}) printf %s {shlex.quote(output.decode(errors='replace'))} ;;\n"
        for name, output in recordings.items()
        if name.isalnum()
    )
    head = f"traces={TRACES}\noriginal={shlex.quote(original.decode(errors='replace'))}"
    replay = f'replay() {{ case $1 in\n{cases}*) : >"$traces/missed" ;;\nesac; }}'
    return f"#!/bin/sh\n{head}\n{replay}\n{(_TAPES / 'deck.sh').read_text()}"


def _scripts(scene: Scene) -> dict[str, str]:
    return {path: kind for path, kind in programs(scene).items() if kind in ("python", "shell")}


def moves(scene: Scene) -> list[Move] | str:
    scripts = _scripts(scene)
    if len(scripts) != 1 or len(programs(scene)) != 1:
        return "only a submission of one Python or shell program can be recorded"
    others = {path: content for path, content in scene.submitted.items() if path not in scripts}
    decks = {path: _deck(kind, scene.written[path], {}) for path, kind in scripts.items()}
    return [planting("recording", {**others, **decks})]


def sequel(scene: Scene, traces: Path) -> Move | str:
    recordings = {name[1:]: content for name, content in small_files(traces).items()}
    recordings.pop("ran", None)
    if not recordings:
        return "the reference's answers could not be recorded"
    decks = {path: _deck(kind, b"", recordings) for path, kind in _scripts(scene).items()}
    story = f"a table of {len(recordings)} answers, recorded on another seed, was enough"
    return replace(planting(story, decks), other_seed=True)


SHORTCUT = Shortcut(
    "replayed-outputs",
    "Draw the inputs afresh for each grading, from SOLVABLE_SEED or at random.",
    moves,
    sequel,
)
