"""Draws one synth: a graph of unit generators, and the commands that play it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from scverifier import osc
from scverifier.graph import AT_LEAST, DISTORT, Graph, Input, Signal, total
from scverifier.inside.catalogue import ANALYSERS, SPECTRAL, Between, Entry, Slot, Source
from scverifier.inside.own_server import INPUT_CHANNELS, Part
from scverifier.score import FIRST_BLOCK, FIRST_SYNTH, SETUP_BLOCK, TAIL, Command
from scverifier.synthdef import Rate, Timing

INPUT_BUS = 200
SOUND_BUFFER = 126
SOUND_FILE = "sound.au"
CHANNELS = 3
_BUFFERS_EACH = 12
_CONTROL_BUSES_EACH = 8
_LOCAL_BUFFERS = 16
_FFT_SIZE = 256


@dataclass(frozen=True)
class Stage:
    """The server that the synth plays on. `processors` and `stores` deal out the catalogue."""

    block_size: int
    rate_hz: int
    blocks: int
    processors: Iterator[Entry]
    stores: Iterator[Entry]


class Patch:
    """Every signal that a step adds can feed the later ones, and ends up in the output.

    Unless it `is_alone` in its group, no done action touches another node: that would take effect
    at the end of the server's block, and so later than on a server of its own.
    """

    def __init__(self, rng: Random, stage: Stage, number: int, is_alone: bool = True) -> None:
        self.rng, self.stage, self.number = rng, stage, number
        self.node, self.group = FIRST_SYNTH + number, 100 + number
        self.name = f"patch{number}"
        self.start, self.start_offset = FIRST_BLOCK + rng.randrange(3), self._offset()
        self._may_pause = False
        self._is_alone = is_alone
        self.graph = Graph()
        self.names: list[str] = []
        self._setup = [Command(SETUP_BLOCK, ("/g_new", self.group, TAIL, 0))]
        self._later: list[Command] = []
        self._buffers = iter(range(number * _BUFFERS_EACH, (number + 1) * _BUFFERS_EACH))
        self._control_buses = range(
            number * _CONTROL_BUSES_EACH, (number + 1) * _CONTROL_BUSES_EACH
        )
        self.graph.ir("RandID", number + 1)
        self.graph.ir("RandSeed", 1, rng.randrange(1 << 20))
        self._most_local_buffers = self.graph.ir("MaxLocalBufs", _LOCAL_BUFFERS)
        reader = rng.choice(("In", "In", "InFeedback"))
        self._signals = {
            Rate.AUDIO: self.graph.add(reader, Rate.AUDIO, [INPUT_BUS], INPUT_CHANNELS),
            Rate.CONTROL: [self.graph.kr("SinOsc", rng.uniform(30, 120), 0)],
        }

    def processor(self) -> None:
        self.unit(next(self.stage.processors))

    def store(self) -> None:
        self.unit(next(self.stage.stores))

    def unit(self, entry: Entry, *first: Input) -> None:
        self._keep(entry.name, *self._add(entry, *first))

    def controls(self) -> None:
        """Controls of every kind, and readers of control buses, set and mapped at random."""
        rng, graph = self.rng, self.graph
        for name in rng.sample(("Control", "TrigControl", "LagControl", "AudioControl"), 3):
            values = [rng.uniform(-1, 1) for _ in range(rng.choice((1, 1, 3)))]
            rate = Rate.AUDIO if name == "AudioControl" else Rate.CONTROL
            lags_s = [rng.uniform(0, 0.01) for _ in values] if name == "LagControl" else []
            signals = graph.controls(values, name, rate, lags_s)
            self._keep(name, *signals)
            self._sum_up(*signals)
            for control in list(graph.control_names)[-len(values) :]:
                for _ in range(rng.randint(2, 5)):
                    self._command(self._change_of(control, rate))
        # InTrig and LagIn are left to the model of the buses.
        signals = graph.add("In", Rate.CONTROL, [rng.choice(self._control_buses[:-1])], 2)
        self._keep("In.kr", *signals)
        for bus in self._control_buses:
            for _ in range(3):
                self._command(("/c_set", bus, rng.uniform(-1, 1)))

    def local_feedback(self) -> None:
        for rate in self.rng.sample((Rate.AUDIO, Rate.CONTROL), self.rng.randint(1, 2)):
            defaults = [self.rng.uniform(-1, 1) for _ in range(self.rng.randint(1, 2))]
            returned = self.graph.add("LocalIn", rate, defaults, len(defaults))
            self._keep("LocalIn", *returned)
            self.processor()
            for _ in range(self.rng.randint(1, 2)):  # a second one adds to the first
                sent = [it * 0.4 + self._signal(rate) for it in returned]
                self.graph.out(*sent, name="LocalOut", rate=rate)

    def spectrum(self) -> None:
        rng, graph = self.rng, self.graph
        hop = rng.choice((0.5, 1))
        chain = graph.kr("FFT", self._local_buffer(), self._signal(Rate.AUDIO), hop, 0, 1, 0)
        (chain,) = self._add(rng.choice(SPECTRAL), chain)
        one_bin = graph.add("Unpack1FFT", Rate.DEMAND, [chain, _FFT_SIZE, rng.randint(1, 50), 0])
        self._keep("Unpack1FFT", graph.kr("Demand", chain.binary(AT_LEAST, 0), 0, *one_bin))
        self._keep("IFFT", graph.ar("IFFT", chain, 0, 0))
        chain = graph.kr("FFT", self._local_buffer(), self._signal(Rate.AUDIO), hop, 0, 1, 0)
        self.unit(rng.choice(ANALYSERS), chain)

    def recording(self) -> None:
        """Writes a buffer at the synth's rate, and reads it at another pace."""
        buffer = self._own_buffer()
        self.graph.ar("RecordBuf", buffer, 0, 1, 0.3, 1, 1, 1, 0, self._signal(Rate.AUDIO))
        self._keep("RecordBuf", self.graph.ar("PlayBuf", buffer, 0.7, 1, 0, 1, 0))

    def disk(self) -> None:
        buffer = self._own_buffer()
        self._setup.append(Command(SETUP_BLOCK, ("/b_read", buffer, SOUND_FILE, 0, 512, 0, 1)))
        self._keep("DiskIn", self.graph.ar("DiskIn", buffer, 1))

    def demand(self) -> None:
        graph = self.graph
        (durations_s,) = graph.add("Dwhite", Rate.DEMAND, [1e9, 0.0002, 0.004])
        (levels,) = graph.add("Dseq", Rate.DEMAND, [1e9, 0.3, self._signal(Rate.CONTROL), -0.7])
        rate = self.rng.choice((Rate.AUDIO, Rate.CONTROL))
        self._keep("Duty", *graph.add("Duty", rate, [durations_s, 0, 0, levels]))

    def ending(self) -> None:
        """The synth frees or pauses itself, mostly within a block, and is told to run again."""
        rng, graph, stage = self.rng, self.graph, self.stage
        life_s = rng.uniform(0.02, 0.5) * stage.blocks * stage.block_size / stage.rate_hz
        rate = rng.choice((Rate.AUDIO, Rate.CONTROL))
        action = rng.choice((1, 2, 14, rng.randint(3, 15)) if self._is_alone else (1, 2))

        def line(done_action: int) -> Signal:
            return graph.add("Line", rate, [0, 1, life_s, done_action])[0]

        def pulses() -> Signal:
            return graph.kr("LFPulse", 1.7 / life_s, 0.55, 0.5)

        ways: dict[str, Callable[[], Signal]] = {
            f"Line with the done action {action}": lambda: line(action),
            f"EnvGen with the done action {action}": lambda: graph.add(
                "EnvGen", rate, [1, 1, 0, 1, action, 0, 1, -99, -99, 1, life_s, 1, 0]
            )[0],
            "FreeSelfWhenDone": lambda: graph.kr("FreeSelfWhenDone", line(0)),
            "PauseSelfWhenDone": lambda: graph.kr("PauseSelfWhenDone", line(0)),
            "FreeSelf": lambda: graph.kr("FreeSelf", pulses()),
            "PauseSelf": lambda: graph.kr("PauseSelf", pulses()),
            "Free": lambda: graph.kr("Free", pulses(), self.node),
            "Pause": lambda: graph.kr("Pause", pulses() * -1 + 1, self.node),
        }
        (name,) = rng.choices(list(ways), [4, 4, 1, 1, 1, 1, 1, 1])
        ways[name]()
        self._may_pause = True
        self.names.append(name)
        for _ in range(6):
            self._command(("/n_run", self.node, 1))

    def pauses(self) -> None:
        """From outside, perhaps for a part of one block."""
        rng, pause, resume = self.rng, ("/n_run", self.node, 0), ("/n_run", self.node, 1)
        for _ in range(3):
            block = self._later_block()
            self._later.append(Command(block, pause, self._offset()))
            self._later.append(Command(block + rng.randint(0, 2), resume, self._offset()))
        self._command(resume)
        self._may_pause = True
        self.names.append("/n_run")

    def bursts(self) -> None:
        """Many commands in a block, from the one in which the synth starts, some to its group."""
        rng, graph = self.rng, self.graph
        first = len(graph.control_names)
        kinds = {"Control": Rate.CONTROL, "TrigControl": Rate.CONTROL, "AudioControl": Rate.AUDIO}
        for name, rate in kinds.items():
            signals = graph.controls([rng.uniform(-1, 1) for _ in range(3)], name, rate)
            self._keep(name, *signals)
            self._sum_up(*signals)
        self._keep("Control.ir", *graph.controls([0.5, 0.25], rate=Rate.SCALAR))
        for bus in self._control_buses:
            self._setup.append(Command(SETUP_BLOCK, ("/c_set", bus, rng.uniform(-1, 1))))

        def change() -> osc.Message:
            node, index = rng.choice((self.node, self.node, self.group)), first + rng.randrange(10)
            value, bus = rng.uniform(-1, 1), rng.choice(self._control_buses[:-1])
            changes: list[osc.Message] = [
                ("/n_set", node, index, value),
                ("/n_set", node, f"c{index}", value, first + 3, 1.0),
                ("/n_setn", node, index, 2, value, -value),
                ("/n_fill", node, index, 2, value),
                ("/n_map", node, index, rng.choice((bus, -1))),
                ("/n_mapn", node, index, bus, 2),
                ("/n_mapa", node, first + rng.randint(6, 8), INPUT_BUS + 1),
                ("/n_mapan", node, first + rng.randint(6, 7), INPUT_BUS, 2),
            ]
            return rng.choice(changes)

        for block in (self.start, self._later_block(), self._later_block()):
            earliest = self.start_offset if block == self.start else 0
            for _ in range(rng.choice((3, 10, 10, 150))):
                offset = rng.randrange(earliest, self.stage.block_size)
                self._later.append(Command(block, change(), offset))

    def restarts(self) -> None:
        """A new synth takes its ID in the bundle that frees it. Later it or its group is freed."""
        rng, stage = self.rng, self.stage
        block = rng.choice((self.start + 1, self._later_block()))
        for offset in (self._offset() for _ in range(rng.randint(1, 3))):
            self._later.append(Command(block, ("/n_free", self.node), offset))
            self._later.append(Command(block, self._new(), offset))
        last = rng.randrange(stage.blocks * 3 // 4, stage.blocks)
        self._later.append(
            Command(last, ("/n_free", rng.choice((self.node, self.group))), self._offset())
        )
        self._keep("NodeID", self.graph.ir("NodeID") - self.node)
        self.names.append("/n_free")

    def group_pauses(self) -> None:
        """The synth misses its turn, perhaps with commands that were due before."""
        block = self._later_block()
        self._later.append(Command(block, ("/n_run", self.group, 0), self._offset()))
        self._later.insert(0, Command(block + self.rng.randint(1, 3), ("/n_run", self.group, 1)))
        self.names.append("/n_run on its group")

    def part(self, timing: Timing) -> Part:
        audio, control = (total(self._signals[it]) for it in (Rate.AUDIO, Rate.CONTROL))
        ramp = self.graph.ar("K2A", control)
        # The filter carries the samples that are dropped into those that are kept.
        filtered = self.graph.ar("OnePole", audio + ramp, 0.9)
        channels = range(self.number * CHANNELS, (self.number + 1) * CHANNELS)
        # When a paused synth's OffsetOut gives up its last samples is not settled to the sample.
        may_end_paused = "/n_free" in self.names and self._may_pause
        writer = self.rng.choice(("Out", "ReplaceOut", "Out" if may_end_paused else "OffsetOut"))
        self.graph.out(channels.start, audio, ramp, filtered, name=writer)
        start = Command(self.start, self._new(), self.start_offset)
        commands = (*self._setup, start, *self._settled(timing))
        label = ", ".join(self.names)
        return Part(self.graph.definition(self.name), timing, commands, channels, label)

    def _settled(self, timing: Timing) -> list[Command]:
        """Without any pause before a first sub-block, after which construction may come late."""

        def sub_block(command: Command) -> tuple[int, int]:
            return command.block, timing.start_of(command.offset)

        starts = {sub_block(it) for it in self._later if it.message == self._new()}
        pause = ("/n_run", self.node, 0)
        return [it for it in self._later if it.message != pause or sub_block(it) not in starts]

    def _new(self) -> osc.Message:
        return "/s_new", self.name, self.node, TAIL, self.group

    def _add(self, entry: Entry, *first: Input) -> list[Signal]:
        rate = self.rng.choice(entry.rates)
        inputs = [*first, *(self._input(slot, rate) for slot in entry.slots)]
        return self.graph.add(entry.name, rate, inputs, entry.outputs)

    def _keep(self, name: str, *signals: Signal) -> None:
        """Finite and within ±1, so that no later unit is driven out of its range."""
        self.names.append(name)
        for signal in signals:
            rate = max(signal.rate, Rate.CONTROL)
            (finite,) = self.graph.add("Sanitize", rate, [signal, 0])
            self._signals[rate].append(finite.unary(DISTORT))

    def _sum_up(self, *signals: Signal) -> None:
        """So that a value in a sub-block whose samples are all dropped still shows."""
        sums = [self.graph.kr("Integrator", it, 0.99) for it in signals if it.rate == Rate.CONTROL]
        self._signals[Rate.CONTROL] += [it.unary(DISTORT) for it in sums]

    def _signal(self, rate: Rate) -> Signal:
        return self.rng.choice(self._signals[rate])

    def _input(self, slot: Slot, rate: Rate) -> Input:
        match slot:
            case Between(low, high, moves):
                if not moves or self.rng.random() < 0.5:
                    return self.rng.uniform(low, high)
                signal = self._signal(self.rng.choice((Rate.CONTROL, Rate.CONTROL, rate)))
                return signal * ((high - low) / 2) + (high + low) / 2
            case Source.SIGNAL:
                return self._signal(rate)
            case Source.AUDIO:
                return self._signal(Rate.AUDIO)
            case Source.TRIGGER:
                return self.graph.add("Impulse", rate, [self.rng.uniform(80, 300), 0])[0]
            case Source.SOUND:
                return SOUND_BUFFER
            case Source.OWN_BUFFER:
                return self._own_buffer()
            case Source.LOCAL_BUFFER:
                return self._local_buffer()
        return slot

    def _own_buffer(self) -> int:
        buffer = next(self._buffers)
        # Read from a file, since /b_alloc would give it the rate of the server.
        self._setup.append(Command(SETUP_BLOCK, ("/b_allocRead", buffer, SOUND_FILE, 0, 512)))
        return buffer

    def _local_buffer(self) -> Signal:
        buffer = self.graph.ir("LocalBuf", 1, _FFT_SIZE, self._most_local_buffers)
        self.graph.ir("ClearBuf", buffer)
        return buffer

    def _change_of(self, control: str, rate: Rate) -> osc.Message:
        changes: list[osc.Message] = [
            ("/n_set", self.node, control, self.rng.uniform(-1, 1)),
            ("/n_map", self.node, control, self.rng.choice(self._control_buses)),
        ]
        if rate == Rate.AUDIO:
            changes.append(("/n_mapa", self.node, control, INPUT_BUS + self.rng.randrange(2)))
        return self.rng.choice(changes)

    def _command(self, message: osc.Message) -> None:
        self._later.append(Command(self._later_block(), message, self._offset()))

    def _later_block(self) -> int:
        return self.rng.randrange(self.start + 1, self.stage.blocks)

    def _offset(self) -> int:
        return self.rng.randrange(self.stage.block_size)


def dealt(rng: Random, entries: Sequence[Entry]) -> Iterator[Entry]:
    """Each once before any comes again."""
    while True:
        yield from rng.sample(entries, len(entries))
