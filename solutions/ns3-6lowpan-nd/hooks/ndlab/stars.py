"""How a star of hosts gets registered, under the reference and under ns-3.48."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from ndlab.wireshark import read_fields
from ndverifier.capture import pcap_of
from solvable.kit.bench import Figure

_SOURCE = Path(__file__).parent.parent / "star.cc"
_PEER_LIBRARIES = Path("/opt/peer/usr/lib/x86_64-linux-gnu")
_PEER_MODULES = ("core", "network", "internet", "mobility", "lr-wpan", "sixlowpan")
_RUNS = 5
_FCS_SIZE = 2


@dataclass(frozen=True)
class Star:
    """`last_s` is when the last of the `registered` hosts first had its global address accepted."""

    registered: int
    last_s: float
    frames: int


def build_reference() -> list[str]:
    subprocess.run(["ns3-link", "-o", "/tmp/star", _SOURCE], check=True)
    return ["/tmp/star"]


def build_peer() -> list[str] | None:
    if not _PEER_LIBRARIES.is_dir():
        return None
    command = ["g++", "-std=c++23", "-DPEER", "-I/opt/peer/usr/include", "-o", "/tmp/peer-star"]
    libraries = [_PEER_LIBRARIES / f"libns3-{it}.so.48" for it in _PEER_MODULES]
    subprocess.run([*command, _SOURCE, *libraries, "-Wl,--allow-shlib-undefined"], check=True)
    loader = _PEER_LIBRARIES / "ld-linux-x86-64.so.2"
    return [str(loader), "--library-path", str(_PEER_LIBRARIES), "/tmp/peer-star"]


def run_star(program: Sequence[str], hosts: int, run: int) -> Star:
    """tshark reads both, so that neither is judged by its own account."""
    argv = [*program, str(hosts), str(run)]
    output = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    lines = [line.split() for line in output.splitlines()]
    frames = [
        (float(it[1]), bytes.fromhex(it[2])[:-_FCS_SIZE]) for it in lines if it[0] == "acknowledged"
    ]
    fields = ("frame.time_epoch", "icmpv6.nd.na.target_address", "icmpv6.opt.aro.status")
    accepted_s: dict[str, float] = {}
    for time_s, target, status in (row.values() for row in read_fields(pcap_of(frames), fields)):
        if target.startswith("2001:") and status == "0":
            accepted_s.setdefault(target, float(time_s))
    last_s = max(accepted_s.values(), default=0)
    return Star(len(accepted_s), last_s, sum(it[0] == "sent" for it in lines))


def measure(seed: int) -> Iterator[Figure]:
    reference, peer = build_reference(), build_peer()
    note = f"median of {_RUNS} runs of 600 s" + ("" if peer else "; the peer is not in this image")
    for hosts in (100, 20):
        ours, theirs = (
            [run_star(program, hosts, seed + run) for run in range(_RUNS)] if program else []
            for program in (reference, peer)
        )
        yield Figure(
            f"hosts registered, of {hosts}",
            min(it.registered for it in ours),
            peer=max((it.registered for it in theirs), default=None),
            target=hosts,
            bound="lower",
            note="the reference's worst run, and the peer's best",
        )
        for name, unit, key in (
            ("frames on the air", "", "frames"),
            ("last registration", "s", "last_s"),
        ):
            their_value = median(getattr(it, key) for it in theirs) if theirs else None
            value = median(getattr(it, key) for it in ours)
            target = their_value if hosts == 100 else None
            yield Figure(f"{name}, {hosts} hosts", value, unit, their_value, target, note=note)
