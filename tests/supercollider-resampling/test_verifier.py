"""The verifier's sources of truth, held against the unpatched servers and against closed forms."""

import math
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random

import numpy as np
import pytest

from sclab.builds import PRISTINE, RUNNER
from scverifier.buses import model, scenes
from scverifier.cases import Case, difference, play
from scverifier.definitions import reporter, spoilt
from scverifier.graph import Graph
from scverifier.inside import pieces
from scverifier.language import Sclang
from scverifier.score import KINDS, TAIL, Command, Score, define
from scverifier.synthdef import (
    FROM_CONTROL,
    FormatError,
    Request,
    Timing,
    decode_file,
    encode_file,
    join_file,
    sized,
)

SAMPLES = PRISTINE / "testsuite/server/supernova"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("focus", scenes.FOCUS)
def test_the_model_agrees_with_the_unpatched_servers_on_ordinary_synths(builds, focus, kind):
    draw = partial(scenes.draw_scene, focus=scenes.FOCUS[focus], converted_share=0)
    server = builds.unpatched(kind)
    for case in islice(scenes.draw_cases(Random(1), focus, draw), 3):
        expected = case.truth(server)
        assert expected.any()
        assert play(case, server, expected).problem is None


def one_synth(graph, timing, *commands):
    setup = [Command(1, ("/g_new", 1, TAIL, 0)), define(graph.definition("one").at(timing))]
    return Score(8, 48000, 4, 1, (*setup, *commands))


def test_the_model_keeps_every_second_sample_between_a_timed_start_and_a_timed_end():
    graph = Graph()
    graph.out(0, graph.ar("Phasor", 0, 1, 1, 1000, 0))
    start, end = Command(2, ("/s_new", "one", 1000, TAIL, 1), 5), Command(3, ("/n_free", 1000), 3)
    rendered = model.render(one_synth(graph, Timing(4, 2), start, end), "scsynth")
    assert rendered[16:, 0].tolist() == [0, 0, 0, 0, 1, 3, 5, 7, 9, 11, 0, 0, 0, 0, 0, 0]


def test_the_model_s_offset_out_lands_on_the_bundle_s_sample_and_loses_none():
    graph = Graph()
    graph.out(0, graph.ar("Phasor", 0, 1, 1, 1000, 0), name="OffsetOut")
    start, end = Command(2, ("/s_new", "one", 1000, TAIL, 1), 7), Command(3, ("/n_free", 1000), 4)
    rendered = model.render(one_synth(graph, Timing(4, 1), start, end), "supernova")
    assert rendered[22:, 0].tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 8, 0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("block_size", "rate_hz"), [(64, 44100), (1, 48000 * 1024), (16, 96000)])
def test_a_command_lands_on_its_sample(builds, kind, block_size, rate_hz):
    graph, offset = Graph(), block_size * 3 // 4
    graph.out(0, graph.held(1), name="OffsetOut")
    start = Command(900, ("/s_new", "one", 1000, TAIL, 0), offset)
    score = Score(block_size, rate_hz, 902, 1, (define(graph.definition("one")), start))
    samples = builds.unpatched(kind).render(score).samples
    assert np.flatnonzero(samples)[0] == 900 * block_size + offset


@pytest.mark.parametrize("focus", ["unit-generators", "buffers"])
def test_no_drawn_synth_depends_on_what_was_in_fresh_memory(builds, focus):
    """supernova renders scores with memory from malloc, which glibc fills when asked to."""
    server = builds.unpatched("supernova")
    for piece in islice(pieces.draw_pieces(Random(2), pieces.FOCUS[focus]), 4):
        score = piece.score(version=2)
        zeros, junk = (server.render(score, [f"MALLOC_PERTURB_={it}"]).samples for it in (255, 194))
        assert zeros.any()
        np.testing.assert_array_equal(zeros, junk)


def test_no_drawn_synth_is_paused_before_its_first_sub_block():
    """The unpatched servers disagree on when it is constructed, and the instruction allows both."""
    paused = 0
    for piece in islice(pieces.draw_pieces(Random(4), pieces.FOCUS["timed-nodes"]), 150):
        for part in piece.parts:
            places = {"/s_new": set(), "/n_run": set()}
            for it in part.commands:
                if it.message[0] == "/s_new" or it.message[::2] == ("/n_run", 0):
                    own_sample = (it.block * piece.block_size + it.offset) * part.timing.factor
                    places[it.message[0]].add(own_sample // part.timing.block_size)
            paused += bool(places["/n_run"])
            assert not places["/s_new"] & places["/n_run"]
    assert paused > 100


def test_no_synth_that_shares_buses_is_freed_in_its_first_sub_block():
    """The instruction leaves open which of the other synths then hear OffsetOut's last samples."""
    rng, timing, offsets = Random(5), Timing(32, 2), []
    for _ in range(300):
        player = scenes.Player(rng, 32, 0, timing)
        player.life()
        offsets += [it.offset for it in player.later if it.message[0] == "/n_free"]
    assert min(offsets) == 16


def test_a_line_that_sclang_cannot_compile_spoils_no_other():
    lines = ['~save.("missing", NoSuchClass.name)', '~save.("symbol", \\a.asString ++ "b")']
    assert Sclang(PRISTINE, RUNNER).run(lines, ["missing", "symbol"], {}) == {"symbol": b"ab"}


def test_files_from_sclang_are_written_back_byte_for_byte():
    for path in (SAMPLES / "default.scsyndef", SAMPLES / "help_LocalBuf.scsyndef"):
        version, definitions = decode_file(path.read_bytes())
        assert encode_file(definitions, version) == path.read_bytes()


def test_version_3_has_the_size_before_a_definition_and_four_fields_after_it():
    empty = replace(Graph().definition("a"), request=Request(4, 0, FROM_CONTROL, 7))
    header, size, body = b"SCgf\0\0\0\3\0\1", b"\0\0\0\x28", b"\1a" + bytes(18)
    assert encode_file([empty]) == header + size + body + b"\0\0\0\4\0\0\0\0\xbf\x80\0\0\0\0\0\7"


@pytest.mark.parametrize(
    ("asked", "timing"),
    [
        (Request(), Timing(64, 1)),
        (Request(1, 9, 1024, 9), Timing(1, 1024)),
        (Request(128, 0, 2048, 0), Timing(64, 1)),
        (Request(3, 0, 0.5, 0), Timing(64, 1)),
        (Request(FROM_CONTROL, 1, FROM_CONTROL, 0), Timing(8, 2)),
        (Request(FROM_CONTROL, 2, FROM_CONTROL, -1), Timing(64, 1)),
        (Request(16, 0, math.nan, 0), Timing(16, 1)),
    ],
)
def test_an_invalid_value_means_the_server_s_own(asked, timing):
    assert asked.resolve([2, 8], 64) == timing


def test_no_spoilt_definition_is_a_sound_one():
    good = reporter("good", Request(8, 0, 4, 0))
    for why, content in spoilt(Random(3), good):
        try:
            (read,) = decode_file(join_file(3, [sized(content)]))[1]
        except FormatError:
            continue
        assert read.units != good.units, why


@pytest.mark.parametrize(
    ("actual", "differs"), [(-0.0, False), (1e-45, True), (math.nan, True), (math.inf, True)]
)
def test_a_sample_must_be_equal_but_for_the_sign_of_zero(actual, differs):
    case = Case("one", Score(1, 48000, 1, 1, ()), None, ["only"])
    zero, other = np.zeros((1, 1), np.float32), np.full((1, 1), actual, np.float32)
    assert (difference(case, zero, other) is not None) == differs
