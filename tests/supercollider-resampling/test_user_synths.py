from dataclasses import replace
from random import Random

import pytest

from scverifier.graph import Graph
from scverifier.synthdef import Rate, encode_file
from scverifier.user_synths import MOST_BYTES, read_synths
from solvable.kit.data import DataError


def synth(reader="In", rate=Rate.AUDIO):
    graph = Graph()
    graph.out(0, graph.ar(reader, 8), rate=rate)
    return graph.definition("mine")


def reads_after_writing(read, written):
    graph = Graph()
    graph.out(*graph.controls([written]), graph.held(1), graph.held(2))
    graph.out(7, *graph.add("In", Rate.AUDIO, [read], 2))
    return encode_file([graph.definition("mine")])


@pytest.mark.parametrize("read", [1, 5, 8])
def test_an_input_may_follow_an_output_to_other_buses(tmp_path, read):
    (tmp_path / "mine.scsyndef").write_bytes(reads_after_writing(read, 3))
    assert len(read_synths(tmp_path)) == 1


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_version_is_read_whatever_the_suffix_s_case(tmp_path, version):
    (tmp_path / "Mine.SCSYNDEF").write_bytes(encode_file([synth()], version))
    (tmp_path / "notes.txt").write_text("left alone")
    assert [replace(it, request=None) for it in read_synths(tmp_path)] == [synth()]


def test_the_example_asks_for_a_block_size_and_for_a_factor_from_a_control(task):
    timings = [it.request.resolve(it.controls, 64) for it in read_synths(task / "examples")]
    assert [(it.block_size, it.factor) for it in timings] == [(1, 1), (64, 4)]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "does not begin with SCgf"),
        (b"SynthDef(\\a, {})", "writeDefFile"),
        (b"SCgf\0\0\0\4\0\1", "version 4"),
        (encode_file([]), "holds no definition"),
        (encode_file([synth()])[:-5], "ends too soon"),
        (encode_file([synth("InFeedback")]), "InFeedback as unit 0"),
        (encode_file([synth("LagIn")]), "LagIn as unit 0"),
        (reads_after_writing(2, 3), "In.ar as unit 4"),
        (reads_after_writing(4, 3), "In.ar as unit 4"),
        (encode_file([synth(rate=Rate.CONTROL)]), "Out.kr as unit 1"),
        (encode_file([Graph().definition("mute")]), "writes to no bus"),
        (bytes(MOST_BYTES + 1), "over 100,000 bytes"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, complaint):
    (tmp_path / "bad.scsyndef").write_bytes(content)
    with pytest.raises(DataError, match=f"bad.scsyndef: .*{complaint}"):
        read_synths(tmp_path)


def test_a_folder_without_definitions_or_with_too_many_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"has 0 \.scsyndef files"):
        read_synths(tmp_path)
    (tmp_path / "many.scsyndef").write_bytes(encode_file([synth()] * 21))
    with pytest.raises(DataError, match="has 21 definitions"):
        read_synths(tmp_path)


def test_a_garbled_file_is_read_or_refused_and_raises_nothing_else(task, tmp_path):
    rng, original, refused = Random(4), (task / "examples/synths.scsyndef").read_bytes(), 0
    for _ in range(500):
        content = bytearray(original)
        content[rng.randrange(len(content))] = rng.choice((0, 127, 128, 255))
        (tmp_path / "garbled.scsyndef").write_bytes(content)
        try:
            read_synths(tmp_path)
        except DataError:
            refused += 1
    assert 0 < refused < 500
