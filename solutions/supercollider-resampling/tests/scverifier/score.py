"""A score for either server to render to a file, with its commands placed by the sample."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from scverifier import osc
from scverifier.synthdef import SynthDef, encode_file

Samples = NDArray[np.float32]
Kind = Literal["scsynth", "supernova"]
KINDS: tuple[Kind, ...] = ("scsynth", "supernova")
AUDIO_BUSES = 256
CONTROL_BUSES = 512
SETUP_BLOCK = 1
FIRST_BLOCK = 2
HEAD, TAIL = 0, 1  # add actions
FIRST_SYNTH = 1000  # the nodes before it are groups, or ordinary synths that serve the others
_AU_FLOAT = 6
_TIMED = ("/n_set", "/n_setn", "/n_fill", "/n_map", "/n_mapn", "/n_mapa", "/n_mapan", "/u_cmd")


@dataclass(frozen=True)
class Command:
    """It is due a quarter of a sample after `offset`, so that no rounding moves it."""

    block: int
    message: osc.Message
    offset: int = 0

    @property
    def is_timed(self) -> bool:
        """Whether it acts on a converted synth in the middle of a block."""
        match self.message:
            case ("/n_run" | "/n_free", int(node), *_) | ("/s_new", _, int(node), *_):
                return node >= FIRST_SYNTH
        return self.message[0] in _TIMED


def define(*definitions: SynthDef, version: int | None = None) -> Command:
    return Command(SETUP_BLOCK, ("/d_recv", encode_file(definitions, version)))


@dataclass(frozen=True)
class Score:
    """`files` are put beside it. `threads` is the number of supernova's audio threads."""

    block_size: int
    rate_hz: int
    blocks: int
    channels: int
    commands: tuple[Command, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    threads: int = 1

    @property
    def frames(self) -> int:
        return self.blocks * self.block_size

    def ordered_commands(self) -> list[Command]:
        return sorted(self.commands, key=lambda it: (it.block, it.offset))

    def write(self, folder: Path, kind: Kind) -> None:
        commands = [*self.ordered_commands(), Command(self.blocks + 2, ("/c_set", 0, 0.0))]
        bundles = (
            osc.bundle(time_tag, (it.message for it in group))
            for time_tag, group in groupby(commands, lambda it: self._time_tag(it, kind))
        )
        (folder / "score.osc").write_bytes(b"".join(map(osc.with_size, bundles)))
        for name, content in self.files.items():
            (folder / name).write_bytes(content)

    def arguments(self, kind: Kind) -> list[str]:
        options = {"z": self.block_size, "i": 0, "o": self.channels, "a": AUDIO_BUSES, "b": 128}
        options |= {"c": CONTROL_BUSES, "w": 512, "m": 65536, "D": 0}
        options |= {"T": self.threads} if kind == "supernova" else {}
        words = [word for key, value in options.items() for word in (f"-{key}", str(value))]
        return [*words, "-N", "score.osc", "_", "out.au", str(self.rate_hz), "next", "float"]

    def _time_tag(self, command: Command, kind: Kind) -> int:
        """Each server rounds a block's duration in its own way, and supernova runs a block late."""
        if kind == "scsynth":
            block, duration = command.block, int(self.block_size / (self.rate_hz / osc.UNITS_PER_S))
        else:
            sample_duration = np.float32(osc.UNITS_PER_S) / np.float32(self.rate_hz)
            block, duration = command.block - 1, int(self.block_size * sample_duration)
        return block * duration + int(duration * (command.offset + 0.25) / self.block_size)


def encode_sound(samples: Samples, rate_hz: int) -> bytes:
    """Frames by channels, as a Sun AU file. Python's own modules write no float samples."""
    data = samples.astype(">f4").tobytes()
    return struct.pack(">4s5I", b".snd", 24, len(data), _AU_FLOAT, rate_hz, samples.shape[1]) + data


def decode_sound(content: bytes, frames: int, channels: int) -> Samples:
    """Its first frames. Raises ValueError if it has fewer."""
    start = int.from_bytes(content[4:8])
    samples = np.frombuffer(content, ">f4", frames * channels, start)
    return samples.astype(np.float32).reshape(frames, channels)
