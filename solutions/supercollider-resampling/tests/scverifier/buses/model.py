"""The instruction's rules for buses, as a small server in NumPy.

It knows the units that touch a bus, and a few whose arithmetic can be followed exactly. On ordinary
synths it agrees with the unpatched servers, which the task's tests check.
"""

from dataclasses import dataclass, field

import numpy as np

from scverifier import osc
from scverifier.buses.model_units import UNITS, Buses, Clock, Controls, ModelUnit, OffsetOut
from scverifier.score import HEAD, Kind, Samples, Score
from scverifier.synthdef import CONSTANT, Request, SynthDef, decode_file


class Synth:
    def __init__(self, definition: SynthDef, buses: Buses, offset: int) -> None:
        self.definition, self.buses, self.offset = definition, buses, offset
        self.controls = Controls(definition.controls)
        self.is_running, self.has_ended = True, False
        self._units: list[ModelUnit] = []

    def run_block(self) -> None:
        if not self._units:
            self._construct()
        clock = self._units[0].clock
        for sub_block in range(clock.timing.sub_blocks(self.buses.block_size)):
            clock.position = sub_block * clock.timing.block_size
            for unit in self._units:
                unit.step(unit.size)
            if clock.stop:
                self.is_running, self.has_ended = False, clock.stop == "free"
                clock.stop = None
                for it in self._delayed():
                    it.finish_block()
                return

    def destroy(self) -> None:
        for it in self._delayed():
            it.flush()

    def _delayed(self) -> list[OffsetOut]:
        return [it for it in self._units if isinstance(it, OffsetOut)]

    def _construct(self) -> None:
        request = self.definition.request or Request()
        timing = request.resolve(self.definition.controls, self.buses.block_size)
        clock = Clock(timing, self.offset)
        constants = [[np.full(1, it, np.float32)] for it in self.definition.constants]
        for spec in self.definition.units:
            sources = [
                (constants[k], 0) if source == CONSTANT else (self._units[source].outputs, k)
                for source, k in spec.inputs
            ]
            self._units.append(UNITS[spec.name](spec, sources, self.buses, self.controls, clock))
            self._units[-1].start()


@dataclass
class Model:
    """Its groups are side by side in the root, in the order of their making."""

    buses: Buses
    definitions: dict[str, SynthDef] = field(default_factory=dict)
    groups: dict[int, list[int]] = field(default_factory=dict)
    synths: dict[int, Synth] = field(default_factory=dict)

    def perform(self, message: osc.Message, offset: int) -> None:
        match message:
            case ("/d_recv", bytes(file)):
                self.definitions |= {it.name: it for it in decode_file(file)[1]}
            case ("/g_new" | "/p_new", int(group), _, _):
                self.groups[group] = []
            case ("/s_new", str(name), int(node), action, int(group)):
                self.synths[node] = Synth(self.definitions[name], self.buses, offset)
                self.groups[group].insert(0 if action == HEAD else len(self.groups[group]), node)
            case ("/c_set", int(bus), float(value)):
                self.buses.write_control(bus, np.float32(value))
            case (_, int(node), *_) if node not in self.synths:
                pass
            case ("/n_free", int(node)):
                self.synths.pop(node).destroy()
            case ("/n_run", int(node), run):
                self.synths[node].is_running = bool(run)
            case ("/n_set", int(node), int(control), float(value)):
                self.synths[node].controls.set(control, value)
            case ("/n_map" | "/n_mapa" as how, int(node), int(control), int(bus)):
                self.synths[node].controls.map(control, bus, to_audio=how == "/n_mapa")
            case _:
                raise NotImplementedError(message)

    def free_ended(self, nodes: list[int]) -> None:
        for node in nodes:
            if node in self.synths and self.synths[node].has_ended:
                self.synths.pop(node).destroy()

    def order(self) -> list[int]:
        return [node for group in self.groups.values() for node in group]


def render(score: Score, kind: Kind) -> Samples:
    """Raises model_units.Ambiguous for a score whose sound the instruction does not settle."""
    model = Model(Buses(score.block_size, score.rate_hz))
    blocks = []
    for block in range(score.blocks):
        model.buses.block = block
        # A synth that freed itself goes before anything else in supernova, in its turn in scsynth.
        if kind == "supernova":
            model.free_ended(model.order())
        for command in (it for it in score.ordered_commands() if it.block == block):
            model.perform(command.message, command.offset)
        for node in model.order():
            model.free_ended([node])
            if node in model.synths and model.synths[node].is_running:
                model.synths[node].run_block()
        blocks.append([model.buses.present(bus).copy() for bus in range(score.channels)])
    return np.concatenate(np.array(blocks).transpose(0, 2, 1))
