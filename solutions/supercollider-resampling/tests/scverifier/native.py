"""Compiles the verifier's plug-in and its guard of the audio threads."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from scverifier.score import KINDS

SOURCES = Path(__file__).parent.parent / "native"
GUARD = "guard.so"
_FLAGS = ["-O1", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
_HEADERS = ("include/plugin_interface", "include/common", "common", "external_libraries/nova-tt")


def compile_native(pristine: Path, folder: Path, more_flags: Sequence[str] = ()) -> None:
    """`pristine` is the unpatched source."""
    folder.chmod(0o755)
    headers = [f"-isystem{pristine / it}" for it in _HEADERS]
    # The interface's own macros cast between types of function.
    plugin = ["g++", "-std=c++17", "-Wno-cast-function-type", *headers, f"{SOURCES}/probe.cpp"]
    commands: list[list[str | Path]] = [["gcc", SOURCES / "guard.c", "-o", folder / GUARD]]
    for kind in KINDS:
        (folder / kind).mkdir()
        commands.append(
            [*plugin, *more_flags, f"-D{kind.upper()}", "-o", folder / kind / "Probe.so"]
        )
    for command in commands:
        subprocess.run([*command, *_FLAGS], check=True)
