"""Cases for a plug-in that was compiled against the unpatched headers: native/probe.cpp."""

from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np

from scverifier.cases import Case
from scverifier.graph import Graph
from scverifier.inside.own_server import Part, Piece, noise
from scverifier.score import (
    FIRST_BLOCK,
    FIRST_SYNTH,
    SETUP_BLOCK,
    TAIL,
    Command,
    Samples,
    Score,
    define,
)
from scverifier.servers import Server
from scverifier.synthdef import Rate, Timing
from scverifier.timings import RATES_HZ, draw_converted

_FACTS = 11
_BLOCK_SIZE = 64
_BLOCKS = 12


def plugin_cases(rng: Random) -> Iterator[Case]:
    for number in range(2):
        parts = [_timing_part(rng, k, draw_converted(rng, _BLOCK_SIZE, 256)) for k in range(3)]
        piece = Piece(
            _BLOCK_SIZE, rng.choice(RATES_HZ), _BLOCKS, parts, noise(0, 16), input_bus=200
        )
        yield piece.case(f"rates-{number}")
        yield _kept_world(rng, f"kept-world-{number}")
    yield _completion(rng)


def _timing_part(rng: Random, number: int, timing: Timing) -> Part:
    graph, node, name = Graph(), FIRST_SYNTH + number, f"probe{number}"
    channels = range(number * 2 * _FACTS, (number + 1) * 2 * _FACTS)
    audio = graph.add("ProbeTiming", Rate.AUDIO, outputs=_FACTS)
    control = graph.add("ProbeTiming", Rate.CONTROL, outputs=_FACTS)
    sums = [graph.held(graph.kr("Integrator", it, 0.5)) for it in control]
    graph.out(channels.start, *audio, *sums)
    commands = (
        Command(FIRST_BLOCK, ("/s_new", name, node, TAIL, 0)),
        Command(FIRST_BLOCK, ("/u_cmd", node, 0, "set", 2.0)),
        *(
            Command(block, ("/u_cmd", node, unit, "set", rng.random()), rng.randrange(_BLOCK_SIZE))
            for unit in (0, 1)
            for block in (FIRST_BLOCK, *rng.choices(range(FIRST_BLOCK, _BLOCKS), k=12))
        ),
    )
    return Part(graph.definition(name), timing, commands, channels, "a fact in ProbeTiming_next")


def _kept_world(rng: Random, name: str) -> Case:
    """A synth ends, its memory is overwritten, and then its World is used."""
    keeper, scribbler, user = Graph(), Graph(), Graph()
    keeper.kr("ProbeKeep")
    scribbler.ir("ProbeScribble", 255)
    buffer, frames = rng.randrange(100), rng.randint(100, 999)
    user.out(0, user.held(user.ir("ProbeUseKept", buffer)))
    keepers = range(FIRST_SYNTH, FIRST_SYNTH + rng.choice((1, 100)))
    commands = (
        define(keeper.definition("keeper").at(draw_converted(rng, _BLOCK_SIZE, 16))),
        define(scribbler.definition("scribbler"), user.definition("user"), version=3),
        Command(SETUP_BLOCK, ("/b_alloc", buffer, frames, 1)),
        *(Command(2, ("/s_new", "keeper", node, TAIL, 0)) for node in keepers),
        Command(4, ("/n_free", *keepers)),
        Command(6, ("/s_new", "scribbler", 2000, TAIL, 0)),
        Command(8, ("/s_new", "user", 2001, TAIL, 0)),
    )
    score = Score(_BLOCK_SIZE, 48000, _BLOCKS, 1, commands)
    truth = partial(_steady, score, frames, range(8, _BLOCKS))
    return Case(name, score, truth, ["a buffer's size, read through the World of an ended synth"])


def _completion(rng: Random) -> Case:
    """The completion message of a unit's command acts on the server as any other does."""
    commander, watcher = Graph(), Graph()
    commander.ir("ProbeCommand")
    watcher.out(0, watcher.held(watcher.kr("InTrig", 9)))
    block = rng.randrange(FIRST_BLOCK + 1, _BLOCKS)
    commands = (
        define(commander.definition("commander").at(draw_converted(rng, _BLOCK_SIZE, 16))),
        define(watcher.definition("watcher")),
        Command(block, ("/s_new", "commander", 1000, TAIL, 0)),
        Command(block, ("/s_new", "watcher", 1001, TAIL, 0), offset=1),
    )
    score = Score(_BLOCK_SIZE, 48000, _BLOCKS, 1, commands)
    truth = partial(_steady, score, 1, range(block, block + 1))
    return Case("completion", score, truth, ["a trigger from a unit's asynchronous command"])


def _steady(score: Score, value: float, blocks: range, _: Server) -> Samples:
    expected = np.zeros((score.frames, 1), np.float32)
    expected[blocks.start * score.block_size : blocks.stop * score.block_size] = value
    return expected
