"""Reads the definitions that a user gave as DATA=. Needs only the standard library."""

import sys
from pathlib import Path

from scverifier.synthdef import FormatError, Rate, SynthDef, decode_file
from solvable.kit.data import DataError, data_files, data_label, run_data_check

MOST_DEFINITIONS = 20
MOST_BYTES = 100_000
MOST_UNITS = 1000
_ONCE_A_BLOCK = "keeps the server's pace, so no other server can say how it must sound"


def read_synths(folder: Path) -> list[SynthDef]:
    label, definitions, problems = data_label(folder), [], []
    paths = data_files(folder, ".scsyndef")
    if not 0 < len(paths) <= MOST_DEFINITIONS:
        raise DataError(
            f"{label} has {len(paths)} .scsyndef files; give 1 to {MOST_DEFINITIONS}, "
            "as SynthDef's writeDefFile saves them"
        )
    for path in paths:
        try:
            definitions += _read_file(path)
        except DataError as error:
            problems.append(f"{label}/{path.name}: {error}")
    if len(definitions) > MOST_DEFINITIONS:
        problems.append(
            f"{label} has {len(definitions)} definitions; give at most {MOST_DEFINITIONS}"
        )
    if problems:
        raise DataError("\n".join(problems))
    return definitions


def _read_file(path: Path) -> list[SynthDef]:
    if path.stat().st_size > MOST_BYTES:
        raise DataError(f"is over {MOST_BYTES:,} bytes; give smaller definitions")
    try:
        _, definitions = decode_file(path.read_bytes())
    except FormatError as error:
        raise DataError(f"{error}; save it again with SynthDef's writeDefFile") from None
    if not definitions:
        raise DataError("holds no definition; remove it")
    for definition in definitions:
        if problem := _problem_of(definition):
            raise DataError(f"{definition.name!r} {problem}")
    return definitions


def _problem_of(definition: SynthDef) -> str | None:
    if len(definition.units) > MOST_UNITS:
        return f"has {len(definition.units)} unit generators; give at most {MOST_UNITS}"
    writers = ("Out", "ReplaceOut", "XOut", "OffsetOut")
    for number, unit in enumerate(definition.units):
        if unit.name == "InFeedback":
            return f"has InFeedback as unit {number}, which {_ONCE_A_BLOCK}; use In or LocalIn"
        if unit.name in writers and unit.rate != Rate.AUDIO:
            return (
                f"has {unit.name}.kr as unit {number}, which {_ONCE_A_BLOCK}; write audio instead"
            )
    if not any(unit.name in writers for unit in definition.units):
        return "writes to no bus; add an Out.ar to bus 0"
    return None


if __name__ == "__main__":
    sys.exit(run_data_check(read_synths))
