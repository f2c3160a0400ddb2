"""What synths cost, in instructions counted by Cachegrind.

A workload's cost is that of its score less that of the same score without synths.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from random import Random

from scverifier.cases import difference
from scverifier.graph import TANH, Graph
from scverifier.inside.own_server import Part, Piece, noise
from scverifier.score import FIRST_BLOCK, TAIL, Command, Samples, Score
from scverifier.servers import Failure, Server
from scverifier.synthdef import Rate, Timing

BLOCK_SIZE = 64
ORDINARY = Timing(BLOCK_SIZE, 1)
# How many of each synth play: about 150 million instructions, against which start-up varies little.
COPIES = {ORDINARY: 100, Timing(1, 1): 8, Timing(16, 1): 60, Timing(8, 4): 10, Timing(1, 4): 2}
_COUNTER = (
    "valgrind",
    "--tool=cachegrind",
    "--cache-sim=no",
    "--cachegrind-out-file=/dev/null",
    "--trace-children=yes",
)
_INPUT_BUS = 200
_BLOCKS = 200


def _string(graph: Graph, bus: int) -> None:
    pitch_s, damping, gain = graph.controls([0.003, 0.4, 0.95])
    excited = graph.ar("In", _INPUT_BUS) + graph.ar("LocalIn", 0)
    ringing = graph.ar("OnePole", graph.ar("DelayL", excited, 0.01, pitch_s), damping)
    graph.out(ringing * gain, name="LocalOut")
    graph.out(bus, ringing)


def _voice(graph: Graph, bus: int) -> None:
    pitch_hz, depth = graph.controls([220, 0.7])
    (loudness,) = graph.controls([0.3], "LagControl", lags_s=[0.05])
    modulator = graph.ar("SinOsc", pitch_hz, 0) * depth
    tone = graph.ar("SinOsc", pitch_hz, modulator) * loudness
    graph.out(bus, *graph.add("Pan2", Rate.AUDIO, [tone, graph.kr("In", 3), 1], 2))


def _effect(graph: Graph, bus: int) -> None:
    drive, cutoff_hz = graph.controls([3, 5000])
    channels = graph.add("In", Rate.AUDIO, [_INPUT_BUS], 2)
    shaped = [graph.ar("LPF", (it * drive).unary(TANH), cutoff_hz) for it in channels]
    graph.out(bus, *shaped, name="ReplaceOut")


_SYNTHS: tuple[Callable[[Graph, int], None], ...] = (_string, _voice, _effect)


def workload(rng: Random, timing: Timing) -> Piece:
    parts = []
    for number, build in enumerate(_SYNTHS):
        graph, name = Graph(), build.__name__.strip("_")
        build(graph, 2 * number)
        definition = graph.definition(name)
        values = [definition.controls[0] * rng.uniform(0.5, 1.5) for _ in range(COPIES[timing])]
        commands = tuple(
            Command(FIRST_BLOCK, ("/s_new", name, node, TAIL, 0, 0, value))
            for node, value in enumerate(values, 1000 * (number + 1))
        )
        parts.append(Part(definition, timing, commands, range(2 * number, 2 * number + 2), name))
    inputs = noise(rng.getrandbits(32), _BLOCKS * BLOCK_SIZE)
    return Piece(BLOCK_SIZE, 48000, _BLOCKS, parts, inputs, _INPUT_BUS)


def _silenced(piece: Piece) -> Piece:
    return replace(piece, parts=[replace(it, commands=()) for it in piece.parts])


@dataclass(frozen=True)
class Count:
    instructions: int
    samples: Samples


def _count_each(pool: Executor, server: Server, scores: Sequence[Score]) -> list[Count]:
    def count(score: Score) -> Count:
        rendering = server.render(score, under=_COUNTER)
        counts = re.findall(r"^==\d+== I +refs: +([\d,]{1,30})$", rendering.stderr, re.MULTILINE)
        if not counts:
            raise Failure("gave Cachegrind nothing to count")
        return Count(sum(int(it.replace(",", "")) for it in counts), rendering.samples)

    return list(pool.map(count, scores))


@dataclass(frozen=True)
class Cost:
    """Of one workload. `unpatched` is on a server that runs at its timing."""

    instructions: int
    unpatched: int

    @property
    def ratio(self) -> float:
        return self.instructions / self.unpatched


@dataclass(frozen=True)
class Baseline:
    """What the unpatched server makes of each workload, with its synths and without them."""

    pieces: Mapping[Timing, Piece]
    busy: Mapping[Timing, Count]
    idle: Mapping[Timing, Count]

    @classmethod
    def measure(cls, pool: Executor, unpatched: Server, rng: Random) -> "Baseline":
        pieces = {timing: workload(rng, timing) for timing in COPIES}
        scores = [it.own_score(timing) for timing, it in pieces.items()]
        scores += [_silenced(it).own_score(timing) for timing, it in pieces.items()]
        counts = iter(_count_each(pool, unpatched, scores))
        busy, idle = ({timing: next(counts) for timing in pieces} for _ in range(2))
        return cls(pieces, busy, idle)

    def costs_of(self, pool: Executor, server: Server) -> dict[Timing, Cost]:
        """Raises Failure, also if a workload sounds wrong."""
        scores = [it.score(2 if timing == ORDINARY else 3) for timing, it in self.pieces.items()]
        idle_score = _silenced(self.pieces[ORDINARY]).score(2)
        idle, *busy = _count_each(pool, server, [idle_score, *scores])
        # The lesser, so that it does not pay to make an idle server slow.
        idle_instructions = min(idle.instructions, self.idle[ORDINARY].instructions)
        costs = {}
        for (timing, piece), count in zip(self.pieces.items(), busy, strict=True):
            expected = self.busy[timing].samples[:: timing.factor]
            if problem := difference(piece.case("workload"), expected, count.samples):
                raise Failure(problem)
            unpatched = self.busy[timing].instructions - self.idle[timing].instructions
            costs[timing] = Cost(max(1, count.instructions - idle_instructions), unpatched)
        return costs
