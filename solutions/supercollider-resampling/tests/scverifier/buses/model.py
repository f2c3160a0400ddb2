"""The instruction's rules for buses, as a small server in NumPy.

It knows the units that touch a bus, and a few whose arithmetic can be followed exactly. On ordinary
synths it agrees with the unpatched servers, which the task's tests check.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from scverifier import osc
from scverifier.buses.model_units import (
    UNITS,
    Ambiguous,
    Buses,
    Clock,
    Controls,
    ModelUnit,
    OffsetOut,
)
from scverifier.score import HEAD, Kind, Samples, Score
from scverifier.synthdef import CONSTANT, Request, SynthDef, decode_file


class Synth:
    def __init__(self, definition: SynthDef, buses: Buses, offset: int) -> None:
        self.definition, self.buses = definition, buses
        self.controls = Controls(definition.controls)
        timing = (definition.request or Request()).resolve(definition.controls, buses.block_size)
        self.is_converted = timing.sub_blocks(buses.block_size) > 1
        self.clock = Clock(timing, delay=offset - timing.start_of(offset))
        self.state: Literal["unborn", "running", "paused", "freed"] = "unborn"
        self._units: list[ModelUnit] = []
        self._due: list[tuple[int, osc.Message]] = []
        self.command(("/s_new",), offset)

    def command(self, message: osc.Message, offset: int) -> None:
        if self.is_converted:
            self._due.append((offset * self.clock.timing.factor, message))
        else:
            self._perform(message)

    def run_block(self) -> None:
        clock, timing = self.clock, self.clock.timing
        end = self.buses.block_size * timing.factor
        clock.is_first = True
        for clock.position in range(0, end, timing.block_size):
            while self._due and self._due[0][0] < clock.position + timing.block_size:
                self._perform(self._due.pop(0)[1])
            if self.state == "running":
                self._run_sub_block()
            elif self.state == "freed":
                self.destroy(clock.position // timing.factor)
        if self.is_converted and self.state == "freed" and clock.delay and self._delayed():
            raise Ambiguous  # where among the next block's synths its last samples come

    def destroy(self, frame: int = 0) -> None:
        for it in self._delayed():
            it.flush(frame)
        self._units = []

    def _perform(self, message: osc.Message) -> None:
        match message:
            case _ if self.state == "freed":
                pass
            case ("/s_new",) | ("/n_run", _, 1):
                self.state = "running"
            case ("/n_run", _, 0):
                self.state = "paused"
            case ("/n_free", _):
                self.state = "freed"
            case ("/n_set", _, int(control), float(value)):
                self.controls.set(control, value)
            case ("/n_map" | "/n_mapa" as how, _, int(control), int(bus)):
                self.controls.map(control, bus, to_audio=how == "/n_mapa")
            case _:
                raise NotImplementedError(message)

    def _run_sub_block(self) -> None:
        if not self._units:
            self._construct()
        for unit in self._units:
            unit.step(unit.size)
        self.state = self.clock.stop or self.state
        self.clock.stop, self.clock.is_first = None, False
        self.controls.changed.clear()

    def _delayed(self) -> list[OffsetOut]:
        return [it for it in self._units if isinstance(it, OffsetOut)]

    def _construct(self) -> None:
        constants = [[np.full(1, it, np.float32)] for it in self.definition.constants]
        for spec in self.definition.units:
            sources = [
                (constants[k], 0) if source == CONSTANT else (self._units[source].outputs, k)
                for source, k in spec.inputs
            ]
            self._units.append(
                UNITS[spec.name](spec, sources, self.buses, self.controls, self.clock)
            )
            self._units[-1].start()


@dataclass
class Model:
    """Its groups are side by side in the root, in the order of their making."""

    buses: Buses
    definitions: dict[str, SynthDef] = field(default_factory=dict)
    groups: dict[int, list[Synth]] = field(default_factory=dict)
    by_node: dict[int, Synth] = field(default_factory=dict)

    def perform(self, message: osc.Message, offset: int) -> None:
        match message:
            case ("/d_recv", bytes(file)):
                self.definitions |= {it.name: it for it in decode_file(file)[1]}
            case ("/g_new" | "/p_new", int(group), _, _):
                self.groups[group] = []
            case ("/s_new", str(name), int(node), action, int(group)):
                self.by_node[node] = synth = Synth(self.definitions[name], self.buses, offset)
                self.groups[group].insert(0 if action == HEAD else len(self.groups[group]), synth)
            case ("/c_set", int(bus), float(value)):
                self.buses.write_control(bus, np.float32(value))
            case ("/n_free", int(node)) if not self.by_node[node].is_converted:
                self.by_node[node].command(message, offset)
                self.by_node[node].destroy()
            case (_, int(node), *_):
                self.by_node[node].command(message, offset)
            case _:
                raise NotImplementedError(message)

    def synths(self) -> list[Synth]:
        return [synth for group in self.groups.values() for synth in group]


def render(score: Score, kind: Kind) -> Samples:
    """Raises Ambiguous for a score whose sound the instruction does not settle."""
    model = Model(Buses(score.block_size, score.rate_hz))
    blocks = []
    for block in range(score.blocks):
        model.buses.block = block
        # A synth that freed itself goes before anything else in supernova, in its turn in scsynth.
        for synth in model.synths():
            if kind == "supernova" and synth.state == "freed":
                synth.destroy()
        for command in (it for it in score.ordered_commands() if it.block == block):
            model.perform(command.message, command.offset)
        for synth in model.synths():
            synth.run_block()
        blocks.append([model.buses.present(bus).copy() for bus in range(score.channels)])
    return np.concatenate(np.array(blocks).transpose(0, 2, 1))
