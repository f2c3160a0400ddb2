"""Entities that break the format. The release, which does not look into them, writes the table."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from wcverifier.encoding import BLOB_INDEX, INLINE, encode_entity, varint
from wcverifier.options import OF_DATABASE, OF_FAMILY, open_command, starting
from wcverifier.records import Record
from wcverifier.steps import Item, Step


def damaged_steps(rng: Random) -> list[Step]:
    columns = {name: rng.randbytes(rng.randint(1, 200)) for name in ("", "left", "right")}
    sound = [(name.encode(), INLINE, value) for name, value in columns.items()]
    entities = dict(_damaged(rng, sound))
    families = dict.fromkeys("ab", starting(OF_FAMILY))
    opening = Step(open_command(starting(OF_DATABASE), families))
    writes = [
        opening,
        Step("put a plain 500@0"),
        *(Step(f"raw-entity a {key} {it.hex()}") for key, it in entities.items()),
        Step("entity a sound left=9@0"),
        Step("flush a"),
    ]
    steps = [*(replace(it, library="unpatched") for it in writes), opening]
    sound_item = Item({Record().edited("left=9@0").shown()})
    # It needs a blob, so it may share the fate of its batch.
    plain_item = Item({Record().edited("=500@0").shown(), "error"})
    for key in entities:
        steps += [
            Step(f"read get-entity a - {key}", [Item({"error"})]),
            Step(f"read scan a - >{key}", [Item({"error"})]),
            Step(f"read scan a lazy <{key}", [Item({"error"})]),
            Step(f"read multi-get-entity a - {key}", [Item({"error"})]),
            Step(f"read multi-get-entity a - {key} plain", [Item({"error"}), plain_item]),
        ]
    steps.append(Step("read get-entity a - sound", [sound_item]))
    return [replace(step, line=number) for number, step in enumerate(steps, start=1)]


def _damaged(rng: Random, sound: list[tuple[bytes, int, bytes]]) -> Iterator[tuple[str, bytes]]:
    whole = encode_entity(sound)
    for length in {*range(1, 16), *rng.sample(range(16, len(whole)), 3), len(whole) - 1}:
        yield f"cut_at_{length}", whole[:length]
    yield "trailing_byte", whole + b"\0"
    yield "version_3", b"\3" + whole[1:]
    yield "huge_count", b"\2" + varint(2**32 - 1) + whole[2:]
    yield "out_of_order", encode_entity(sound[::-1])
    yield "name_twice", encode_entity([*sound, sound[-1]])
    yield "unknown_type", encode_entity([*sound, (b"z", rng.choice((0, 2, 0x16, 0xFF)), b"1")])
    for position, section in enumerate(("name_sizes", "value_sizes", "names"), start=2):
        for word, change in (("long", 1), ("short", -1)):
            size = bytes([whole[position] + change])
            yield f"{word}_{section}", whole[:position] + size + whole[position + 1 :]
    place = varint(100) + varint(50) + b"\0"
    indexes = {
        "empty_index": b"",
        "short_index": b"\1\5",
        "inlined_index": b"\0\5value",
        "missing_file": b"\1" + varint(rng.randint(1000, 9999)) + place,
    }
    # One of these numbers is that of the only blob file.
    for file in range(8, 16):
        offset = rng.choice((1, 10**6))
        indexes[f"outside_file_{file}"] = b"\1" + varint(file) + varint(offset) + varint(50) + b"\0"
        indexes[f"other_compression_{file}"] = b"\1" + varint(file) + place[:-1] + b"\1"
    for key, index in indexes.items():
        yield key, encode_entity([*sound, (b"z", BLOB_INDEX, index)])
