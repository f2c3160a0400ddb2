"""The verifier's decoder and rules, against the RFCs' own examples and tshark."""

from dataclasses import replace
from ipaddress import IPv6Address, IPv6Network
from pathlib import Path
from random import Random

import pytest

from ndlab.wireshark import disagreements
from ndverifier.addresses import ALL_NODES, can_rebuild, eui64, link_address, link_local
from ndverifier.capture import Frame
from ndverifier.dialogues.testbed import spoil
from ndverifier.grading import play
from ndverifier.lowpan import Reassembler, make_frames
from ndverifier.message_rules import MessageRules
from ndverifier.messages import (
    Abro,
    Context,
    Kind,
    Message,
    Prefix,
    Registration,
    Violation,
    read_message,
)
from ndverifier.networks.drawing import SHAPES, draw_network
from ndverifier.networks.pings import Ping, require_answered
from ndverifier.scenarios import CROWD
from ndverifier.simulation import Record, Sent, Trace
from ndverifier.tids import is_older, next_tid
from solvable.kit.upstream import Runner

PREFIX = IPv6Network("fd00:1::/64")
RA = Message(
    Kind.RA,
    link_local(1),
    ALL_NODES,
    router_lifetime_s=0x1234,
    link_address=link_address(1),
    capabilities=0x3A,
    abro=Abro(PREFIX[1], 0x01020304, 7),
    prefixes=(Prefix(PREFIX, 900, 800),),
    contexts=(Context(3, PREFIX, True, 258), Context(9, IPv6Network("fd00:2::10/124"), False, 0)),
)
NS = Message(
    Kind.NS,
    link_local(2),
    link_local(1),
    target=link_local(2),
    link_address=link_address(2),
    registration=Registration(eui64(2) + bytes(8), 240, 513, flags=2),
)
DAR = Message(
    Kind.DAR, PREFIX[2], PREFIX[1], 64, PREFIX[9], registration=Registration(eui64(9), 7, 513)
)


def record_of(*messages):
    record = Record()
    for message in messages:
        record.frames += [Frame(0, 2, 1, it) for it in make_frames(message.packet(), 5)]
        record.sent.append(Sent(0, 2, 1, message, None, None))
    return record


@pytest.mark.parametrize("message", [RA, NS, DAR], ids=lambda it: it.kind.name)
def test_a_message_comes_back_from_its_frames(message):
    reassembler = Reassembler({})
    *before, last = (reassembler.read(2, 1, it) for it in make_frames(message.packet(), 5))
    assert not any(before)
    assert read_message(last.packet) == message


def test_tshark_reads_the_scripted_messages_as_they_were_meant():
    assert list(disagreements(record_of(RA, NS, DAR))) == []


def test_the_comparison_with_tshark_notices_another_value_and_a_malformed_frame():
    record = record_of(RA)
    record.sent[0] = record.sent[0]._replace(message=replace(RA, abro=Abro(PREFIX[1], 0x03040102)))
    assert len(list(disagreements(record))) == 2
    cut = spoil(NS)["an option that runs past the end"]
    record = Record(frames=[Frame(0, 2, 1, it) for it in make_frames(cut, 5)])
    assert "malformed" in next(disagreements(record))


@pytest.mark.parametrize("message", [RA, NS, DAR], ids=lambda it: it.kind.name)
def test_the_decoder_refuses_every_spoiled_copy(message):
    for fault, packet in spoil(message).items():
        with pytest.raises(Violation):
            MessageRules(2, "host", 16).judge(0, 1, read_message(packet))
            pytest.fail(fault)


@pytest.mark.parametrize(
    ("older", "newer"),
    # The first two are RFC 8505's examples.
    [(5, 240), (250, 5), (240, 0), (0, 239), (127, 0), (112, 0), (240, 241), (255, 0), (3, 19)],
)
def test_tids_are_ordered_along_the_lollipop(older, newer):
    assert is_older(older, newer)
    assert not is_older(newer, older)


@pytest.mark.parametrize(("first", "second"), [(3, 20), (111, 0), (128, 145), (9, 9), (9, None)])
def test_other_tids_are_not_ordered(first, second):
    assert not is_older(first, second)
    assert not is_older(second, first)


def test_a_tid_wraps_from_both_ends():
    assert [next_tid(it) for it in (255, 127, 128)] == [0, 0, 129]


@pytest.mark.parametrize(
    ("context", "address", "expected"),
    [
        ("fd00:1::/32", "fd00:1::5", True),
        ("fd00:1::/32", "fd00:1:0:1::5", False),
        ("fd00:1::/64", "fd00:3::5", False),
        ("fd00:1::10/124", "fd00:1::1f", True),
        ("fd00:1::10/124", "fd00:1::30", False),
    ],
)
def test_a_context_rebuilds_only_what_it_and_64_bits_hold(context, address, expected):
    assert can_rebuild(IPv6Network(context), IPv6Address(address)) == expected


@pytest.mark.parametrize(
    ("change", "to", "complaint"),
    [
        ({"destination": IPv6Address("ff02::1:ff00:1")}, 0x8001, "multicast an NS"),
        ({"hop_limit": 64}, 1, "hop limit"),
        ({"link_address": None}, 1, "link-layer address"),
        ({"source": PREFIX[2]}, 1, "registered from"),
        ({"registration": replace(NS.registration, tid=0)}, 1, "TID"),
        ({"registration": replace(NS.registration, flags=0)}, 1, "R flag"),
        ({"registration": replace(NS.registration, rovr=bytes(16))}, 1, "ROVR"),
        ({"kind": Kind.REDIRECT}, 1, "Redirect"),
    ],
)
def test_a_host_is_held_to_the_rules_of_every_message(change, to, complaint):
    MessageRules(2, "host", 16).judge(0, 1, NS)
    with pytest.raises(Violation, match=complaint):
        MessageRules(2, "host", 16).judge(0, to, replace(NS, **change))


def test_networks_follow_from_the_seed_and_hold_every_kind_of_event():
    drawn = [draw_network(Random(seed), shape) for seed in range(4) for shape in SHAPES]
    assert drawn == [draw_network(Random(seed), shape) for seed in range(4) for shape in SHAPES]
    actions = {event.action for network in drawn for event in network.events}
    assert actions == {"reboot", "sleep", "move", "add_address", "add_prefix", "add_context"}


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("echo boom; kill -SEGV $$", "crashed: boom"),
        ("sleep 3 & echo boom; exit 1", "crashed: boom"),
        ("exec sleep 30", "hangs"),
        ('echo "frame x" >&"$1"; exec sleep 30', "reported 'frame x'"),
        ('echo "paused -5 0" >&"$1"; exec sleep 30', "reported"),
        (f'echo "paused {10**400} 0" >&"$1"; exec sleep 30', "reported"),
        ('echo "frame 0 1 1" >&"$1"; exec sleep 30', "reported"),
        ('yes "pong 0 1 ::1 1" >&"$1"', "floods"),
    ],
)
def test_whatever_a_driver_does_is_a_failed_scenario(tmp_path, monkeypatch, script, complaint):
    monkeypatch.setattr("ndverifier.simulation._MAX_EVENTS", 1000)
    driver = Path(tmp_path, "driver")
    driver.write_text(f"#!/bin/bash\n{script}\n")
    driver.chmod(0o755)
    problem = play(Runner(command_limit_s=1), driver, 1, CROWD).problem
    assert complaint in problem


def test_a_mesh_header_hides_a_frame_only_under_mesh_under():
    passed_on = b"\xb5\0\7\0\1\x50\0" + make_frames(NS.packet(), 5)[0]
    assert Reassembler({}, is_mesh_under=True).read(2, 0xFFFF, passed_on) is None
    with pytest.raises(Violation, match="not IPHC"):
        Reassembler({}).read(2, 0xFFFF, passed_on)


def test_a_private_message_or_option_is_refused():
    packet = NS.packet()
    for payload in (b"\x9b" + packet.payload[1:], packet.payload + b"\x63\1" + bytes(6)):
        with pytest.raises(Violation, match="of type"):
            read_message(packet.with_payload(payload))


def test_a_reply_counts_only_if_the_owner_sent_it():
    pong = Message(Kind.PONG, PREFIX[9], PREFIX[2], raw=b"\0\2\0\7")
    record = Record(
        sent=[Sent(1, 9, 2, pong, None, None)], traces=[Trace(1, 2, "pong", PREFIX[9], 7)]
    )
    require_answered(record, [Ping(2, PREFIX[9], 9, 7)], 0, "now")
    with pytest.raises(Violation, match="cannot ping"):
        require_answered(record, [Ping(2, PREFIX[9], 8, 7)], 0, "now")
