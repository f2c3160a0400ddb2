"""Synths that do not hear each other. Each must sound as on an unpatched server of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from scverifier.cases import Case
from scverifier.graph import Graph
from scverifier.score import (
    FIRST_BLOCK,
    HEAD,
    SETUP_BLOCK,
    Command,
    Samples,
    Score,
    define,
    encode_sound,
)
from scverifier.servers import Server
from scverifier.synthdef import Rate, SynthDef, Timing

INPUT_CHANNELS = 2
_INPUT_BUFFER = 127
_PLAYER_NODE = 999


@dataclass(frozen=True)
class Part:
    """One synth, with all the commands that concern it, and the channels that it writes."""

    definition: SynthDef
    timing: Timing
    commands: tuple[Command, ...]
    channels: range
    label: str


@dataclass(frozen=True)
class Piece:
    """An ordinary synth plays `inputs` onto the buses from `input_bus`, from FIRST_BLOCK on."""

    block_size: int
    rate_hz: int
    blocks: int
    parts: Sequence[Part]
    inputs: Samples
    input_bus: int
    setup: tuple[Command, ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def channels(self) -> int:
        return max(it.channels.stop for it in self.parts)

    def score(self, version: int = 3) -> Score:
        """Before version 3, every synth is ordinary."""
        definitions = [it.definition.at(it.timing if version == 3 else None) for it in self.parts]
        commands = [define(it, version=version) for it in definitions]
        return self._score(self.parts, commands, Timing(self.block_size, 1))

    def own_score(self, timing: Timing) -> Score:
        """For the unpatched server: the synths of this timing, with their inputs held."""
        parts = [it for it in self.parts if it.timing == timing]
        return self._score(parts, [define(it.definition.at(None)) for it in parts], timing)

    def truth(self, unpatched: Server) -> Samples:
        expected = np.zeros((self.blocks * self.block_size, self.channels), np.float32)
        for timing in dict.fromkeys(it.timing for it in self.parts):
            decimated = unpatched.render(self.own_score(timing)).samples[:: timing.factor]
            for part in (it for it in self.parts if it.timing == timing):
                expected[:, part.channels] = decimated[:, part.channels]
        return expected

    def labels(self) -> list[str]:
        by_channel = {k: f"{it.timing}: {it.label}" for it in self.parts for k in it.channels}
        return [by_channel.get(channel, "nothing") for channel in range(self.channels)]

    def case(self, name: str) -> Case:
        return Case(name, self.score(), self.truth, self.labels())

    def ordinary_case(self, name: str, version: int) -> Case:
        """Version 3 is then given the server's own timing."""
        own = Timing(self.block_size, 1)
        piece = replace(self, parts=[replace(it, timing=own) for it in self.parts])
        truth = partial(rendered, piece.score(min(version, 2)))
        return Case(name, piece.score(version), truth, piece.labels())

    def _score(self, parts: Sequence[Part], definitions: list[Command], timing: Timing) -> Score:
        commands = [
            *definitions,
            *self.setup,
            define(self._player()),
            Command(SETUP_BLOCK, ("/b_allocRead", _INPUT_BUFFER, "inputs.au")),
            Command(FIRST_BLOCK, ("/s_new", "player", _PLAYER_NODE, HEAD, 0)),
            *(command for part in parts for command in part.commands),
        ]
        sub_blocks, rate_hz = timing.sub_blocks(self.block_size), self.rate_hz * timing.factor
        if sub_blocks > 1:
            in_order = sorted(commands, key=lambda it: (it.block, it.offset))
            commands = [_on_own_server(it, timing, sub_blocks) for it in in_order]
        held = encode_sound(np.repeat(self.inputs, timing.factor, axis=0), rate_hz)
        return Score(
            block_size=timing.block_size,
            rate_hz=rate_hz,
            blocks=self.blocks * sub_blocks,
            channels=self.channels,
            commands=tuple(commands),
            files={**self.files, "inputs.au": held},
        )

    def _player(self) -> SynthDef:
        graph = Graph()
        frame = graph.ar("Phasor", 0, 1, 0, 1 << 24, 0)
        channels = graph.add("BufRd", Rate.AUDIO, [_INPUT_BUFFER, frame, 1, 1], INPUT_CHANNELS)
        graph.out(self.input_bus, *channels)
        return graph.definition("player")


def _on_own_server(command: Command, timing: Timing, sub_blocks: int) -> Command:
    own_sample = command.offset * timing.factor if command.is_timed else 0
    sub_block, offset = divmod(own_sample, timing.block_size)
    return Command(command.block * sub_blocks + sub_block, command.message, offset)


def rendered(score: Score, server: Server) -> Samples:
    return server.render(score).samples


def noise(seed: int, frames: int, channels: int = INPUT_CHANNELS) -> Samples:
    return np.random.default_rng(seed).uniform(-1, 1, (frames, channels)).astype(np.float32)
