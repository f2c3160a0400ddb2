from dataclasses import replace
from random import Random

import pytest

from wcverifier.cases import drawn_case
from wcverifier.drawing import THEMES
from wcverifier.encoding import (
    BLOB_INDEX,
    ENTITY,
    INLINE,
    Blob,
    Entry,
    Violation,
    decode_table,
    encode_entity,
)
from wcverifier.options import OF_FAMILY, starting
from wcverifier.planner import plan
from wcverifier.shrinking import shrink
from wcverifier.steps import Answer, Counters
from wcverifier.storage import BlobFile, Inspection, Job, Table, check_accounts, check_job

# As RocksDB 11.8.1 stored {"": 300 bytes, "xy": "123", "z": 20 bytes} with min_blob_size 10.
RECORDED = "020303030311011100020106030678797A010A40AC0200313233010A8E031400"
QUIET = Counters(*[0] * len(Counters._fields))


def test_the_format_is_the_one_that_the_peer_writes():
    (entry,) = decode_table(f"6B311601000000000000:{RECORDED}")
    assert entry.columns == {b"": Blob(10, 64, 300, 0), b"xy": 3, b"z": Blob(10, 398, 20, 0)}
    indexes = [bytes.fromhex(it) for it in ("010A40AC0200", "010A8E031400")]
    columns = [
        (b"", BLOB_INDEX, indexes[0]),
        (b"xy", INLINE, b"123"),
        (b"z", BLOB_INDEX, indexes[1]),
    ]
    assert encode_entity(columns) == bytes.fromhex(RECORDED)


@pytest.mark.parametrize(
    "value", [RECORDED[:-2], RECORDED + "00", encode_entity([(b"a", INLINE, b"1")]).hex()]
)
def test_a_table_in_another_format_is_refused(value):
    with pytest.raises(Violation):
        decode_table(f"6B311601000000000000:{value}")


@pytest.mark.parametrize("theme", THEMES)
def test_the_model_agrees_with_the_release_where_there_are_no_blobs(replay, theme):
    for number in range(4):
        lines = drawn_case(3, theme, number).history
        lines = [it.replace("enable_blob_files=true", "enable_blob_files=false") for it in lines]
        outcome = replay(["library unpatched", "put a k 1@0", *lines])
        assert outcome.problem is None


def test_the_release_fails_for_keeping_a_large_column_inline(replay, drivers):
    history = ["entity a k big=100@0", "flush a"]
    assert replay(history).problem is None
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(drivers.programs, "patched", drivers.programs["unpatched"])
        assert "100 bytes inline" in replay(history).problem


def inspection(tables, files):
    on_disk = {it.number: it.bytes + 62 for it in files}
    return Inspection({"a": tables, "b": []}, {"a": files, "b": []}, on_disk)


def holding(*blobs):
    return [Entry(b"k", ENTITY, {bytes([n]): blob for n, blob in enumerate(blobs)})]


FIRST, SECOND = Blob(5, 63, 100, 0), Blob(5, 196, 100, 0)
COLLECTING = {"enable_blob_garbage_collection": "true"}
TABLE, FILE = Table(4, 0, 5, 1000), BlobFile(5, 2, 266, 1, 133)


@pytest.mark.parametrize(
    ("now", "blobs", "cause"),
    [
        (inspection([TABLE._replace(oldest_blob_file=0)], [FILE]), [FIRST], "oldest blob file"),
        (inspection([TABLE], [FILE._replace(garbage_bytes=100)]), [FIRST], "live blobs"),
        (inspection([TABLE], [FILE]), [FIRST, SECOND], "live blobs"),
        (inspection([TABLE], [FILE]), [FIRST, FIRST], "twice"),
        (inspection([TABLE], []), [FIRST], "has dropped it"),
        (replace(inspection([TABLE], [FILE]), bytes_on_disk={}), [FIRST], "no bytes on disk"),
        (replace(inspection([TABLE], [FILE]), bytes_on_disk={5: 328, 3: 9}), [FIRST], "still on"),
    ],
)
def test_wrong_accounts_are_found(now, blobs, cause):
    check_accounts(inspection([TABLE], [FILE]), lambda _: holding(FIRST), is_pinned=False)
    with pytest.raises(Violation, match=cause):
        check_accounts(now, lambda _: holding(*blobs), is_pinned=False)


@pytest.mark.parametrize(
    ("changes", "output", "cause"),
    [
        ({}, Blob(7, 63, 100, 0), "has lost the blob"),
        (COLLECTING, FIRST, "to be collected"),
        (COLLECTING, 100, "100 bytes inline"),
        ({"blob_compression_type": "kZSTD", **COLLECTING}, Blob(7, 63, 100, 0), "not of kZSTD"),
        ({"blob_file_size": "100", **COLLECTING}, Blob(7, 196, 100, 0), "was full"),
        ({"enable_blob_files": "false"}, Blob(7, 63, 100, 0), "belongs inline"),
    ],
)
def test_a_misplaced_column_is_found(changes, output, cause):
    options = starting(OF_FAMILY) | {"blob_garbage_collection_age_cutoff": "1"} | changes
    before, now = inspection([TABLE], [FILE]), inspection([TABLE._replace(number=6)], [FILE])
    with pytest.raises(Violation, match=cause):
        check_job(Job({"a": options}), before, now, {4: holding(FIRST), 6: holding(output)}.get)


def last_step(*history):
    return plan(["entity a small c=5@0", "entity a large c=500@0", *history])[-1]


def test_an_error_is_excused_only_where_a_fault_struck_a_blob():
    step = last_step("fault blind 0 multi-get-entity a - small large")
    small, large = (next(iter(it.right)) for it in step.items)
    struck = QUIET._replace(faults=1)
    assert step.problem(Answer(f"{small} | error IO", struck)) is None
    assert step.problem(Answer(f"{small} | error IO", QUIET))
    assert step.problem(Answer(f"error IO | {large}", struck))
    assert step.problem(Answer(f"{small} | absent", struck))
    assert step.problem(Answer(small, struck))


def test_a_soft_limit_must_stop_a_batch_and_only_a_large_one():
    tight = last_step("multi-get-entity a 400 large large")
    value = next(iter(tight.items[0].right))
    assert tight.problem(Answer(f"{value} | aborted", QUIET)) is None
    assert tight.problem(Answer(f"{value} | {value}", QUIET))
    assert tight.problem(Answer("aborted | aborted", QUIET))
    assert last_step("multi-get-entity a 4000 large").problem(Answer("aborted", QUIET))


def test_no_merge_goes_onto_a_key_that_was_written_under_a_range_deletion():
    history = ["delete-range a a m", "merge a k c=1@0", "merge a k c=2@0", "merge a z c=1@0"]
    assert [step.line for step in plan(history)[1:]] == [1, 2, 4]


@pytest.mark.parametrize("line", ["ok", "ok\t[1]", "ok\t7", "ok\t" + "[" * 9999, "ok\t[1e999]"])
def test_a_garbled_line_is_no_answer(line):
    assert Answer.parse(line) is None


def test_shrinking_finds_the_lines_that_matter():
    lines = [f"line {number}" for number in range(250)]
    needed = sorted(Random(1).sample(lines, 3), key=lines.index)
    assert shrink(lines, lambda it: set(needed) <= set(it)) == needed


@pytest.mark.parametrize("theme", THEMES)
def test_any_part_of_a_history_passes_on_the_reference(replay, theme):
    rng = Random(theme)
    lines = [line for line in drawn_case(4, theme, 0).history if rng.random() < 0.5]
    assert replay(lines).problem is None
