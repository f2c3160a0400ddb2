"""Reads the definitions that a user gave as DATA=. Needs only the standard library."""

import sys
from pathlib import Path

from scverifier.synthdef import CONSTANT, FormatError, Rate, SynthDef, Unit, decode_file
from solvable.kit.data import DataError, data_files, data_label, run_data_check

MOST_DEFINITIONS = 20
MOST_BYTES = 100_000
MOST_UNITS = 1000
_WRITERS = ("Out", "ReplaceOut", "XOut", "OffsetOut")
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
    writers: list[Unit] = []
    for number, unit in enumerate(definition.units):
        if unit.name == "LagIn":
            return f"has LagIn as unit {number}, which is faulty in the unpatched server; use In"
        is_reader = unit.name == "In" and unit.rate == Rate.AUDIO
        if is_reader and any(_may_hear(definition, unit, it) for it in writers):
            return (
                f"has In.ar as unit {number}, which may read what an earlier unit writes; "
                "connect the two without a bus"
            )
        if unit.name == "InFeedback":
            return f"has InFeedback as unit {number}, which {_ONCE_A_BLOCK}; use In or LocalIn"
        if unit.name in _WRITERS and unit.rate != Rate.AUDIO:
            return (
                f"has {unit.name}.kr as unit {number}, which {_ONCE_A_BLOCK}; write audio instead"
            )
        writers += [unit] * (unit.name in _WRITERS)
    return None if writers else "writes to no bus; add an Out.ar to bus 0"


def _may_hear(definition: SynthDef, reader: Unit, writer: Unit) -> bool:
    read, written = (_fixed_bus(definition, it) for it in (reader, writer))
    if read is None or written is None:
        return True
    channels = len(writer.inputs) - (2 if writer.name == "XOut" else 1)
    return written - len(reader.output_rates) < read < written + channels


def _fixed_bus(definition: SynthDef, unit: Unit) -> float | None:
    """Its first input, if that is a constant or a control."""
    if not unit.inputs:
        return None
    source, index = unit.inputs[0]
    if source == CONSTANT:
        return definition.constants[index]
    control = definition.units[source].special_index + index
    is_control = definition.units[source].name == "Control"
    return (
        definition.controls[control]
        if is_control and 0 <= control < len(definition.controls)
        else None
    )


if __name__ == "__main__":
    sys.exit(run_data_check(read_synths))
