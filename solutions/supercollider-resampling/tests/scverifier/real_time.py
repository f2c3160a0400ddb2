"""What must hold under JACK: no blocking in the audio threads, no leak, and bundles on their sample."""

import time
from dataclasses import replace
from random import Random

from scverifier import osc
from scverifier.graph import ABSOLUTE, Graph, Signal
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
_VISITORS = 12_000  # if each kept 350 bytes, the server's memory would run out
_VISITORS_AT_ONCE = 50


def check_real_time(server: Server, rng: Random) -> None:
    """Raises Failure."""
    with live(server) as playing:
        _define(playing, None)
        groups = {_SOURCES: "/g_new", _SERIAL: "/g_new", _PARALLEL: "/p_new", _WATCHERS: "/g_new"}
        playing.send(*((how, group, TAIL, 0) for group, how in groups.items()))
        playing.send(("/s_new", "noise", 10, TAIL, _SOURCES))
        _play(playing, rng, [Timing(_BLOCK_SIZE, 1)], _ORDINARY_VISITORS)
        # The unpatched supernova makes up to 3 for each bundle, and neither server one for each synth.
        if (allocations := playing.blocking().known_allocations) >= _ORDINARY_VISITORS:
            raise Failure(
                f"{_ORDINARY_VISITORS} ordinary synths cost {allocations} calls of the system's allocator"
            )

        _define(playing, Request(FROM_CONTROL, 0, FROM_CONTROL, 1))
        playing.end_learning()
        _play(playing, rng, [draw_converted(rng, _BLOCK_SIZE, 32) for _ in range(4)], _VISITORS)
        blocking = playing.blocking()
        if blocking.allocations or blocking.locks:
            raise Failure(
                f"for converted synths, its audio threads called the system's allocator {blocking.allocations} "
                f"times, and locked a mutex {blocking.locks} times"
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
    playing.send(("/s_new", "judge", 11, TAIL, _WATCHERS))
    _check_bundles(playing, rng, timings)
    _check_memory(playing, rng, timings, visitors)
    playing.send(("/n_free", 11, 102))
    _let_blocks_pass(playing)


def _check_bundles(playing: LiveServer, rng: Random, timings: list[Timing]) -> None:
    """An ordinary synth and a converted one, from one bundle, must pass on the same samples.

    On a busy machine all bundles may come late and have no offset. They are then sent earlier.
    """
    for lead_s in (0.1, 0.5, 2, 8):
        at_s = time.time() + lead_s
        for _ in range(_BUNDLES):
            at_s += rng.uniform(0.002, 0.01)
            playing.send(
                ("/s_new", "ordinary", 100, TAIL, _SERIAL),
                ("/s_new", "converted", 101, TAIL, _PARALLEL, *_arguments(rng.choice(timings))),
                at_s=at_s,
            )
            at_s += rng.uniform(0.002, 0.01)
            playing.send(("/n_free", 100, 101), at_s=at_s)
        playing.sync(at_s=at_s + 0.01)
        _let_blocks_pass(playing)
        if mismatch := playing.control_bus(_MISMATCH):
            raise Failure(
                f"an ordinary and a converted OffsetOut from one bundle differ by {mismatch:.3g}"
            )
        if playing.control_bus(_OFFSETS_SEEN):
            return
    raise Failure("no timed bundle started a synth within a block")


def _check_memory(playing: LiveServer, rng: Random, timings: list[Timing], visitors: int) -> None:
    for first in range(1000, 1000 + visitors, _VISITORS_AT_ONCE):
        group, nodes = rng.choice((_SERIAL, _PARALLEL)), range(first, first + _VISITORS_AT_ONCE)
        playing.send(
            *(
                ("/s_new", "visitor", it, TAIL, group, *_arguments(rng.choice(timings)))
                for it in nodes
            ),
            at_s=time.time() + 0.003,
        )
        playing.sync(at_s=time.time() + 0.006)
    timing = timings[0]
    playing.send(("/s_new", "reporter", 102, TAIL, _SERIAL, *_arguments(timing)))
    _let_blocks_pass(playing)
    expected = [timing.block_size, timing.factor * RATE_HZ, 1]
    if (report := [playing.control_bus(_REPORT + k) for k in range(3)]) != expected:
        raise Failure(
            f"after {visitors} synths had come and gone, a new one reported its block size, its rate "
            f"and the output of a delay line of 256 kB as {report}, not {expected}"
        )


def _let_blocks_pass(playing: LiveServer) -> None:
    for _ in range(8):
        playing.sync()


def _arguments(timing: Timing) -> osc.Message:
    return 0, timing.block_size, 1, timing.factor


def _definitions(request: Request | None) -> list[SynthDef]:
    plain = {name: Graph() for name in ("noise", "judge", "ordinary", "malloc")}
    timed = {name: Graph() for name in ("converted", "visitor", "reporter")}
    for graph in timed.values():
        graph.controls([0, 0], rate=Rate.SCALAR)

    plain["noise"].out(_NOISE, plain["noise"].ar("WhiteNoise"))
    plain["malloc"].ir("ProbeMalloc")
    graph = plain["ordinary"]
    graph.out(_ORDINARY, graph.ar("In", _NOISE), name="OffsetOut")
    graph.out(_UNTIMED, graph.ar("In", _NOISE))
    timed["converted"].out(_CONVERTED, timed["converted"].ar("In", _NOISE), name="OffsetOut")
    graph = plain["judge"]
    peaks = [_peak(graph.ar("In", _ORDINARY) - graph.ar("In", it)) for it in (_CONVERTED, _UNTIMED)]
    graph.out(_MISMATCH, *peaks, rate=Rate.CONTROL)

    graph = timed["visitor"]
    (audio_control,) = graph.controls([1], "AudioControl", Rate.AUDIO)
    (lagged,) = graph.controls([1], "LagControl", lags_s=[0.1])
    for reader in ("In", "InFeedback"):
        heard = graph.add(reader, Rate.AUDIO, [_NOISE], 2)
        graph.out(_BUSY, *heard, audio_control, graph.ar("LocalIn", 0), name="OffsetOut")
    graph.out(_BUSY, lagged, audio_control, name="XOut")
    graph.kr("FreeSelf", graph.steps([0, 1]))

    graph = timed["reporter"]
    longest_s = graph.ir("SampleDur") * 60_000
    delayed = graph.kr("A2K", graph.ar("DelayN", graph.held(1), longest_s, 0.0001))
    graph.out(_REPORT, graph.ir("BlockSize"), graph.ir("SampleRate"), delayed, rate=Rate.CONTROL)

    return [
        *(graph.definition(name) for name, graph in plain.items()),
        *(replace(graph.definition(name), request=request) for name, graph in timed.items()),
    ]


def _peak(signal: Signal) -> Signal:
    return signal.graph.kr("A2K", signal.graph.ar("Peak", signal.unary(ABSOLUTE), 0))
