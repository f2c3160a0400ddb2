"""Whether pings got through."""

from collections.abc import Iterable
from ipaddress import IPv6Address
from typing import NamedTuple

from ndverifier.messages import Kind, require
from ndverifier.networks.network import WIRED_HOST
from ndverifier.simulation import Record


class Ping(NamedTuple):
    """`replier` must put the reply on the air. It is None if the reply never leaves the wire."""

    node: int
    address: IPv6Address
    replier: int | None
    number: int


def require_answered(record: Record, pings: Iterable[Ping], since_s: float, when: str) -> None:
    """The reply must come from the right node, or a router on the way could make it up."""
    arrived = {
        (it.node, it.address, it.number)
        for it in record.traces
        if it.kind == "pong" and it.time_s >= since_s
    }
    replies = {
        (it.node, it.message.raw[:4])
        for it in record.sent
        if it.time_s >= since_s and it.message.kind == Kind.PONG
    }
    for node, address, replier, number in pings:
        who = "the wired host" if node == WIRED_HOST else f"node {node:#x}"
        is_sent = replier is None or (replier, node.to_bytes(2) + number.to_bytes(2)) in replies
        require(
            is_sent and (node, address, number) in arrived, f"{when}, {who} cannot ping {address}"
        )
