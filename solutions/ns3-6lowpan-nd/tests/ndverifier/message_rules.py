"""The rules that every message of a node must keep, in any scenario."""

import math
from dataclasses import dataclass, field
from ipaddress import IPv6Address
from typing import Literal

from ndverifier.addresses import FIRST_GROUP, eui64, interface_id, link_address, link_local
from ndverifier.messages import FROM_ROUTER, WANTS_ROUTING, Capability, Kind, Message, require
from ndverifier.tids import FIRST_TID, next_tid

Role = Literal["host", "router", "border-router"]
AT_ONCE_S = 0.1
# Times reach the verifier in whole microseconds.
TICK_S = 1e-3
_LEAST_GAP_S = 10


@dataclass
class MessageRules:
    """One node's. It is `silent` while it is down or asleep. A router that `builds_routes` is free
    to solicit, advertise and register as it likes."""

    node: int
    role: Role
    rovr_length: int
    builds_routes: bool = False
    silent: bool = False
    rovr: bytes | None = None
    tids: dict[IPv6Address, int] = field(default_factory=dict)
    solicited_s: float = -math.inf
    multicast_s: float = -math.inf

    def reboot(self) -> None:
        self.tids.clear()
        self.solicited_s = self.multicast_s = -math.inf

    def judge(self, time_s: float, to: int, message: Message) -> None:
        kind, name = message.kind, message.kind.name
        require(not self.silent, f"it sent a packet ({name}) while it was down or asleep")
        require(kind != Kind.REDIRECT, "it sent a Redirect")
        require(
            message.destination.is_multicast == (to >= FIRST_GROUP),
            f"its {name} for {message.destination} went to the short address {to:#x}",
        )
        if kind in (Kind.RS, Kind.RA, Kind.NS, Kind.NA):
            require(message.hop_limit == 255, f"its {name} has the hop limit {message.hop_limit}")
        if kind in (Kind.RS, Kind.RA) or (kind == Kind.NS and message.registration):
            require(
                message.link_address == link_address(self.node),
                f"its {name} does not hold its link-layer address",
            )
        if kind in (Kind.RS, Kind.RA):
            require(message.source == link_local(self.node), f"its {name} is from {message.source}")
            require(message.capabilities is not None, f"its {name} has no 6CIO")
        if kind == Kind.RS and not self.builds_routes:
            gap_s, self.solicited_s = time_s - self.solicited_s, time_s
            require(gap_s >= _LEAST_GAP_S - TICK_S, f"two of its RSs are {gap_s:.3f} s apart")
        elif kind == Kind.RA:
            self._judge_advertisement(time_s, message)
        elif kind == Kind.NS:
            require(not message.destination.is_multicast, "it multicast an NS")
            if message.registration and not self.builds_routes:
                self._judge_request(message)
        elif kind == Kind.NA:
            require(
                not (message.flags & FROM_ROUTER and self.role == "host"),
                "a host's NA has the Router flag",
            )
        elif kind in (Kind.DAR, Kind.DAC):
            require(self.role != "host", f"a host sent a {name}")
            if int(message.source) & (1 << 64) - 1 == interface_id(self.node):
                require(not message.source.is_link_local, f"its {name} is from {message.source}")

    def _judge_advertisement(self, time_s: float, ra: Message) -> None:
        require(self.role != "host", "a host sent an RA")
        require(not any(prefix.on_link for prefix in ra.prefixes), "its PIO has the on-link flag")
        if self.builds_routes:
            return
        require(ra.abro, "its RA has no ABRO")
        flags = Capability(ra.capabilities or 0)
        is_border = self.role == "border-router"
        needed = Capability.E | (Capability.B | Capability.D if is_border else Capability.L)
        require(
            needed in flags and is_border == (Capability.B in flags),
            f"its RA has the capabilities {flags!r}",
        )
        gap_s = time_s - self.multicast_s
        # The RAs for several border routers go out together.
        if ra.destination.is_multicast and gap_s > AT_ONCE_S:
            require(gap_s >= _LEAST_GAP_S - TICK_S, f"it multicast RAs {gap_s:.3f} s apart")
            self.multicast_s = time_s

    def _judge_request(self, ns: Message) -> None:
        request, address = ns.request, registered_address(ns)
        require(request.status == 0, "its NS has a status")
        require(
            request.flags & ~WANTS_ROUTING == 0 and request.opaque == 0,
            "its EARO has an I field or an Opaque that is not zero",
        )
        require(self.role != "host" or request.flags, "a host's EARO lacks the R flag")
        if ns.target == ns.destination:
            require(request.rovr == eui64(self.node), "an RFC 6775 router did not get its EUI-64")
        else:
            require(ns.source == link_local(self.node), f"it registered from {ns.source}")
            self.rovr = self.rovr or request.rovr
            require(
                request.rovr == self.rovr
                and self.rovr.startswith(eui64(self.node))
                and len(self.rovr) == self.rovr_length,
                f"its ROVR {request.rovr.hex()} has changed, lacks its EUI-64, "
                f"or does not have {self.rovr_length} bytes",
            )
        last = self.tids.get(address)
        allowed = {FIRST_TID} if last is None else {last, next_tid(last)}
        # A global address may have left the interface and come back.
        allowed |= set() if address.is_link_local else {FIRST_TID}
        require(request.tid in allowed, f"its TID for {address} went from {last} to {request.tid}")
        self.tids[address] = request.tid or 0


def registered_address(ns: Message) -> IPv6Address:
    """The source if the NS is for an RFC 6775 router, and otherwise the target."""
    return ns.source if ns.target == ns.destination else ns.target
