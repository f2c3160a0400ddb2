"""What must hold under JACK: bundles on their sample, replies, no leak, and no call that blocks."""

import time
from dataclasses import replace
from random import Random

from scverifier import osc
from scverifier.graph import ABSOLUTE, AT_LEAST, Graph
from scverifier.live_server import RATE_HZ, LiveServer, live
from scverifier.score import TAIL
from scverifier.servers import Failure, Server
from scverifier.synthdef import FROM_CONTROL, Rate, Request, SynthDef, Timing, encode_file
from scverifier.timings import draw_converted

_BLOCK_SIZE = 64
_SOURCES, _SERIAL, _PARALLEL, _WATCHERS = 1, 2, 3, 4  # groups
_NOISE, _ORDINARY, _CONVERTED, _UNTIMED, _BUSY = 20, 21, 22, 23, 24  # audio buses
_MISMATCH, _OFFSETS_SEEN, _REPORT = 0, 1, 2  # control buses
_BUNDLES = 24
_ORDINARY_VISITORS = 2000
_VISITORS = 12_000  # if each kept 350 bytes, or 40 for each command, the memory would run out
_VISITORS_AT_ONCE = 50


def check_real_time(server: Server, rng: Random) -> None:
    """Raises Failure. All is done first with ordinary synths, for the guard to learn from."""
    with live(server) as playing:
        _define(playing, None)
        groups = {_SOURCES: "/g_new", _SERIAL: "/g_new", _PARALLEL: "/p_new", _WATCHERS: "/g_new"}
        playing.send(*((how, group, TAIL, 0) for group, how in groups.items()))
        playing.send(("/s_new", "noise", 10, TAIL, _SOURCES))
        _make_mistakes(playing)
        _play(playing, rng, [Timing(_BLOCK_SIZE, 1)], _ORDINARY_VISITORS)

        _define(playing, Request(FROM_CONTROL, 0, FROM_CONTROL, 1))
        playing.end_learning()
        _play(playing, rng, [draw_converted(rng, _BLOCK_SIZE, 32) for _ in range(4)], _VISITORS)
        blocking = playing.blocking()
        if blocking.allocations or blocking.locks:
            raise Failure(
                "for converted synths, its audio threads called the system's allocator "
                f"{blocking.allocations} times, and locked a mutex {blocking.locks} times"
            )
        playing.send(("/s_new", "malloc", 12, TAIL, _PARALLEL))
        _let_blocks_pass(playing)
        if not playing.blocking().allocations:
            raise Failure("a plug-in called malloc, and the guard of the audio threads saw nothing")


def _define(playing: LiveServer, request: Request | None) -> None:
    for definition in _definitions(request):
        playing.send(("/d_recv", encode_file([definition])))
    _let_blocks_pass(playing)


def _play(playing: LiveServer, rng: Random, timings: list[Timing], visitors: int) -> None:
    _check_bundles(playing, rng, timings)
    _check_replies(playing, rng, timings)
    before = playing.blocking()
    _come_and_go(playing, rng, timings, visitors)
    after = playing.blocking()
    # Unpatched, scsynth locks once in each of JACK's callbacks, and supernova allocates a few times
    # for each bundle. Neither does so for each synth.
    allocations = after.known_allocations - before.known_allocations
    locks = after.known_locks - before.known_locks - (after.callbacks - before.callbacks)
    if max(allocations, locks) >= visitors:
        raise Failure(
            f"for {visitors} synths, its audio threads called the system's allocator "
            f"{allocations} times, and locked a mutex {max(0, locks)} times"
        )
    _check_memory(playing, timings[0])


def _make_mistakes(playing: LiveServer) -> None:
    """A busy machine may cause these later, and the servers print a complaint for each."""
    missing = 999
    new = ("/s_new", "visitor", missing, TAIL, _SERIAL)
    for message in (("/n_run", missing, 0), ("/n_mapa", missing, 2, _NOISE), ("/n_free", missing)):
        playing.send(message, at_s=time.time() - 1)
    playing.send(("/u_cmd", missing, 1, "set", 1.0))
    playing.send(new, new)
    playing.send(("/n_free", missing))
    _let_blocks_pass(playing)


def _check_bundles(playing: LiveServer, rng: Random, timings: list[Timing]) -> None:
    """An ordinary synth and a converted one, from one bundle, must give the same pulse.

    On a busy machine all bundles may come late and have no offset. They are then sent earlier.
    """
    playing.send(("/s_new", "judge", 11, TAIL, _WATCHERS))
    for lead_s in (0.1, 0.5, 2, 8):
        at_s = time.time() + lead_s
        for _ in range(_BUNDLES):
            at_s += rng.uniform(0.002, 0.01)
            converted = _new("converted", -1, _PARALLEL, rng.choice(timings))
            playing.send(("/s_new", "ordinary", -1, TAIL, _SERIAL), converted, at_s=at_s)
        playing.sync(at_s=at_s + 0.01)
        _let_blocks_pass(playing)
        if playing.control_bus(_MISMATCH):
            raise Failure("an ordinary and a converted OffsetOut from one bundle are out of step")
        if playing.control_bus(_OFFSETS_SEEN):
            playing.send(("/n_free", 11))
            return
    raise Failure("no timed bundle started a synth within a block")


def _check_replies(playing: LiveServer, rng: Random, timings: list[Timing]) -> None:
    """One ID is used over and over, by synths that reply, and are set, asked and freed on time."""
    node, values = 200, [float(rng.randrange(1000)) for _ in range(12)]
    playing.send(("/notify", 1))
    _let_blocks_pass(playing)
    playing.heard.clear()
    playing.send(_new("caller", node, _SERIAL, rng.choice(timings)))
    at_s = time.time() + 0.1
    for value in values:
        at_s += rng.choice((0.0001, 0.0005, 0.003))
        again = _new("caller", node, rng.choice((_SERIAL, _PARALLEL)), rng.choice(timings))
        messages = ("/n_set", node, 3, value), ("/s_get", node, 3), ("/n_free", node), again
        playing.send(*messages, at_s=at_s)
    playing.send(("/n_free", node), at_s=at_s + 0.003)
    playing.sync(at_s=at_s + 0.01)
    _let_blocks_pass(playing)
    playing.send(("/notify", 0))
    _let_blocks_pass(playing)

    answers = [it[2] for it in playing.replies("/n_set", "iif")]
    if answers != values:
        raise Failure(f"/s_get answered {answers} straight after /n_set had set {values}")
    ended = [it[0] for it in playing.replies("/n_end", "iiiii")]
    if ended != [node] * (len(values) + 1):
        raise Failure(f"{len(values) + 1} synths of the ID {node} were freed; /n_end named {ended}")
    for address in ("/tr", "/called"):
        if (callers := {it[0] for it in playing.replies(address, "iif")}) != {node}:
            raise Failure(f"synths of the ID {node} sent {address}, which named {sorted(callers)}")


def _come_and_go(playing: LiveServer, rng: Random, timings: list[Timing], visitors: int) -> None:
    """Visitors end by themselves, by a timed command, or with their group while commands wait."""
    for first in range(1000, 1000 + visitors, _VISITORS_AT_ONCE):
        nodes, group = range(first, first + _VISITORS_AT_ONCE), rng.choice((_SERIAL, _PARALLEL))
        at_s = time.time() + 0.003
        playing.send(*(_new("visitor", it, group, rng.choice(timings)) for it in nodes), at_s=at_s)
        changes: list[osc.Message] = [
            ("/n_set", group, *(3, 0.5) * 9),
            ("/n_mapa", first, 2, _NOISE),
            ("/u_cmd", first + 1, 1, "set", 1.0),
            ("/n_run", first + 2, 0, first + 2, 1),
        ]

        endings: list[osc.Message] = [
            ("/n_set", group, 4, 1.0),
            ("/n_free", *nodes),
            ("/g_freeAll", group),
        ]
        playing.send(*changes, rng.choice(endings), at_s=at_s + rng.choice((0.0003, 0.002)))
        playing.sync(at_s=at_s + 0.004)


def _check_memory(playing: LiveServer, timing: Timing) -> None:
    playing.send(_new("reporter", 102, _SERIAL, timing))
    _let_blocks_pass(playing)
    expected = [timing.block_size, timing.factor * RATE_HZ, 1]
    if (report := [playing.control_bus(_REPORT + k) for k in range(3)]) != expected:
        raise Failure(
            "after many synths had come and gone, a new one reported its block size, its rate "
            f"and the output of a delay line of 256 kB as {report}, not {expected}"
        )
    playing.send(("/n_free", 102))
    _let_blocks_pass(playing)


def _let_blocks_pass(playing: LiveServer) -> None:
    for _ in range(8):
        playing.sync()


def _new(name: str, node: int, group: int, timing: Timing) -> osc.Message:
    return "/s_new", name, node, TAIL, group, 0, timing.block_size, 1, timing.factor


def _definitions(request: Request | None) -> list[SynthDef]:
    plain = {name: Graph() for name in ("noise", "judge", "ordinary", "malloc")}
    timed = {name: Graph() for name in ("converted", "caller", "visitor", "reporter")}
    for graph in timed.values():
        graph.controls([0, 0], rate=Rate.SCALAR)

    plain["noise"].out(_NOISE, plain["noise"].ar("WhiteNoise"))
    plain["malloc"].ir("ProbeMalloc")
    _pulse(plain["ordinary"], {_ORDINARY: "OffsetOut", _UNTIMED: "Out"})
    _pulse(timed["converted"], {_CONVERTED: "OffsetOut"})
    graph = plain["judge"]
    gaps = [graph.ar("In", _ORDINARY) - graph.ar("In", it) for it in (_CONVERTED, _UNTIMED)]
    peaks = [graph.kr("A2K", graph.ar("Peak", it.unary(ABSOLUTE), 0)) for it in gaps]
    graph.out(_MISMATCH, *peaks, rate=Rate.CONTROL)

    graph = timed["caller"]
    trigger, _ = graph.controls([1, 0])
    graph.out(trigger, 0, 0, name="SendTrig", rate=Rate.CONTROL)
    graph.out(trigger, 0, len("/called"), *b"/called", 0, name="SendReply", rate=Rate.CONTROL)

    graph = timed["visitor"]
    graph.kr("ProbeTiming")
    (audio_control,) = graph.controls([1], "AudioControl", Rate.AUDIO)
    (lagged,) = graph.controls([1], "LagControl", lags_s=[0.1])
    for reader in ("In", "InFeedback"):
        heard = graph.add(reader, Rate.AUDIO, [_NOISE], 2)
        graph.out(_BUSY, *heard, audio_control, graph.ar("LocalIn", 0), name="OffsetOut")
    graph.out(_BUSY, lagged, audio_control, name="XOut")
    graph.kr("FreeSelf", graph.kr("Delay1", *graph.controls([0])))

    graph = timed["reporter"]
    longest_s = graph.ir("SampleDur") * 60_000
    delayed = graph.kr("A2K", graph.ar("DelayN", graph.held(1), longest_s, 0.0001))
    graph.out(_REPORT, graph.ir("BlockSize"), graph.ir("SampleRate"), delayed, rate=Rate.CONTROL)

    return [
        *(graph.definition(name) for name, graph in plain.items()),
        *(replace(graph.definition(name), request=request) for name, graph in timed.items()),
    ]


def _pulse(graph: Graph, writers: dict[int, str]) -> None:
    """It lasts 40 of the server's samples."""
    own_samples = graph.ir("SampleRate") * (39.5 / RATE_HZ)
    pulse = graph.ar("Phasor", 0, 1, 0, 1 << 24, 0).binary(AT_LEAST, own_samples) * -1 + 1
    for bus, name in writers.items():
        graph.out(bus, pulse, name=name)
    graph.kr("Line", 0, 1, 0.005, 2)
