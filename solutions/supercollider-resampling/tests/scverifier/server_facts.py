"""Cases for what a converted synth has from the server: counts, offsets, pauses, nodes, traces."""

from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np

from scverifier import osc
from scverifier.cases import Case
from scverifier.graph import Graph, Signal
from scverifier.inside.own_server import Part, Piece, noise, rendered
from scverifier.score import FIRST_BLOCK, FIRST_SYNTH, SETUP_BLOCK, TAIL, Command, Samples
from scverifier.servers import Server
from scverifier.synthdef import Timing
from scverifier.timings import draw_converted

_BLOCK_SIZE = 64
_BLOCKS = 12
_RATE_HZ = 48000


def fact_cases(rng: Random) -> Iterator[Case]:
    yield _counts_and_offsets(rng)
    yield _traces(rng)
    yield _paused_starts(rng)
    yield _missed_turns(rng)
    yield _old_ids(rng)
    yield _other_nodes(rng)


def _piece(parts: list[Part]) -> Piece:
    return Piece(_BLOCK_SIZE, _RATE_HZ, _BLOCKS, parts, noise(0, 16), input_bus=200)


def _counts_and_offsets(rng: Random) -> Case:
    """Truth is what ordinary synths give, from the start on, with offsets times the factor."""
    parts = []
    for number in range(8):
        graph, name, node = Graph(), f"facts{number}", FIRST_SYNTH + number
        facts = graph.kr("NumRunningSynths"), graph.ir("SubsampleOffset")
        graph.out(2 * number, *map(graph.held, facts))
        start = rng.randrange(FIRST_BLOCK, _BLOCKS - 2)
        end = start + rng.randint(2, 6)
        commands = [
            Command(start, ("/s_new", name, node, TAIL, 0), rng.randrange(_BLOCK_SIZE)),
            Command(end, ("/n_free", node)),
        ]
        if number % 2:  # paused, it is freed at once
            commands[1:] = [
                Command(end - 1, ("/n_run", node, 0)),
                Command(end, ("/n_free", node), rng.randrange(1, _BLOCK_SIZE)),
            ]
        channels, timing = range(2 * number, 2 * number + 2), draw_converted(rng, _BLOCK_SIZE, 256)
        label = "NumRunningSynths and SubsampleOffset"
        parts.append(Part(graph.definition(name), timing, tuple(commands), channels, label))
    piece = _piece(parts)

    def truth(unpatched: Server) -> Samples:
        scales = np.array([it for part in parts for it in (1, part.timing.factor)], np.float32)
        expected = unpatched.render(piece.score(version=2)).samples * scales
        for part in parts:
            start = part.commands[0]
            expected[
                : start.block * _BLOCK_SIZE + part.timing.start_of(start.offset), part.channels
            ] = 0
        return expected

    return Case("counts-and-offsets", piece.score(), truth, piece.labels())


def _paused_starts(rng: Random) -> Case:
    """Counters that are paused in the bundle that starts them, as Synth.newPaused does."""
    parts = []
    for number in range(6):
        graph, name, node = Graph(), f"paused{number}", FIRST_SYNTH + number
        graph.out(number, graph.ar("Phasor", 0, 1, 1, 1e6, 0))
        offset, timing = rng.randrange(_BLOCK_SIZE // 2), Timing(4, rng.choice((1, 2, 8)))
        commands = (
            Command(FIRST_BLOCK, ("/s_new", name, node, TAIL, 0), offset),
            Command(FIRST_BLOCK, ("/n_run", node, 0), offset),
            Command(FIRST_BLOCK + number % 3, ("/n_run", node, 1), offset + rng.randint(4, 31)),
        )
        channels = range(number, number + 1)
        parts.append(Part(graph.definition(name), timing, commands, channels, "a counter"))
    return _piece(parts).case("paused-starts")


def _missed_turns(rng: Random) -> Case:
    """A counter is paused or freed, its group is paused in that block, and commands follow."""
    parts = []
    for number in range(8):
        graph, name, node, group = Graph(), f"missed{number}", FIRST_SYNTH + number, 1 + number
        graph.out(number, graph.ar("Phasor", 0, 1, 1, 1e6, 0) + graph.controls([0])[0])
        new, offset = ("/s_new", name, node, TAIL, group), rng.randrange(16, _BLOCK_SIZE - 1)
        missed, later = FIRST_BLOCK + 2, FIRST_BLOCK + rng.randint(3, 4)
        fate = "freed" if number % 2 else "paused"
        stops: osc.Message = ("/n_free", node) if fate == "freed" else ("/n_run", node, 0)
        sequels: list[list[osc.Message]] = [
            [("/n_run", node, 1)],
            [("/g_freeAll", group), new],
            [],
            [new],
        ]
        sequel = [("/n_set", group, 0, 0.5)] * (number < 4) + sequels[number % 4]
        commands = (
            Command(FIRST_BLOCK, ("/g_new", group, TAIL, 0)),
            Command(FIRST_BLOCK, new),
            Command(missed, stops, offset),
            Command(missed, ("/n_run", group, 0), offset + 1),
            *(Command(later, it) for it in (("/n_run", group, 1), *sequel)),
        )
        timing, channels = Timing(4, rng.choice((1, 2))), range(number, number + 1)
        parts.append(Part(graph.definition(name), timing, commands, channels, fate))
    return _piece(parts).case("missed-turns")


def _old_ids(rng: Random) -> Case:
    """A synth stops itself by its ID, which a later bundle of that block gives to a new synth."""
    parts = []
    for number, stopper in enumerate(("Free", "Pause", "FreeSelf", "PauseSelf")):
        graph, name, node = Graph(), f"old{number}", FIRST_SYNTH + number
        timing = Timing(rng.choice((2, 4)), 1)
        life = _BLOCK_SIZE // timing.block_size + rng.randint(1, 5)
        stop = graph.steps([0] * life + [1])
        own = {"Free": (stop, node), "Pause": (stop * -1 + 1, node)}
        graph.kr(stopper, *own.get(stopper, (stop,)))
        graph.out(number, graph.ar("Phasor", 0, 1, 1, 1e6, 0))
        new, offset = ("/s_new", name, node, TAIL, 0), rng.randrange(40, _BLOCK_SIZE)
        commands = (
            Command(FIRST_BLOCK, new),
            *(Command(FIRST_BLOCK + 1, it, offset) for it in (("/n_free", node), new)),
        )
        channels = range(number, number + 1)
        parts.append(Part(graph.definition(name), timing, commands, channels, stopper))
    return _piece(parts).case("old-ids")


def _other_nodes(rng: Random) -> Case:
    """A synth frees, pauses or resumes its neighbours. Truth is what ordinary synths give."""
    parts = []
    for number, way in enumerate(("Free", "Free", "Pause", "Pause", *range(3, 16))):
        group, first = 1 + number, FIRST_SYNTH + 3 * number
        graphs = [Graph() for _ in range(3)]
        _act_on_neighbour(rng, graphs[1], way, neighbour=first + 2 * (number % 2))
        for place, graph in enumerate(graphs):
            bus, name = 3 * number + place, f"trio{number}x{place}"
            # A done action also ends its own synth, and a converted one sooner.
            graph.out(bus, graph.held(int(place != 1 or isinstance(way, str))))
            commands = [Command(SETUP_BLOCK, ("/g_new", group, TAIL, 0))] * (place == 0)
            commands.append(Command(FIRST_BLOCK, ("/s_new", name, first + place, TAIL, group)))
            block_size = rng.choice((1, 4) if place == 1 else (4, _BLOCK_SIZE))
            timing, label = Timing(block_size, 1), f"synth {place} of three; synth 1 uses {way}"
            channels = range(bus, bus + 1)
            parts.append(Part(graph.definition(name), timing, tuple(commands), channels, label))
    piece = _piece(parts)
    truth = partial(rendered, piece.score(version=2))
    return Case("other-nodes", piece.score(), truth, piece.labels())


def _act_on_neighbour(rng: Random, graph: Graph, way: str | int, neighbour: int) -> None:
    """`way` is a unit generator, or a done action."""

    def done_in(block: int, action: int = 0) -> Signal:
        # Past the middle, since an ordinary Line rounds its duration to whole blocks.
        duration_s = (block + rng.uniform(0.6, 0.9)) * _BLOCK_SIZE / _RATE_HZ
        return graph.kr("Done", graph.kr("Line", 0, 1, duration_s, action))

    block = rng.randint(1, 4)
    if isinstance(way, int):
        done_in(block, way)
    elif way == "Free":
        graph.kr("Free", done_in(block), neighbour)
    else:
        graph.kr("Pause", done_in(block + 3) - done_in(block) + 1, neighbour)


def _traces(rng: Random) -> Case:
    """A trace shows the first sub-block, once, and changes no sample."""
    parts, printed = [], []
    for number in range(3):
        timing = Timing(rng.choice((1, 4, 16)), rng.choice((1, 2)))
        graph, name, node = Graph(), f"traced{number}", FIRST_SYNTH + number
        base, block = 10_000 * (number + 1), rng.randrange(FIRST_BLOCK + 1, _BLOCKS - 2)
        count = graph.kr("Phasor", 0, 1, base, 1e6, 0)
        graph.out(number, graph.held(count))
        start = Command(FIRST_BLOCK, ("/s_new", name, node, TAIL, 0))
        commands = (start, Command(block, ("/n_trace", node), rng.randrange(_BLOCK_SIZE)))
        parts.append(
            Part(graph.definition(name), timing, commands, range(number, number + 1), name)
        )
        first = base + (block - FIRST_BLOCK) * timing.sub_blocks(_BLOCK_SIZE)
        printed += [f"TRACE {node} ", f"in  0 0 0 {first}\n"]
    piece = _piece(parts)
    return Case("traces", piece.score(), piece.truth, piece.labels(), printed)
