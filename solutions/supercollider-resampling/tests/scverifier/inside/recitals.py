"""Pieces of given synths: a user's own, and the one that the plot shows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np

from scverifier.cases import Case
from scverifier.fuzz import FACTORS, RATE_HZ, fuzz
from scverifier.inside.own_server import Part, Piece, noise
from scverifier.score import (
    FIRST_BLOCK,
    FIRST_SYNTH,
    SETUP_BLOCK,
    TAIL,
    Command,
    Samples,
    encode_sound,
)
from scverifier.servers import Failure, Server
from scverifier.synthdef import CONSTANT, Rate, SynthDef, Timing, Unit
from scverifier.timings import draw_converted

BLOCK_SIZE = 64
_CHANNELS = 8
_BLOCKS = 375  # half a second


def fuzz_case() -> Case:
    parts = []
    for bus, factor in enumerate(FACTORS):
        name = f"fuzz{factor}"
        start = Command(FIRST_BLOCK, ("/s_new", name, FIRST_SYNTH + bus, TAIL, 0))
        parts.append(
            Part(fuzz(name, bus), Timing(BLOCK_SIZE, factor), (start,), range(bus, bus + 1), name)
        )
    return Piece(BLOCK_SIZE, RATE_HZ, _BLOCKS, parts, noise(0, 16), input_bus=200).case("fuzz")


def user_cases(rng: Random, definitions: list[SynthDef]) -> Iterator[Case]:
    """Each plays with its defaults: as it asks to, if it does, and at two drawn timings."""
    sound = {"sound.au": encode_sound(noise(rng.getrandbits(32), 1 << 16, 1), RATE_HZ)}
    setup = (Command(SETUP_BLOCK, ("/b_allocRead", 0, "sound.au")),)
    for number, definition in enumerate(definitions):
        timings = [draw_converted(rng, BLOCK_SIZE, 128) for _ in range(2)]
        if definition.request:
            timings.insert(0, definition.request.resolve(definition.controls, BLOCK_SIZE))
        for timing in dict.fromkeys(timings):
            start = Command(FIRST_BLOCK, ("/s_new", "yours", FIRST_SYNTH, TAIL, 0))
            part = Part(_seeded(definition), timing, (start,), range(_CHANNELS), definition.name)
            blocks = max(8, _BLOCKS * 16 // max(16, timing.factor))
            inputs = noise(rng.getrandbits(32), blocks * BLOCK_SIZE)
            piece = Piece(BLOCK_SIZE, RATE_HZ, blocks, [part], inputs, _CHANNELS, setup, sound)
            case = piece.case(f"yours-{number}-n{timing.block_size}-f{timing.factor}")
            yield replace(case, truth=partial(_trusted_truth, piece, definition.name))


def _trusted_truth(piece: Piece, name: str, unpatched: Server) -> Samples:
    truth = piece.truth(unpatched)
    if not truth.any():
        raise Failure(
            f"leaves {name!r} silent on buses 0 to {_CHANNELS - 1}, or lacks one of its units"
        )
    if not np.array_equal(truth, piece.truth(unpatched), equal_nan=True):
        raise Failure(f"renders {name!r} differently each time; clear its LocalBufs")
    return truth


def _seeded(definition: SynthDef) -> SynthDef:
    """With RandID and RandSeed in front, since each server seeds itself from the clock."""
    one = (CONSTANT, len(definition.constants))
    seeding = [
        Unit("RandID", Rate.SCALAR, (one,), (Rate.SCALAR,)),
        Unit("RandSeed", Rate.SCALAR, (one, one), (Rate.SCALAR,)),
    ]

    def moved(unit: Unit) -> Unit:
        inputs = [(it if it == CONSTANT else it + len(seeding), k) for it, k in unit.inputs]
        return replace(unit, inputs=tuple(inputs))

    units = (*seeding, *map(moved, definition.units))
    return replace(
        definition, name="yours", constants=(*definition.constants, 1), units=units, variants=()
    )
