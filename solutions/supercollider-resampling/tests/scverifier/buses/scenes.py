"""Draws scores in which ordinary and converted synths crowd onto a few buses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from scverifier import osc
from scverifier.buses import model
from scverifier.buses.model_units import Ambiguous
from scverifier.cases import Case
from scverifier.graph import Graph, Input, Signal, total
from scverifier.score import (
    AUDIO_BUSES,
    CONTROL_BUSES,
    FIRST_BLOCK,
    FIRST_SYNTH,
    HEAD,
    KINDS,
    SETUP_BLOCK,
    TAIL,
    Command,
    Score,
    define,
)
from scverifier.synthdef import Rate, Timing
from scverifier.timings import RATES_HZ, draw_converted

SHARED_BUSES = 4  # of each rate. The next channels show the control buses, then what synths read
SYNTHS = 6
_BLOCKS = 14
_MOST_SUB_BLOCKS = 64
_MANY_CHANNELS = 40  # more than LagIn has room for
_BEFORE, _AMONG, _AFTER = 1, 2, 3  # groups


class Player:
    """One synth. Most of what it does is on its own favourite bus, so that its units meet there."""

    def __init__(self, rng: Random, block_size: int, number: int, timing: Timing | None) -> None:
        self.rng, self.block_size, self.number, self.timing = rng, block_size, number, timing
        self.graph, self.names = Graph(), list[str]()
        self.node, self.start = FIRST_SYNTH + number, FIRST_BLOCK + rng.randrange(5)
        self.start_offset = self._offset()
        self.favourite = rng.randrange(SHARED_BUSES - 1)
        self.later: list[Command] = []
        self.audio = [self.graph.ar("Phasor", 0, 1, number + 1, rng.randint(20, 97), 0)]
        self.control = [self.graph.steps([rng.randint(1, 40) for _ in range(7)])]

    def audio_in(self, name: str = "In") -> None:
        bus, channels = self._bus(AUDIO_BUSES), self.rng.choice((1, 1, 2))
        self._hear(f"{name}.ar", self.graph.add(name, Rate.AUDIO, [bus], channels))

    def feedback_in(self) -> None:
        self.audio_in("InFeedback")

    def audio_control(self) -> None:
        self._controls("AudioControl", Rate.AUDIO, ("/n_mapa", "/n_mapa", "/n_map", "/n_set"))

    def audio_out(self, name: str | None = None) -> None:
        name = name or self.rng.choice(("Out", "Out", "ReplaceOut", "XOut"))
        # Where OffsetOut's last samples go is settled only for a bus that stays.
        bus = self.favourite if name == "OffsetOut" else self._bus(AUDIO_BUSES)
        self._write(name, Rate.AUDIO, bus, self.audio)

    def offset_out(self) -> None:
        self.audio_out("OffsetOut")

    def control_in(self) -> None:
        # The unpatched LagIn overruns its memory, and only converted synths must be free of that.
        name = self.rng.choice(("In", "InTrig", "LagIn" if self.timing else "In"))
        inputs = [self._bus(CONTROL_BUSES), *([self._lag_s()] if name == "LagIn" else [])]
        channels = self.rng.choice((1, 2, _MANY_CHANNELS))
        self._hear(f"{name}.kr", self.graph.add(name, Rate.CONTROL, inputs, channels)[:2])

    def mapped_control(self) -> None:
        name = self.rng.choice(("Control", "TrigControl", "LagControl", "AudioControl"))
        rate = Rate.AUDIO if name == "AudioControl" else Rate.CONTROL
        self._controls(name, rate, ("/n_map", "/n_map", "/n_set"))

    def control_out(self) -> None:
        name = self.rng.choice(("Out", "ReplaceOut", "XOut"))
        self._write(name, Rate.CONTROL, self._bus(CONTROL_BUSES), self.control)
        self._command(("/c_set", self.favourite, float(self.rng.randint(1, 40))))

    def life(self) -> None:
        """It may end or pause, by itself or from outside."""
        rng = self.rng
        way = rng.choice(("FreeSelf", "PauseSelf", "/n_free", "/n_run", None))
        if way in ("FreeSelf", "PauseSelf"):
            sub_blocks = self.timing.sub_blocks(self.block_size) if self.timing else 1
            period = rng.randint(2, 5 * sub_blocks)
            self.graph.kr(way, self.graph.steps([0] * (period - 1) + [1]))
            self.names.append(way)
        if way == "/n_free":
            # Not in the first sub-block, where a server may free it before any synth has its turn.
            frames = self.timing.block_size // self.timing.factor if self.timing else 1
            self._command(("/n_free", self.node), earliest=max(1, frames))
        for _ in range(5 if way in ("PauseSelf", "/n_run") else 0):
            self._command(("/n_run", self.node, int(way == "PauseSelf" or rng.random() < 0.5)))

    def commands(self) -> list[Command]:
        heard = [*self.audio[1:], *(self.graph.held(it) for it in self.control[1:])]
        # Delayed by a sample too, which shows the samples that are dropped.
        now = total([self.audio[0], *(it * (k + 2) for k, it in enumerate(heard))])
        self.graph.out(2 * SHARED_BUSES + self.number, now + self.graph.ar("Delay1", now) * 3)
        name, action = f"player{self.number}", self.rng.choice((HEAD, TAIL))
        start = Command(self.start, ("/s_new", name, self.node, action, _AMONG), self.start_offset)
        return [define(self.graph.definition(name).at(self.timing)), start, *self.later]

    def _bus(self, past_the_last: int) -> Input:
        buses = [self.favourite] * 6 + [*range(SHARED_BUSES - 1)]
        if self.rng.random() < 0.7:
            return self.rng.choice(buses)
        return self._wandering([*buses, past_the_last])

    def _wandering(self, values: Sequence[float]) -> Signal:
        runs = [[self.rng.choice(values)] * self.rng.choice((1, 2, 3, 11)) for _ in range(5)]
        return self.graph.steps([value for run in runs for value in run])

    def _write(self, name: str, rate: Rate, bus: Input, signals: Sequence[Signal]) -> None:
        fades = (0, 0, 0.25, 0.625, 1, 1)  # few bits, so that no way to ramp them rounds
        fade: list[Input] = []
        if name == "XOut":
            fade = [self._wandering(fades) if self.rng.random() < 0.6 else self.rng.choice(fades)]
        channels = [
            self.rng.choice(signals) * 0.25 + signals[0] for _ in range(self.rng.choice((1, 1, 2)))
        ]
        self.graph.out(bus, *fade, *channels, name=name, rate=rate)
        self.names.append(f"{name}.{'ar' if rate == Rate.AUDIO else 'kr'}")

    def _controls(self, name: str, rate: Rate, changes: Sequence[str]) -> None:
        rng, first = self.rng, len(self.graph.control_names)
        values = [rng.randint(1, 9) for _ in range(rng.choice((1, 1, 2)))]
        lags_s = [self._lag_s() for _ in values] if name == "LagControl" else []
        self._hear(name, self.graph.controls(values, name, rate, lags_s))
        for index in range(first, first + len(values)):
            at = rng.choice((self.start_offset, rng.randrange(self.start_offset, self.block_size)))
            self.later.append(
                Command(self.start, (changes[0], self.node, index, self.favourite), at)
            )
            for change in rng.choices(changes, k=3):
                value = rng.uniform(1, 9) if change == "/n_set" else rng.randrange(SHARED_BUSES)
                self._command((change, self.node, index, value))

    def _hear(self, name: str, signals: Sequence[Signal]) -> None:
        self.names.append(name)
        (self.audio if signals[0].rate == Rate.AUDIO else self.control).extend(signals)

    def _lag_s(self) -> float:
        return self.rng.uniform(0.0005, 0.005)

    def _command(self, message: osc.Message, earliest: int = 0) -> None:
        block = self.rng.randrange(self.start + 1, _BLOCKS)
        self.later.append(Command(block, message, max(earliest, self._offset())))

    def _offset(self) -> int:
        return self.rng.randrange(self.block_size)


Step = Callable[[Player], None]
FOCUS: dict[str, Sequence[Step]] = {
    "audio-buses": [Player.audio_in, Player.audio_out, Player.audio_in, Player.audio_out],
    "bus-feedback": [Player.feedback_in, Player.audio_control, Player.audio_out],
    "offsets": [Player.offset_out, Player.audio_in],
    "control-buses": [Player.control_in, Player.mapped_control, Player.control_out],
}


@dataclass(frozen=True)
class Scene:
    score: Score
    labels: Sequence[str]

    def case(self, name: str) -> Case:
        """Raises Ambiguous."""
        expected = {kind: model.render(self.score, kind) for kind in KINDS}
        return Case(name, self.score, lambda unpatched: expected[unpatched.kind], self.labels)


def draw_cases(rng: Random, name: str, draw: Callable[[Random], Scene]) -> Iterator[Case]:
    number = 0
    while True:
        try:
            yield draw(rng).case(f"{name}-{number}")
        except Ambiguous:
            continue
        number += 1


def draw_scene(rng: Random, focus: Sequence[Step], converted_share: float = 0.75) -> Scene:
    block_size = rng.choice((8, 16, 32, 64, 64))
    commands = [Command(SETUP_BLOCK, ("/g_new", it, TAIL, 0)) for it in (_AMONG, _AFTER)]
    labels = [f"{rate} bus {k}" for rate in ("audio", "control") for k in range(SHARED_BUSES)]
    others = [step for steps in FOCUS.values() for step in steps]
    for number in range(SYNTHS):
        timing = None
        if rng.random() < converted_share:
            timing = draw_converted(rng, block_size, _MOST_SUB_BLOCKS)
        player = Player(rng, block_size, number, timing)
        steps = [*focus, *rng.sample(others, rng.randint(0, 2))]
        for step in rng.sample(steps, len(steps)):
            step(player)
        player.life()
        commands += player.commands()
        labels.append(
            f"what is read by a synth of {timing or 'its server'}: {', '.join(player.names)}"
        )

    watcher = Graph()
    controls = watcher.add("In", Rate.CONTROL, [0], SHARED_BUSES)
    watcher.out(SHARED_BUSES, *(watcher.held(it) for it in controls))
    commands += _ordinary(watcher, "watcher", _AFTER)
    score = Score(block_size, rng.choice(RATES_HZ), _BLOCKS, len(labels), tuple(commands))
    return Scene(score, labels)


def draw_parallel_scene(rng: Random) -> Scene:
    """Many synths start, add to the same buses and end, all at once.

    Their signals are small whole numbers, so that the sums do not depend on the order.
    """
    block_size, blocks, source_bus = 64, 24, 100
    groups = (("/g_new", _BEFORE), ("/p_new", _AMONG), ("/g_new", _AFTER))
    commands = [Command(SETUP_BLOCK, (how, group, TAIL, 0)) for how, group in groups]
    source, watcher = Graph(), Graph()
    source.out(source_bus, source.ar("Phasor", 0, 1, 1, 90, 0))
    watcher.out(2, watcher.held(watcher.kr("InTrig", 0)))
    commands += [*_ordinary(source, "source", _BEFORE), *_ordinary(watcher, "watcher", _AFTER)]
    for number in range(8):
        graph, timing = Graph(), draw_converted(rng, block_size, 16)
        heard = graph.ar(rng.choice(("In", "InFeedback")), source_bus)
        count = graph.ar("Phasor", 0, 1, number, rng.randint(20, 90), 0)
        graph.out(0, graph.ar("Delay1", heard), count, name="OffsetOut" if number % 2 else "Out")
        graph.out(0, graph.steps([number + 1, 50]), rate=Rate.CONTROL)
        if number % 2 == 0:
            life = rng.randint(1, 6 * timing.sub_blocks(block_size))
            graph.kr("FreeSelf", graph.steps([0] * life + [1]))
        commands.append(define(graph.definition(f"member{number}").at(timing)))
    for node in range(FIRST_SYNTH, FIRST_SYNTH + 80):
        message = ("/s_new", f"member{node % 8}", node, TAIL, _AMONG)
        block = rng.randrange(FIRST_BLOCK, blocks, 3)
        commands.append(Command(block, message, rng.randrange(block_size)))
        if node % 2:
            commands.append(Command(block + 3, ("/n_free", node), rng.randrange(1, block_size)))
    score = Score(block_size, 48000, blocks, 3, tuple(commands), threads=3)
    return Scene(score, ["the sum of inputs", "the sum of counters", "the sum on a control bus"])


def _ordinary(graph: Graph, name: str, group: int) -> list[Command]:
    start = Command(FIRST_BLOCK, ("/s_new", name, 900 + group, TAIL, group))
    return [define(graph.definition(name)), start]
