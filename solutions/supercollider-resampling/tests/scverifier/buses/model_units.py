"""The buses, controls and unit generators of model.py. All arithmetic is in float32."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scverifier.graph import ADD, MULTIPLY
from scverifier.score import AUDIO_BUSES, CONTROL_BUSES, Samples
from scverifier.synthdef import Rate, Timing, Unit

_ZERO = np.float32(0)
_NEVER = -10


class Ambiguous(Exception):
    """The instruction does not settle how this score sounds."""


class Buses:
    def __init__(self, block_size: int, rate_hz: int) -> None:
        self.block_size, self.rate_hz, self.block = block_size, rate_hz, 0
        self.audio = np.zeros((AUDIO_BUSES, block_size), np.float32)
        self.control = np.zeros(CONTROL_BUSES, np.float32)
        self.audio_written = defaultdict[int, int](lambda: _NEVER)
        self.control_written = defaultdict[int, int](lambda: _NEVER)

    def present(self, bus: int) -> Samples:
        is_written = self.audio_written[bus] == self.block
        return self.audio[bus] if is_written else np.zeros(self.block_size, np.float32)

    def to_write(self, bus: int) -> Samples:
        if bus >= AUDIO_BUSES:
            return np.zeros(self.block_size, np.float32)
        self.audio[bus] = self.present(bus)
        self.audio_written[bus] = self.block
        return self.present(bus)

    def read_control(self, bus: int) -> np.float32:
        return np.float32(self.control[bus] if bus < CONTROL_BUSES else 0)

    def fresh_control(self, bus: int) -> np.float32:
        return self.read_control(bus) if self.control_written[bus] == self.block else _ZERO

    def write_control(self, bus: int, value: np.float32) -> None:
        if bus < CONTROL_BUSES:
            self.control[bus], self.control_written[bus] = value, self.block


@dataclass(frozen=True)
class Mapping:
    bus: int
    to_audio: bool


class Controls:
    def __init__(self, defaults: Sequence[float]) -> None:
        self.values = np.array(defaults, np.float32)
        self.mappings: dict[int, Mapping] = {}
        self.changed = set[int]()  # since the last sub-block

    def set(self, index: int, value: float) -> None:
        self.values[index] = value
        self.mappings.pop(index, None)
        self.changed.add(index)

    def map(self, index: int, bus: int, to_audio: bool) -> None:
        self.mappings[index] = Mapping(bus, to_audio)
        self.changed.add(index)

    def read(self, index: int, buses: Buses) -> np.float32:
        mapping = self.mappings.get(index)
        return buses.read_control(mapping.bus) if mapping else np.float32(self.values[index])


@dataclass
class Clock:
    """`position` counts the synth's samples in the server's block, up to this sub-block.

    `delay` is that of OffsetOut.
    """

    timing: Timing
    delay: int
    position: int = 0
    is_first: bool = True
    stop: Literal["freed", "paused"] | None = None

    def frames(self, size: int) -> slice:
        """The bus samples k whose k·f is among the next `size` samples."""
        factor = self.timing.factor
        return slice(math.ceil(self.position / factor), math.ceil((self.position + size) / factor))


class ModelUnit:
    def __init__(
        self,
        spec: Unit,
        sources: Sequence[tuple[list[Samples], int]],
        buses: Buses,
        controls: Controls,
        clock: Clock,
    ) -> None:
        self.spec, self.sources = spec, sources
        self.buses, self.controls, self.clock = buses, controls, clock
        self.size = clock.timing.block_size if spec.rate == Rate.AUDIO else 1
        self.channels = range(len(spec.output_rates))
        self.outputs = [np.zeros(1, np.float32) for _ in self.channels]
        self.held = [_ZERO for _ in self.channels]

    def start(self) -> None:
        """The constructor, which gives one sample."""
        self.step(1)

    def step(self, size: int) -> None:
        raise NotImplementedError

    def signal(self, index: int) -> Samples:
        outputs, output = self.sources[index]
        return outputs[output]

    def value(self, index: int) -> np.float32:
        return np.float32(self.signal(index)[0])

    def put(self, channel: int, value: float | np.float32, size: int = 1) -> None:
        self.outputs[channel] = np.full(size, value, np.float32)

    def hold(self, channel: int, block: Samples, size: int) -> None:
        reached = block[self.clock.frames(size)]
        if len(reached):
            self.held[channel] = reached[-1]
            self.outputs[channel] = np.repeat(reached, size // len(reached))
        else:
            self.put(channel, self.held[channel], size)

    @property
    def is_first(self) -> bool:
        return self.clock.is_first

    def is_fresh(self, channel: int) -> bool:
        """Whether a control's unit reads it now."""
        return self.is_first or self.spec.special_index + channel in self.controls.changed

    @property
    def bus(self) -> int:
        return int(self.value(0))


class BinaryOp(ModelUnit):
    def step(self, size: int) -> None:
        operator = {ADD: np.add, MULTIPLY: np.multiply}[self.spec.special_index]
        self.outputs[0] = operator(self.signal(0), self.signal(1))


class Phasor(ModelUnit):
    """Counts in steps of 1, from a whole start up to a whole end."""

    def start(self) -> None:
        self.count = 0
        self.put(0, self.value(2))

    def step(self, size: int) -> None:
        first, period = int(self.value(2)), int(self.value(3) - self.value(2))
        self.outputs[0] = (first + (self.count + np.arange(size)) % period).astype(np.float32)
        self.count += size


class Select(ModelUnit):
    def step(self, size: int) -> None:
        self.put(0, self.value(1 + int(self.value(0))))


class Duty(ModelUnit):
    """As Graph.held uses it."""

    def step(self, size: int) -> None:
        self.put(0, self.value(3), size)


class Delay1(ModelUnit):
    def start(self) -> None:
        self.last = self.value(0)
        self.put(0, self.last)

    def step(self, size: int) -> None:
        self.outputs[0] = np.insert(self.signal(0)[:-1], 0, self.last)
        self.last = self.signal(0)[-1]


class StopSelf(ModelUnit):
    previous = _ZERO

    def step(self, size: int) -> None:
        if self.value(0) > 0 >= self.previous:
            self.clock.stop = "freed" if self.spec.name == "FreeSelf" else "paused"
        self.previous = self.value(0)


class Control(ModelUnit):
    def step(self, size: int) -> None:
        for k in filter(self.is_fresh, self.channels):
            self.put(k, self.controls.read(self.spec.special_index + k, self.buses))


class TrigControl(ModelUnit):
    def start(self) -> None:
        pass

    def step(self, size: int) -> None:
        for k, index in enumerate(self.spec.special_index + it for it in self.channels):
            if self.is_fresh(k) or index not in self.controls.mappings:
                self.put(k, self.controls.read(index, self.buses))
            self.controls.values[index] = 0


class Lagged(ModelUnit):
    """LagControl and LagIn."""

    def start(self) -> None:
        timing, is_control = self.clock.timing, self.spec.name == "LagControl"
        control_rate_hz = self.buses.rate_hz * timing.factor / timing.block_size
        lags_s = [float(self.value(k if is_control else 1)) for k in self.channels]
        self.decays = [
            np.float32(math.exp(math.log(0.001) / (it * control_rate_hz))) for it in lags_s
        ]
        for k in self.channels:
            self.put(k, self.target(k))

    def target(self, channel: int) -> np.float32:
        if self.spec.name == "LagIn":
            return self.buses.read_control(self.bus + channel)
        return self.controls.read(self.spec.special_index + channel, self.buses)

    def step(self, size: int) -> None:
        for k in self.channels:
            if self.is_first or (self.spec.name == "LagControl" and self.is_fresh(k)):
                self.held[k] = self.target(k)
            value = self.held[k] + self.decays[k] * (self.outputs[k][0] - self.held[k])
            self.put(k, value if 1e-15 < abs(value) < 1e15 else 0)


class In(ModelUnit):
    def step(self, size: int) -> None:
        for k in self.channels:
            if self.spec.rate == Rate.AUDIO:
                self.hold(k, self.buses.present(self.bus + k), size)
            elif self.is_first:
                self.put(k, self.buses.read_control(self.bus + k))


class InTrig(ModelUnit):
    def step(self, size: int) -> None:
        for k in self.channels:
            self.put(k, self.buses.fresh_control(self.bus + k) if self.is_first else 0)


class FeedbackReader(ModelUnit):
    """Gives a bus's last block, unless it gave that already when it was the present one."""

    def start(self) -> None:
        self.blocks: dict[int, Samples] = {}
        self.has_given: dict[int, bool] = {}
        self.shared_has_given = False
        self.sources_before: list[object] = [None for _ in self.channels]
        self.step(1)

    def notice(self, sources: Sequence[object]) -> None:
        for k in self.channels:
            if sources[k] != self.sources_before[k]:
                self.has_given[k] = False
                self.shared_has_given &= k != 0
        self.sources_before = list(sources)

    def choose(self, channel: int, bus: int) -> None:
        age = self.buses.block - self.buses.audio_written[bus]
        has_given = self.has_given.get(channel, False)
        if age == 1 and has_given != self.shared_has_given:
            raise Ambiguous  # the unpatched units have one flag for all their channels
        # The present block is a view, so it shows what earlier units go on to write.
        is_last = age == 1 and not has_given
        self.blocks[channel] = self.buses.audio[bus].copy() if is_last else self.buses.present(bus)
        self.has_given[channel] = self.shared_has_given = age == 0


class InFeedback(FeedbackReader):
    def step(self, size: int) -> None:
        if self.is_first:
            self.notice([self.bus + k for k in self.channels])
            for k in self.channels:
                self.choose(k, self.bus + k)
        for k in self.channels:
            self.hold(k, self.blocks[k], size)


class AudioControl(FeedbackReader):
    def start(self) -> None:
        self.levels = [_ZERO for _ in self.channels]
        super().start()

    def step(self, size: int) -> None:
        indices = [self.spec.special_index + k for k in self.channels]
        mappings = [self.controls.mappings.get(index) for index in indices]
        remapped = [k for k in self.channels if self.is_fresh(k) and not self.is_first]
        if any(mappings[k] and mappings[k] == self.sources_before[k] for k in remapped):
            raise Ambiguous  # whether it has given that bus's last block
        self.notice(mappings)
        for k, mapping in enumerate(mappings):
            if mapping and mapping.to_audio:
                if self.is_fresh(k):
                    self.choose(k, mapping.bus)
                self.hold(k, self.blocks[k], size)
                continue
            if self.is_fresh(k):
                self.held[k] = self.controls.read(indices[k], self.buses)
            if mapping:
                points = ramp(self.levels[k], self.held[k], self.size)
                self.outputs[k], self.levels[k] = points[:size], points[size]
            else:
                self.put(k, self.held[k], size)


def ramp(start: np.float32, end: np.float32, size: int) -> Samples:
    """`size` + 1 points, summed one by one."""
    steps = np.full(size + 1, (end - start) * np.float32(1 / size), np.float32)
    steps[0] = start
    return np.add.accumulate(steps)


class Output(ModelUnit):
    """Out and ReplaceOut."""

    first_signal = 1

    def start(self) -> None:
        pass

    def step(self, size: int) -> None:
        frames, factor = self.clock.frames(size), self.clock.timing.factor
        for k, index in enumerate(range(self.first_signal, len(self.sources))):
            bus = self.bus + k
            if self.spec.rate == Rate.CONTROL and self.is_first:
                value = self.mix(self.buses.fresh_control(bus).reshape(1), self.signal(index))
                self.buses.write_control(bus, value[0])
            elif self.spec.rate == Rate.AUDIO and frames.stop > frames.start:
                block = self.buses.to_write(bus)
                block[frames] = self.mix(block[frames], self.signal(index)[::factor])

    def mix(self, old: Samples, new: Samples) -> Samples:
        return new if self.spec.name == "ReplaceOut" else old + new


class XOut(Output):
    first_signal = 2

    def start(self) -> None:
        self.fade = self.value(1)

    def step(self, size: int) -> None:
        if self.spec.rate == Rate.CONTROL or self.fade or self.value(1):
            super().step(size)
        self.fade = self.value(1)

    def mix(self, old: Samples, new: Samples) -> Samples:
        if self.spec.rate == Rate.CONTROL:
            return old + self.value(1) * (new - old)
        if self.fade == self.value(1) == 1:
            return new
        fades = ramp(self.fade, self.value(1), self.size)[: -1 : self.clock.timing.factor]
        return old + fades * (new - old)


class OffsetOut(ModelUnit):
    def start(self) -> None:
        self.waiting = [np.zeros(self.clock.delay, np.float32) for _ in self.sources[1:]]

    def step(self, size: int) -> None:
        factor = self.clock.timing.factor
        signals = [self.signal(k)[::factor] for k in range(1, len(self.sources))]
        self.write(self.clock.frames(size), signals)

    def flush(self, frame: int) -> None:
        self.write(
            slice(frame, frame + self.clock.delay), [np.zeros_like(it) for it in self.waiting]
        )

    def write(self, frames: slice, signals: Sequence[Samples]) -> None:
        count = frames.stop - frames.start
        for k, signal in enumerate(signals if count else ()):
            due, self.waiting[k] = np.split(np.concatenate([self.waiting[k], signal]), [count])
            self.buses.to_write(self.bus + k)[frames] += due


UNITS: dict[str, type[ModelUnit]] = {
    **{it.__name__: it for it in (Phasor, Select, Duty, Delay1, Control, TrigControl, In, InTrig)},
    **{it.__name__: it for it in (InFeedback, AudioControl, XOut, OffsetOut)},
    **{"FreeSelf": StopSelf, "PauseSelf": StopSelf, "LagControl": Lagged, "LagIn": Lagged},
    **{"BinaryOpUGen": BinaryOp, "Out": Output, "ReplaceOut": Output},
}
