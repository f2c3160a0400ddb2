"""A model of a router's bindings and a border router's registry, from the instruction's tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from ipaddress import IPv6Address, IPv6Network
from typing import NamedTuple

from ndverifier.messages import Kind, Registration, Status
from ndverifier.tids import is_older, is_stale

_REMOVAL_DELAY_S = 20


@dataclass(frozen=True)
class Request:
    """A neighbour's NS. `sender` is the short address in its link-layer address option."""

    sender: int
    source: IPv6Address
    address: IPv6Address
    registration: Registration


class Effect(NamedTuple):
    """A message that must be sent. `destination` is None in a DAR. It may go to `or_to` instead."""

    kind: Kind
    to: int | None
    destination: IPv6Address | None
    address: IPv6Address
    registration: Registration
    is_unasked: bool = False
    or_to: tuple[int, ...] = ()


class Entry(NamedTuple):
    """`router` is None for the border router's own neighbour."""

    registration: Registration
    router: IPv6Address | None
    expires_s: float


class Unsettled(Exception):
    """The instruction does not say what happens. Nothing has been changed."""


@dataclass
class Tables:
    """A border router has a `max_registrations`. Effects and traces add up until they are taken."""

    own: set[IPv6Address]
    prefix: IPv6Network
    max_bindings: int
    max_registrations: int | None
    now_s: float = 0
    bindings: dict[IPv6Address, tuple[Request, float]] = field(default_factory=dict)
    registry: dict[IPv6Address, Entry] = field(default_factory=dict)
    effects: list[Effect] = field(default_factory=list)
    traces: list[tuple[str, IPv6Address]] = field(default_factory=list)

    def expiries(self) -> Iterator[float]:
        yield from (time_s for _, time_s in self.bindings.values())
        yield from (entry.expires_s for entry in self.registry.values())

    def advance(self, now_s: float) -> None:
        self.now_s = now_s
        for address in [it for it, (_, time_s) in self.bindings.items() if time_s < now_s]:
            self._unbind(address)
        self.registry = {k: entry for k, entry in self.registry.items() if entry.expires_s > now_s}

    def take_request(self, request: Request, confirmed: int) -> None:
        """`confirmed` is the status in the EDAC that a router gets at once, if it asks."""
        address, registration = request.address, request.registration
        status = self._binding_status(request)
        is_global, is_bound = not address.is_link_local, address in self.bindings
        if status == 0 and is_global and self.max_registrations is not None:
            status = self._registry_status(address, registration)
            if status and is_bound:
                raise Unsettled
            if status == 0:
                self._record(address, registration, None)
        is_reported = status == 0 and is_global and self.max_registrations is None
        if is_reported:
            plain = replace(registration, flags=0, opaque=0)
            self.effects.append(Effect(Kind.DAR, None, None, address, plain))
            if not is_bound and registration.minutes:
                status = confirmed
        self._answer(request, status)
        if status == 0 and registration.minutes:
            self.bindings[address] = (request, self.now_s + 60 * registration.minutes)
            self.traces.append(("BindingUpdated", address))
        elif status == 0 and is_bound:
            self._unbind(address)
        if is_reported:
            self.take_confirmation(address, replace(registration, status=confirmed))

    def take_confirmation(self, address: IPv6Address, confirmation: Registration) -> None:
        if address not in self.bindings or confirmation.status == 0:
            return
        request, _ = self.bindings[address]
        held = request.registration
        if held.rovr == confirmation.rovr and not is_older(confirmation.tid, held.tid):
            self._unbind(address)
            self._answer(request, confirmation.status, is_unasked=True)

    def take_report(self, router: IPv6Address, address: IPv6Address, report: Registration) -> None:
        status = self._registry_status(address, report)
        if status == 0:
            self._record(address, report, router)
        self.effects.append(Effect(Kind.DAC, None, router, address, replace(report, status=status)))

    def _binding_status(self, request: Request) -> int:
        address, asked = request.address, request.registration
        if asked.tid is not None:
            source = self.bindings.get(request.source)
            if not request.source.is_link_local or (request.source != address and not source):
                return Status.INVALID_SOURCE
            if request.source != address and source and source[0].sender != request.sender:
                return Status.DUPLICATE_SOURCE
        if not address.is_link_local and address not in self.prefix:
            return Status.WRONG_PREFIX
        held = self.bindings[address][0].registration if address in self.bindings else None
        is_full = len(self.bindings) >= self.max_bindings
        return self._ownership(address, asked, held, Status.FULL if is_full else 0)

    def _registry_status(self, address: IPv6Address, asked: Registration) -> int:
        if address not in self.prefix:
            return Status.WRONG_PREFIX
        held = self.registry[address].registration if address in self.registry else None
        is_full = len(self.registry) >= (self.max_registrations or 0)
        return self._ownership(address, asked, held, Status.SATURATED if is_full else 0)

    def _ownership(
        self, address: IPv6Address, asked: Registration, held: Registration | None, if_new: int
    ) -> int:
        if address in self.own or (held and held.rovr != asked.rovr):
            return Status.DUPLICATE
        if held:
            return Status.MOVED if is_stale(asked.tid, held.tid) else 0
        return if_new if asked.minutes else 0

    def _record(
        self, address: IPv6Address, asked: Registration, router: IPv6Address | None
    ) -> None:
        entry = self.registry.get(address)
        if entry is None and asked.minutes == 0:
            return
        if entry and entry.registration.minutes == asked.minutes == 0:
            raise Unsettled  # Whether the 20 s start again.
        if entry and entry.router != router and entry.registration.tid != asked.tid:
            if entry.registration.tid is None:
                raise Unsettled
            moved = replace(asked, status=Status.MOVED, flags=0, opaque=0)
            if entry.router:
                self.effects.append(
                    Effect(Kind.DAC, None, entry.router, address, moved, is_unasked=True)
                )
            else:
                self.take_confirmation(address, moved)
        lifetime_s = 60 * asked.minutes or _REMOVAL_DELAY_S
        self.registry[address] = Entry(asked, router, self.now_s + lifetime_s)

    def _answer(self, request: Request, status: int, *, is_unasked: bool = False) -> None:
        asked, destination = request.registration, request.source
        or_to: tuple[int, ...] = ()
        if asked.tid is None and status:
            destination = IPv6Address(
                b"\xfe\x80" + bytes(6) + bytes([asked.rovr[0] ^ 2]) + asked.rovr[1:]
            )
            # The way to that address is open: by the request, its interface ID or its binding.
            bound = [self.bindings[destination][0].sender] if destination in self.bindings else []
            or_to = (int(destination) & 0xFFFF, *bound)
        answer = replace(asked, status=status)
        self.effects.append(
            Effect(Kind.NA, request.sender, destination, request.address, answer, is_unasked, or_to)
        )

    def _unbind(self, address: IPv6Address) -> None:
        del self.bindings[address]
        self.traces.append(("BindingRemoved", address))
