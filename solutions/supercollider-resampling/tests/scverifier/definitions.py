"""Cases for the definition file: where a synth's timing comes from, and what is refused.

Each synth reports its block size and its rate, whose right values follow from the instruction.
"""

import math
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from scverifier import osc
from scverifier.cases import Case
from scverifier.graph import Graph
from scverifier.score import (
    FIRST_BLOCK,
    FIRST_SYNTH,
    KINDS,
    SETUP_BLOCK,
    TAIL,
    Command,
    Kind,
    Samples,
    Score,
    define,
)
from scverifier.servers import Server
from scverifier.synthdef import (
    CONSTANT,
    FROM_CONTROL,
    MAX_FACTOR,
    Rate,
    Request,
    SynthDef,
    Timing,
    encode_file,
    encode_unsized,
    join_file,
    sized,
)
from scverifier.timings import RATES_HZ, draw_converted, powers_of_two

_BLOCKS = 6
_CONTROLS = 6  # the first is the bus
_INT32_MAX = (1 << 31) - 1


def reporter(name: str, request: Request | None, defaults: Sequence[float] = ()) -> SynthDef:
    graph = Graph()
    values = [0, *defaults, *[3] * (_CONTROLS - 1 - len(defaults))]
    bus, *_ = graph.controls(values[:3], rate=Rate.SCALAR)
    graph.controls(values[3:])
    graph.out(bus, *(graph.held(graph.ir(it)) for it in ("BlockSize", "SampleRate")))
    return replace(graph.definition(name), request=request)


@dataclass
class RollCall:
    """Starts reporters, and notes what each must say. One that is not loaded says nothing."""

    block_size: int
    rate_hz: int
    commands: list[Command] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    answers: list[Mapping[Kind, Timing | None]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    def send(self, file: bytes, from_disk: bool = False) -> None:
        name = f"{len(self.files)}.scsyndef"
        self.files |= {name: file} if from_disk else {}
        message = ("/d_load", name) if from_disk else ("/d_recv", file)
        self.commands.append(Command(SETUP_BLOCK, message))

    def call(
        self,
        name: str,
        answer: Timing | None,
        why: str,
        arguments: osc.Message = (),
        kinds: Sequence[Kind] = KINDS,
        group: int = 0,
        block: int = FIRST_BLOCK,
    ) -> int:
        node, bus = FIRST_SYNTH + len(self.answers), len(self.labels)
        message = ("/s_new", name, node, TAIL, group, 0, bus, *arguments)
        self.commands.append(Command(block, message))
        self.answers.append({kind: answer if kind in kinds else None for kind in KINDS})
        self.labels += [f"the {it} of {name}, {why}" for it in ("block size", "rate")]
        return node

    def case(self, name: str) -> Case:
        commands, channels = tuple(self.commands), len(self.labels)
        score = Score(self.block_size, self.rate_hz, _BLOCKS, channels, commands, self.files)

        def truth(unpatched: Server) -> Samples:
            timings = [it[unpatched.kind] or Timing(0, 0) for it in self.answers]
            row = [value for it in timings for value in (it.block_size, it.factor * self.rate_hz)]
            expected = np.zeros((score.frames, channels), np.float32)
            expected[FIRST_BLOCK * self.block_size :] = row
            return expected

        return Case(name, score, truth, self.labels)


def _roll_call(rng: Random) -> RollCall:
    return RollCall(rng.choice((16, 64, 256)), rng.choice(RATES_HZ))


def _block_sizes(most: int) -> list[int]:
    return [*powers_of_two(most), 0, 3, 12, most - 1, 2 * most, 1 << 30, _INT32_MAX, -2, -most]


def _factors() -> list[float]:
    odd = [0, 0.5, 0.25, 1.5, 2.5, 3, 24, -2, 2 * MAX_FACTOR, 2.0**40, math.inf, math.nan]
    return [*map(float, powers_of_two(MAX_FACTOR)), *odd]


def _constants(rng: Random) -> RollCall:
    roll = _roll_call(rng)
    block_sizes, factors = _block_sizes(roll.block_size), _factors()
    requests = [Request(it, rng.randrange(9), rng.choice(factors), 1) for it in block_sizes]
    requests += [Request(rng.choice(block_sizes), 2, it, rng.randrange(9)) for it in factors]
    for index in (-1, _CONTROLS, _INT32_MAX, -_INT32_MAX):
        requests += [Request(FROM_CONTROL, index, 2, 0), Request(2, 0, FROM_CONTROL, index)]
    encoded = []
    for number, request in enumerate(requests):
        definition = reporter(f"constant{number}", request, [2] * (_CONTROLS - 1))
        encoded.append(sized(encode_unsized(definition) + rng.randbytes(rng.choice((0, 0, 3, 40)))))
        roll.call(
            definition.name, request.resolve(definition.controls, roll.block_size), str(request)
        )
    half = len(encoded) // 2
    roll.send(join_file(3, encoded[:half]))
    roll.send(join_file(3, encoded[half:]), from_disk=True)
    return roll


def _controls(rng: Random) -> RollCall:
    """A control counts as it is after the commands on the sample where the synth starts."""
    roll = _roll_call(rng)
    choices = [
        [*map(float, _block_sizes(roll.block_size)), 2.5, 0.5, -1.0, math.nan],
        [*_factors(), -1],
    ]
    ways = ("default", "argument", "set at once", "mapped")
    for number in range(60):
        indices, way = rng.sample(range(1, _CONTROLS), 2), ways[number % len(ways)]
        values = {k: float(rng.choice(it)) for k, it in zip(indices, choices, strict=True)}
        controls = [values.get(k, 4) for k in range(_CONTROLS)]
        request = Request(FROM_CONTROL, indices[0], FROM_CONTROL, indices[1])
        if number % 5 == 0:
            request = rng.choice((replace(request, block_size=4), replace(request, factor=2)))
        name = f"controlled{number}"
        roll.send(
            encode_file([reporter(name, request, controls[1:] if way == "default" else [8] * 5)])
        )
        pairs = tuple(it for pair in values.items() for it in pair)
        answer = request.resolve(controls, roll.block_size)
        node = roll.call(
            name, answer, f"{request}, {way}: {values}", pairs if way == "argument" else ()
        )
        if way == "set at once":
            roll.commands.append(Command(FIRST_BLOCK, ("/n_set", node, *pairs)))
        for bus, (index, value) in enumerate(values.items() if way == "mapped" else (), 2 * number):
            roll.commands.append(Command(SETUP_BLOCK, ("/c_set", bus, value)))
            roll.commands.append(Command(FIRST_BLOCK, ("/n_map", node, index, bus)))
        too_late = ("/n_set", node, indices[0], 1, indices[1], 16)
        roll.commands.append(Command(FIRST_BLOCK + rng.randrange(2), too_late, offset=1))
    return roll


def _paused_starts(rng: Random) -> RollCall:
    """The controls are read at the start, though the synth or its group is paused then."""
    roll, group, start = _roll_call(rng), 1, FIRST_BLOCK - 1
    roll.send(encode_file([reporter("paused", Request(FROM_CONTROL, 1, FROM_CONTROL, 2))]))
    roll.commands.append(Command(start, ("/g_new", group, TAIL, 0)))
    roll.commands.append(Command(FIRST_BLOCK, ("/n_run", group, 1)))
    for number in range(8):
        timing, is_in_group = draw_converted(rng, roll.block_size, 1024), number % 2 == 1
        arguments = (1, timing.block_size, 2, timing.factor)
        why = f"which starts {'in a paused group' if is_in_group else 'paused'}"
        node = roll.call("paused", timing, why, arguments, group=group * is_in_group, block=start)
        too_late = ("/n_set", node, 1, 0, 2, 0)
        roll.commands += [
            Command(start, ("/n_run", node, int(is_in_group))),
            rng.choice((Command(start, too_late, offset=1), Command(FIRST_BLOCK, too_late))),
            Command(FIRST_BLOCK, ("/n_run", node, 1)),
        ]
    # Last, since supernova pauses only the nodes that a group holds by then.
    roll.commands.append(Command(start, ("/n_run", group, 0)))
    return roll


def _variants(rng: Random) -> RollCall:
    roll, definitions = _roll_call(rng), []
    for name in ("first", "second", "third"):
        timings = [draw_converted(rng, roll.block_size, 1024) for _ in range(rng.randint(2, 4))]
        request = Request(FROM_CONTROL, 1, FROM_CONTROL, 2)
        if name == "second":
            request = Request.of(timings[0])
        controls = [(0.0, it.block_size, it.factor, 3, 3, 3) for it in timings]
        variants = tuple((f"{name}.v{k}", it) for k, it in enumerate(controls[1:]))
        definitions.append(replace(reporter(name, request, controls[0][1:]), variants=variants))
        roll.call(name, timings[0], "which has variants")
        for variant, values in variants:
            answer = request.resolve(values, roll.block_size)
            roll.call(variant, answer, "a variant", kinds=["scsynth"])
    roll.send(encode_file(definitions))
    return roll


def _redefinitions(rng: Random) -> RollCall:
    """A synth keeps its timing when its definition is replaced or removed."""
    roll = _roll_call(rng)
    for name in ("replaced", "removed"):
        timing = draw_converted(rng, roll.block_size, 1024)
        roll.send(encode_file([reporter(name, Request.of(timing))]))
        roll.call(name, timing, "while it runs")
    roll.commands += [
        Command(FIRST_BLOCK + 1, ("/d_recv", encode_file([reporter("replaced", None)]))),
        Command(FIRST_BLOCK + 1, ("/d_free", "removed")),
    ]
    for version in (1, 2):
        name = f"version{version}"
        roll.send(encode_file([reporter(name, Request(1, 0, 2, 0))]))
        roll.commands.append(define(reporter(name, None), version=version))
        roll.call(name, Timing(roll.block_size, 1), "which replaced one of version 3")
    return roll


def definition_cases(rng: Random) -> Iterator[Case]:
    for draw in (_constants, _controls, _paused_starts, _variants, _redefinitions):
        yield draw(rng).case(draw.__name__.strip("_"))


def spoilt(rng: Random, good: SynthDef) -> Iterator[tuple[str, bytes]]:
    """What is wrong with each, and its bytes less the size."""
    whole, last = encode_unsized(good), len(good.units) - 1

    def with_unit(index: int, **changes: object) -> bytes:
        units = list(good.units)
        units[index] = replace(units[index], **changes)  # type: ignore[arg-type]
        return encode_unsized(replace(good, units=tuple(units)))

    def with_input(source: int, index: int) -> bytes:
        return with_unit(last, inputs=((source, index), *good.units[last].inputs[1:]))

    def with_count(start: int, count: int, code: str = "i") -> bytes:
        packed = struct.pack(f">{code}", count)
        return whole[:start] + packed + whole[start + len(packed) :]

    for size in (0, len(whole) - 1, len(whole) - 16, *rng.sample(range(len(whole)), 4)):
        yield f"cut to {size} bytes", whole[:size]
    constants = 1 + len(good.name)
    controls = constants + 4 + 4 * len(good.constants)
    names = controls + 4 + 4 * len(good.controls)
    units = names + 4 + sum(5 + len(name) for name, _ in good.control_names)
    inputs = units + 4 + 2 + len(good.units[0].name)
    counts = {"constants": constants, "controls": controls, "names": names, "units": units}
    for what, start in (counts | {"inputs": inputs, "outputs": inputs + 4}).items():
        for count in (rng.choice((-1, -_INT32_MAX)), rng.choice((1 << 30, _INT32_MAX))):
            yield f"with {count} {what}", with_count(start, count)
    for count in (-1, 1):
        yield f"with {count} variants", with_count(len(whole) - 18, count, "h")
    for index in (-1, len(good.constants)):
        yield f"with the constant {index}", with_input(CONSTANT, index)
    for source in (-2, last, last + 1):
        yield f"with an input from the unit {source}", with_input(source, 0)
    for output in (-1, len(good.units[0].output_rates)):
        yield f"with an input from the output {output}", with_input(0, output)
    for index in (-1, _CONTROLS):
        named = replace(good, control_names=(("missing", index),))
        yield f"naming the control {index}", encode_unsized(named)
    for first in (-1, good.units[1].special_index + 1):
        name = rng.choice(("Control", "TrigControl"))
        yield f"with a {name} from {first} on", with_unit(1, name=name, special_index=first)
    yield "with a unit that is not installed", with_unit(last, name="NoSuchUnit")


def _bad_neighbours(rng: Random, from_disk: bool) -> RollCall:
    """Each bad definition would replace a good one of its name, and stands between two others."""
    roll, stays, comes = _roll_call(rng), Timing(2, 1), Timing(4, 2)
    kinds = len(list(spoilt(Random(0), reporter("bad00", Request()))))
    for number in range(kinds):
        name = f"bad{number:02}"
        why, bad = list(spoilt(rng, reporter(name, Request(8, 0, 4, 0))))[number]
        before, after = (reporter(f"{it}{number}", Request.of(comes)) for it in ("before", "after"))
        roll.send(encode_file([reporter(name, Request.of(stays))]))
        encoded = [encode_unsized(before), bad, encode_unsized(after)]
        roll.send(join_file(3, [sized(it) for it in encoded]), from_disk)
        roll.call(name, stays, f"after one {why} was sent")
        roll.call(before.name, comes, f"which came before one {why}")
        roll.call(after.name, comes, f"which came after one {why}")
    return roll


def _bad_files(rng: Random, from_disk: bool) -> RollCall:
    roll, timing = _roll_call(rng), Timing(4, 2)
    endings: dict[str, Callable[[bytes], bytes]] = {
        "is missing": lambda _: b"",
        "ends in its size": lambda it: sized(it)[:2],
        "lacks a byte": lambda it: sized(it)[:-1],
        "is cut short": lambda it: sized(it)[: rng.randrange(4, len(it))],
        "claims a byte more": lambda it: sized(it + b"\0")[:-1],
    }
    for size in (0, 3, -8, _INT32_MAX):
        endings[f"has the size {size}"] = lambda it, size=size: struct.pack(">i", size) + it  # type: ignore[misc]
    for number, (why, ending) in enumerate(endings.items()):
        good, bad = (reporter(f"{it}{number}", Request.of(timing)) for it in ("good", "bad"))
        roll.send(
            join_file(3, [sized(encode_unsized(good)), ending(encode_unsized(bad))]), from_disk
        )
        roll.call(good.name, timing, f"which came before one that {why}")
        roll.call(bad.name, None, f"which {why}")
    for size in (8, 9):
        roll.send(join_file(3, [b""])[:size], from_disk)
    return roll


def malformed_cases(rng: Random) -> Iterator[Case]:
    for how in ("received", "loaded"):
        yield _bad_neighbours(rng, how == "loaded").case(f"bad-definitions-{how}")
        yield _bad_files(rng, how == "loaded").case(f"bad-files-{how}")
