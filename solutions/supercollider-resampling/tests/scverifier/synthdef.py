"""Synth definitions, and versions 1 to 3 of their file. Needs only the standard library."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

FROM_CONTROL = -1
CONSTANT = -1
MAX_FACTOR = 1024


class Rate(IntEnum):
    SCALAR = 0
    CONTROL = 1
    AUDIO = 2
    DEMAND = 3


@dataclass(frozen=True)
class Timing:
    """What a synth runs at."""

    block_size: int
    factor: int

    def sub_blocks(self, server_block_size: int) -> int:
        return server_block_size * self.factor // self.block_size

    def start_of(self, offset: int) -> int:
        """The first bus sample of the sub-block that holds this one."""
        return offset - offset % max(1, self.block_size // self.factor)

    def __str__(self) -> str:
        return f"n = {self.block_size}, f = {self.factor}"


@dataclass(frozen=True)
class Request:
    """The four fields that version 3 appends to a definition."""

    block_size: int = 0
    block_size_control: int = 0
    factor: float = 0
    factor_control: int = 0

    @classmethod
    def of(cls, timing: Timing) -> "Request":
        return cls(block_size=timing.block_size, factor=timing.factor)

    def resolve(self, controls: Sequence[float], server_block_size: int) -> Timing:
        def valid(value: float, control: int, most: int) -> int | None:
            if value == FROM_CONTROL and 0 <= control < len(controls):
                value = controls[control]
            return next((1 << k for k in range(most.bit_length()) if value == 1 << k), None)

        block_size = valid(self.block_size, self.block_size_control, server_block_size)
        factor = valid(self.factor, self.factor_control, MAX_FACTOR)
        return Timing(block_size or server_block_size, factor or 1)


@dataclass(frozen=True)
class Unit:
    """Each input is a unit and its output, or CONSTANT and the constant's index."""

    name: str
    rate: int
    inputs: tuple[tuple[int, int], ...]
    output_rates: tuple[int, ...]
    special_index: int = 0


@dataclass(frozen=True)
class SynthDef:
    """Without a `request`, it can be written in any version."""

    name: str
    constants: tuple[float, ...]
    controls: tuple[float, ...]
    control_names: tuple[tuple[str, int], ...]
    units: tuple[Unit, ...]
    variants: tuple[tuple[str, tuple[float, ...]], ...] = ()
    request: Request | None = None

    def at(self, timing: Timing | None) -> "SynthDef":
        return replace(self, request=Request.of(timing) if timing else None)


def _pascal(text: str) -> bytes:
    return bytes([len(text)]) + text.encode("latin-1")


def _floats(values: Sequence[float]) -> bytes:
    return struct.pack(f">{len(values)}f", *values)


def encode_body(definition: SynthDef, version: int = 2) -> bytes:
    """From the name to the variants."""

    def counts(*numbers: int) -> bytes:
        return struct.pack(f">{len(numbers)}{'h' if version == 1 else 'i'}", *numbers)

    parts = [_pascal(definition.name)]
    for values in (definition.constants, definition.controls):
        parts += [counts(len(values)), _floats(values)]
    parts.append(counts(len(definition.control_names)))
    parts += [_pascal(name) + counts(index) for name, index in definition.control_names]
    parts.append(counts(len(definition.units)))
    for unit in definition.units:
        parts += [_pascal(unit.name), bytes([unit.rate])]
        parts += [counts(len(unit.inputs), len(unit.output_rates))]
        parts += [struct.pack(">h", unit.special_index), *(counts(*it) for it in unit.inputs)]
        parts.append(bytes(unit.output_rates))
    parts.append(struct.pack(">h", len(definition.variants)))
    parts += [_pascal(name) + _floats(values) for name, values in definition.variants]
    return b"".join(parts)


def encode_unsized(definition: SynthDef) -> bytes:
    """A definition of version 3, less its size."""
    it = definition.request or Request()
    fields = it.block_size, it.block_size_control, it.factor, it.factor_control
    return encode_body(definition) + struct.pack(">iifi", *fields)


def sized(unsized: bytes) -> bytes:
    return struct.pack(">i", len(unsized) + 4) + unsized


def join_file(version: int, encoded: Sequence[bytes]) -> bytes:
    return b"SCgf" + struct.pack(">ih", version, len(encoded)) + b"".join(encoded)


def encode_file(definitions: Sequence[SynthDef], version: int | None = None) -> bytes:
    """By default in version 3 if one of them needs it, and else in version 2."""
    version = version or (3 if any(it.request for it in definitions) else 2)
    if version == 3:
        return join_file(3, [sized(encode_unsized(it)) for it in definitions])
    return join_file(version, [encode_body(it, version) for it in definitions])


class FormatError(Exception):
    """Says what is wrong with a definition file, and at which byte."""


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0
        self.count_code = "i"

    def require(self, condition: bool, problem: str) -> None:
        if not condition:
            raise FormatError(f"{problem}, before byte {self.position}")

    def take(self, size: int) -> bytes:
        if not 0 <= size <= len(self.data) - self.position:
            raise FormatError(f"ends too soon for what byte {self.position} begins")
        self.position += size
        return self.data[self.position - size : self.position]

    def fields(self, codes: str) -> tuple[Any, ...]:
        return struct.unpack(f">{codes}", self.take(struct.calcsize(f">{codes}")))

    def index(self) -> int:
        return int(self.fields(self.count_code)[0])

    def count(self) -> int:
        count = self.index()
        self.require(0 <= count <= len(self.data), f"has a count of {count}")
        return count

    def text(self) -> str:
        return self.take(self.take(1)[0]).decode("latin-1")

    def definition(self, version: int) -> SynthDef:
        start = self.position
        size = self.count() if version == 3 else None
        name = self.text()
        constants = self.fields(f"{self.count()}f")
        controls = self.fields(f"{self.count()}f")
        names = tuple((self.text(), self.index()) for _ in range(self.count()))
        self.require(all(0 <= it < len(controls) for _, it in names), "names a missing control")
        units: list[Unit] = []
        for _ in range(self.count()):
            units.append(self.unit(units, len(constants)))
        (variant_count,) = self.fields("H")
        variants = [(self.text(), self.fields(f"{len(controls)}f")) for _ in range(variant_count)]
        definition = SynthDef(name, constants, controls, names, tuple(units), tuple(variants))
        if size is None:
            return definition
        request = Request(*self.fields("iifi"))
        self.require(start + size >= self.position, f"{name} is longer than its size says")
        self.take(start + size - self.position)
        return replace(definition, request=request)

    def unit(self, earlier: Sequence[Unit], constant_count: int) -> Unit:
        name, (rate,) = self.text(), self.fields("B")
        self.require(rate in tuple(Rate), f"gives {name} the rate {rate}")
        input_count, output_count = self.count(), self.count()
        (special_index,) = self.fields("h")
        inputs = tuple((self.index(), self.index()) for _ in range(input_count))
        for source, index in inputs:
            self.require(CONSTANT <= source < len(earlier), f"feeds {name} from no earlier unit")
            size = constant_count if source == CONSTANT else len(earlier[source].output_rates)
            self.require(0 <= index < size, f"feeds {name} from a missing output or constant")
        return Unit(name, rate, inputs, tuple(self.take(output_count)), special_index)


def decode_file(data: bytes) -> tuple[int, list[SynthDef]]:
    """Its version and its definitions. Raises FormatError."""
    if not data.startswith(b"SCgf"):
        raise FormatError("does not begin with SCgf")
    reader = _Reader(data)
    _, version, count = reader.fields("4siH")
    reader.require(version in (1, 2, 3), f"has the version {version}, not 1, 2 or 3")
    reader.count_code = "h" if version == 1 else "i"
    return version, [reader.definition(version) for _ in range(count)]
