"""Has sclang write and read definitions, and holds the bytes against the instruction."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from scverifier.definitions import reporter
from scverifier.servers import Failure, read_output, scratch_folder
from scverifier.synthdef import (
    FROM_CONTROL,
    FormatError,
    Request,
    SynthDef,
    decode_file,
    encode_unsized,
    join_file,
    sized,
)
from solvable.kit.upstream import Runner

_INTERPRETER = "/usr/local/libexec/sclang"
_MOST_BYTES = 1 << 20
_SERVER_BLOCK_SIZE = 64
_ARGUMENTS = "|out, freq = 440, list = #[1, 2, 4], i_first = 2, t_bang = 4, a_wave = 8, last = 16|"
_PREAMBLE = "var wrapped = SynthDef.wrap { |inner = 8| inner }; \\named.ir(2); \\pair.kr([2, 4]);"
# Each way to a control, with the name that it has in the file and its distance from that name.
_CONTROLS = {
    "freq": ("freq", 0),
    "list[2]": ("list", 2),
    "i_first": ("i_first", 0),
    "t_bang": ("t_bang", 0),
    "a_wave": ("a_wave", 0),
    "last": ("last", 0),
    "\\named.ir(2)": ("named", 0),
    "\\pair.kr([2, 4])[1]": ("pair", 1),
    "wrapped": ("inner", 0),
}
_BLOCK_SIZES = (1, 2, 16, 4.0, 0, 3, 2.5, -1, 128)
_FACTORS = (1, 2, 8, 1024, 4.0, 0, 0.5, 2.5, -1, 2048)
_MISUSES = (
    "Reblock(SinOsc.kr)",
    "Resample(\\x.kr(2) * 2)",
    "Reblock(In.kr(0))",
    'Resample("2")',
    "Reblock([1, 2])",
    "Resample({ 2 })",
    "Reblock(1); Reblock(1)",
    "Resample(2); SynthDef.wrap { Resample(\\x.ir(2)) }",
)

Argument = str | float | None


@dataclass(frozen=True)
class Source:
    """A SynthDef in the language. Each argument is a key of _CONTROLS, a number, or absent."""

    name: str
    block_size: Argument
    factor: Argument
    lags: bool
    has_variants: bool

    def code(self, with_classes: bool = True) -> str:
        calls = {"Reblock": self.block_size, "Resample": self.factor}
        first, last = (
            f"{name}({it});" if it is not None and with_classes else ""
            for name, it in calls.items()
        )
        rates = "[0, 0.1]" if self.lags else "nil"
        variants = "(low: [freq: 2])" if self.has_variants else "nil"
        body = f"{_PREAMBLE} {first} Out.ar(out, SinOsc.ar(freq) * a_wave); {last}"
        return f"SynthDef('{self.name}', {{ {_ARGUMENTS} {body} }}, {rates}, variants: {variants})"

    def request(self, written: SynthDef) -> Request:
        def fields(argument: Argument) -> tuple[float, int]:
            if isinstance(argument, str):
                name, distance = _CONTROLS[argument]
                return FROM_CONTROL, dict(written.control_names).get(name, -99) + distance
            return (0, 0) if argument in (None, FROM_CONTROL) else (argument or 0, 0)

        (block_size, block_size_control), factor = fields(self.block_size), fields(self.factor)
        return Request(int(block_size) if block_size % 1 == 0 else 0, block_size_control, *factor)


@dataclass(frozen=True)
class Sclang:
    tree: Path
    runner: Runner

    def run(
        self, lines: Sequence[str], wanted: Sequence[str], given: Mapping[str, bytes]
    ) -> dict[str, bytes]:
        """Each line is tried by itself. Returns the wanted files that were written."""
        save = '~save = { |name, bytes| File.use(name, "wb", { |file| file.putAll(bytes) }) };'
        # Compiled one by one, or a missing class would keep sclang from ever reaching its exit.
        tries = (f"{{ {json.dumps(it)}.interpret }}" for it in lines)
        script = [save, *(f"try {it} {{ |error| error.errorString.postln }};" for it in tries)]
        with scratch_folder() as folder:
            configuration = {"includePaths": [str(self.tree / "SCClassLibrary")]}
            (folder / "classes.yaml").write_text(json.dumps(configuration), encoding="utf-8")
            (folder / "script.scd").write_text("\n".join([*script, "0.exit"]), encoding="utf-8")
            for name, content in given.items():
                (folder / name).write_bytes(content)
            argv = ["env", f"HOME={folder}", _INTERPRETER, "-a", "-l", "classes.yaml", "script.scd"]
            finished = self.runner.run(argv, folder)
            if finished.status != 0:
                raise Failure(f"sclang {finished.describe()}")
            return {
                it: read_output(folder / it, _MOST_BYTES) for it in wanted if (folder / it).exists()
            }


def _draw_sources(rng: Random) -> list[Source]:
    block_sizes: list[Argument] = [*_CONTROLS, *_BLOCK_SIZES, None]
    factors: list[Argument] = [*_CONTROLS, *_FACTORS, None]
    pairs = [(it, rng.choice(factors[:-1])) for it in block_sizes]
    pairs += [(rng.choice(block_sizes[:-1]), it) for it in factors]
    return [
        Source(f"def{rng.randrange(1000)}x{k}", *pair, rng.random() < 0.3, rng.random() < 0.3)
        for k, pair in enumerate(pairs)
    ]


def writing_problems(sclang: Sclang, unpatched: Sclang, rng: Random) -> Iterator[str]:
    sources = _draw_sources(rng)
    plain = [f'~save.("{it.name}-plain", {it.code(False)}.asBytes)' for it in sources]
    plain_names = [f"{it.name}-plain" for it in sources]
    before = unpatched.run(plain, plain_names, {})
    mixed = [replace(sources[0], name="plain", block_size=None, factor=None), *sources[:3]]
    lines = [f'~save.("{it.name}", {it.code()}.asBytes)' for it in sources]
    lines.append(f'[{", ".join(it.code() for it in mixed)}].writeDefFile("mixed", "./")')
    lines += [
        f"try {{ SynthDef('bad', {{ {it}; Out.ar(0, DC.ar(0)) }}).asBytes }} "
        f'{{ |error| if(error.isKindOf(Error)) {{ ~save.("refused{k}", "yes") }} }}'
        for k, it in enumerate(_MISUSES)
    ]
    refusals = [f"refused{k}" for k in range(len(_MISUSES))]
    wanted = [*(it.name for it in sources), "mixed.scsyndef", *refusals, *plain_names]
    files = sclang.run([*lines, *plain], wanted, {})

    for source in sources:
        if files.get(f"{source.name}-plain") != before[f"{source.name}-plain"]:
            yield f"the bytes of {source.code(False)} have changed"
        (expected,) = decode_file(before[f"{source.name}-plain"])[1]
        yield from _file_problems(files.get(source.name), [source], expected)
    yield from _file_problems(files.get("mixed.scsyndef"), mixed, None)
    yield from (
        f"{it} threw no Error" for it, k in zip(_MISUSES, refusals, strict=True) if k not in files
    )


def _file_problems(
    content: bytes | None, sources: Sequence[Source], plain: SynthDef | None
) -> Iterator[str]:
    what = ", ".join(it.code() for it in sources)
    try:
        version, definitions = decode_file(content or b"")
    except FormatError as error:
        yield f"the file of {what} {error if content else 'was not written'}"
        return
    if version != 3 or [it.name for it in definitions] != [it.name for it in sources]:
        yield f"the file of {what} has the version {version} and {len(definitions)} definitions"
        return
    for source, written in zip(sources, definitions, strict=True):
        if _meaning(written.request or Request(), written) != _meaning(
            source.request(written), written
        ):
            yield f"{source.code()} was written with {written.request}"
        if plain and _outline(written) != _outline(plain):
            yield f"{source.code()} has other units, controls or variants than without them"


def _meaning(request: Request, definition: SynthDef) -> object:
    """The timing that it gives when no control is valid, and when each in turn is."""
    count = len(definition.controls)
    trials = [[2 if k == valid else 3 for k in range(count)] for valid in range(-1, count)]
    return [request.resolve(it, _SERVER_BLOCK_SIZE) for it in trials]


def _outline(definition: SynthDef) -> object:
    units = Counter((it.name, it.rate) for it in definition.units)
    return units, definition.controls, definition.control_names, definition.variants


def reading_problems(sclang: Sclang, rng: Random) -> Iterator[str]:
    """Each line of the script saves what it has read as text."""
    names = [f"read{rng.randrange(1000)}x{k}" for k in range(3)]
    defaults = [rng.randrange(99) for _ in names]
    encoded: list[bytes] = []
    for name, default in zip(names, defaults, strict=True):
        definition = reporter(name, Request(FROM_CONTROL, 1, 4, 0), [default])
        variants = tuple((f"{name}.v{k}", definition.controls) for k in range(len(encoded) ^ 1))
        unsized = encode_unsized(replace(definition, variants=variants))
        encoded.append(sized(unsized + rng.randbytes(7 * (len(encoded) == 1))))

    def defaults_in(table: str) -> str:
        default = f"{table}[it.asSymbol].controls[1].defaultValue.asInteger"
        return f"{json.dumps(names)}.collect {{ |it| {default} }}"

    stream = 'File.use("three.scsyndef", "rb", { |it| Int8Array.fill(it.length, { it.getInt8 }) })'
    own = "SynthDef('own', { |size = 7| Reblock(size); Out.ar(0, DC.ar(0)) })"
    questions = {
        defaults_in('SynthDesc.read("three.scsyndef")'): defaults,
        defaults_in('SynthDesc.read("three.scsyndef", true)'): defaults,
        defaults_in(f"SynthDesc.readFile(CollStream({stream}))"): defaults,
        defaults_in('SynthDescLib(\\other).read("three.scsyndef")'): defaults,
        f"[SynthDesc.defNameFromBytes({stream}).drop(4).split($x)[0].asInteger]": [
            int(names[0][4:-2])
        ],
        f"{own}.add; [SynthDescLib.global[\\own].controls[0].defaultValue.asInteger]": [7],
        f'{own}.store(\\other, "./"); [SynthDescLib.getLib(\\other)[\\own].outputs.size]': [1],
    }
    for name in ("Reblock", "Resample"):
        page = sclang.tree / f"HelpSource/Classes/{name}.schelp"
        questions[f'[SCDoc.parseFileFull("{page}").children.size]'] = [2]
    lines = [f'~save.("answer{k}", {{ {it} }}.value.join(" "))' for k, it in enumerate(questions)]
    wanted = [f"answer{k}" for k in range(len(lines))]
    files = sclang.run(lines, wanted, {"three.scsyndef": join_file(3, encoded)})
    for name, (question, expected) in zip(wanted, questions.items(), strict=True):
        answer = files.get(name, b"an error").decode(errors="replace")
        if answer != " ".join(map(str, expected)):
            yield f"{question} gave {answer[:100]}, not {expected}"
