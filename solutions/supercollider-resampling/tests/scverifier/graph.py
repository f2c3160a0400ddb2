"""Builds a synth definition unit by unit, in the order in which the units will run."""

from collections.abc import Sequence
from dataclasses import dataclass

from scverifier.synthdef import CONSTANT, Rate, SynthDef, Unit

ADD, SUBTRACT, MULTIPLY, AT_LEAST = 0, 1, 2, 11  # special indices of BinaryOpUGen
ABSOLUTE, TANH, DISTORT = 5, 36, 42  # and of UnaryOpUGen


@dataclass(frozen=True)
class Signal:
    graph: "Graph"
    unit: int
    output: int
    rate: Rate

    def unary(self, operator: int) -> "Signal":
        return self.graph.add("UnaryOpUGen", self.rate, [self], special_index=operator)[0]

    def binary(self, operator: int, other: "Input") -> "Signal":
        rate = max(self.rate, other.rate) if isinstance(other, Signal) else self.rate
        return self.graph.add("BinaryOpUGen", rate, [self, other], special_index=operator)[0]

    def __add__(self, other: "Input") -> "Signal":
        return self.binary(ADD, other)

    def __sub__(self, other: "Input") -> "Signal":
        return self.binary(SUBTRACT, other)

    def __mul__(self, other: "Input") -> "Signal":
        return self.binary(MULTIPLY, other)


Input = Signal | float


class Graph:
    def __init__(self) -> None:
        self._constants: dict[float, int] = {}
        self._units: list[Unit] = []
        self._controls: list[float] = []
        self.control_names: dict[str, int] = {}

    def add(
        self,
        name: str,
        rate: Rate,
        inputs: Sequence[Input] = (),
        outputs: int = 1,
        special_index: int = 0,
    ) -> list[Signal]:
        wires = tuple(
            (it.unit, it.output)
            if isinstance(it, Signal)
            else (CONSTANT, self._constants.setdefault(it, len(self._constants)))
            for it in inputs
        )
        self._units.append(Unit(name, rate, wires, (rate,) * outputs, special_index))
        return [Signal(self, len(self._units) - 1, output, rate) for output in range(outputs)]

    def ar(self, name: str, *inputs: Input) -> Signal:
        return self.add(name, Rate.AUDIO, inputs)[0]

    def kr(self, name: str, *inputs: Input) -> Signal:
        return self.add(name, Rate.CONTROL, inputs)[0]

    def ir(self, name: str, *inputs: Input) -> Signal:
        return self.add(name, Rate.SCALAR, inputs)[0]

    def out(self, *inputs: Input, name: str = "Out", rate: Rate = Rate.AUDIO) -> None:
        self.add(name, rate, inputs, outputs=0)

    def controls(
        self,
        defaults: Sequence[float],
        name: str = "Control",
        rate: Rate = Rate.CONTROL,
        lags_s: Sequence[float] = (),
    ) -> list[Signal]:
        """They are named c0, c1 and so on, by their index."""
        first = len(self._controls)
        self._controls += defaults
        self.control_names |= {f"c{index}": index for index in range(first, len(self._controls))}
        return self.add(name, rate, lags_s, len(defaults), special_index=first)

    def held(self, signal: Input) -> Signal:
        """At audio rate, without the ramp that K2A gives."""
        return self.ar("Duty", 0, 0, 0, signal)

    def steps(self, values: Sequence[float]) -> Signal:
        """The next of these in each control period, over and over."""
        return self.kr("Select", self.kr("Phasor", 0, 1, 0, len(values), 0), *values)

    def definition(self, name: str) -> SynthDef:
        names = tuple(self.control_names.items())
        constants, controls = tuple(self._constants), tuple(self._controls)
        return SynthDef(name, constants, controls, names, tuple(self._units))


def total(signals: Sequence[Signal]) -> Signal:
    return sum(signals[1:], start=signals[0])
