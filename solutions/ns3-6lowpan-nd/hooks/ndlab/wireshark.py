"""Has tshark read a capture, as a second opinion on the verifier's decoder."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv6Address

from ndverifier.capture import as_pcap
from ndverifier.lowpan import is_passed_on
from ndverifier.messages import Kind, Message
from ndverifier.simulation import Record

Row = Mapping[str, str]
_UNKNOWN_DATA = "Unknown Data (not interpreted)"
_FIELDS = [
    *("_ws.malformed", "ipv6.src", "ipv6.dst", "ipv6.hlim"),
    *("icmpv6.type", "icmpv6.checksum.status", "icmpv6.nd.ra.router_lifetime"),
    *("icmpv6.nd.ns.target_address", "icmpv6.nd.na.target_address"),
    *(f"icmpv6.opt.aro.{it}" for it in ("status", "registration_lifetime", "eui64")),
    *("icmpv6.opt.earo.tid", "icmpv6.unknown_data", "_ws.expert.message"),
    *(f"icmpv6.6lowpannd.da.{it}" for it in ("status", "rsv", "lifetime", "eui64", "reg_addr")),
    *(f"icmpv6.opt.abro.{it}" for it in ("version_low", "version_high", "6lbr_address")),
    *(f"icmpv6.opt.6co.{it}" for it in ("flag.cid", "flag.c", "context_length", "valid_lifetime")),
    *("icmpv6.opt.6co.context_prefix", "icmpv6.opt.prefix", "icmpv6.opt.prefix.valid_lifetime"),
]


def read_fields(pcap: bytes, fields: Sequence[str]) -> list[Row]:
    """A row for each frame. Repeated fields are joined by commas."""
    command = ["tshark", "-n", "-r", "-", "-o", "wpan.802154_fcs_ok:FALSE", "-T", "fields"]
    # Otherwise a frame's first bytes can pass for those of another protocol over 802.15.4.
    command += ["-d", "wpan.panid==0,6lowpan", "-d", "wpan.panid==1,6lowpan"]
    command += [f"-e{name}" for name in fields]
    output = subprocess.run(command, input=pcap, capture_output=True, check=True).stdout
    return [
        dict(zip(fields, line.split("\t"), strict=True)) for line in output.decode().splitlines()
    ]


def disagreements(record: Record) -> Iterator[str]:
    """Each frame that tshark calls malformed, and each field that it reads otherwise."""
    # tshark would join mesh-under's copies of a fragment to any later packet with the same tag.
    originals = [it for it in record.frames if not is_passed_on(it.sender, it.payload)]
    rows = read_fields(as_pcap(originals), _FIELDS)
    yield from (f"frame {n} is malformed" for n, row in enumerate(rows, 1) if _is_malformed(row))
    whole = [row for row in rows if row["icmpv6.type"]]
    if len(whole) != len(record.sent):
        yield f"tshark finds {len(whole)} packets, and the verifier {len(record.sent)}"
        return
    for row, sent in zip(whole, record.sent, strict=True):
        for name, values in _expected(sent.message).items():
            found = [_value(name, text) for text in row[name].split(",") if text]
            if found != values:
                yield f"at {sent.time_s} s, {name} is {found} to tshark, not {values}"


def _is_malformed(row: Row) -> bool:
    """tshark knows only ROVRs of 64 bits, and objects to the rest of a longer one. That rest is
    compared like any other field."""
    is_long_rovr = row["icmpv6.opt.aro.eui64"] and row["_ws.expert.message"] == _UNKNOWN_DATA
    return bool(row["_ws.malformed"]) and not is_long_rovr


def _value(name: str, text: str) -> object:
    if name.endswith(("eui64", "unknown_data")):
        return bytes.fromhex(text.replace(":", ""))
    if ":" in text:
        return IPv6Address(text)
    return text == "True" if text.isalpha() else int(text, 0)


def _expected(message: Message) -> dict[str, list[object]]:
    if message.kind == Kind.ERROR:
        return {}
    registrations = [message.request] if message.kind in (Kind.NS, Kind.NA) else []
    reports = [message.request] if message.kind in (Kind.DAR, Kind.DAC) else []
    abros = [message.abro] if message.abro else []
    return {
        "ipv6.src": [message.source],
        "ipv6.dst": [message.destination],
        "ipv6.hlim": [message.hop_limit],
        "icmpv6.type": [message.kind],
        "icmpv6.checksum.status": [1],
        "icmpv6.nd.ra.router_lifetime": [message.router_lifetime_s] * (message.kind == Kind.RA),
        "icmpv6.nd.ns.target_address": [message.target] * (message.kind == Kind.NS),
        "icmpv6.nd.na.target_address": [message.target] * (message.kind == Kind.NA),
        "icmpv6.opt.aro.status": [it.status for it in registrations],
        "icmpv6.opt.aro.registration_lifetime": [it.minutes for it in registrations],
        "icmpv6.opt.earo.tid": [it.tid or 0 for it in registrations],
        "icmpv6.opt.aro.eui64": [it.rovr[:8] for it in registrations],
        "icmpv6.unknown_data": [it.rovr[8:] for it in registrations if it.rovr[8:]],
        "icmpv6.6lowpannd.da.status": [it.status for it in reports],
        "icmpv6.6lowpannd.da.rsv": [it.tid or 0 for it in reports],
        "icmpv6.6lowpannd.da.lifetime": [it.minutes for it in reports],
        "icmpv6.6lowpannd.da.eui64": [it.rovr[:8] for it in reports],
        "icmpv6.6lowpannd.da.reg_addr": [
            IPv6Address((it.rovr[8:] + message.target.packed)[:16]) for it in reports
        ],
        "icmpv6.opt.abro.version_low": [it.version & 0xFFFF for it in abros],
        "icmpv6.opt.abro.version_high": [it.version >> 16 for it in abros],
        "icmpv6.opt.abro.6lbr_address": [it.address for it in abros],
        "icmpv6.opt.6co.flag.cid": [it.cid for it in message.contexts],
        "icmpv6.opt.6co.flag.c": [it.compress for it in message.contexts],
        "icmpv6.opt.6co.context_length": [it.network.prefixlen for it in message.contexts],
        "icmpv6.opt.6co.valid_lifetime": [it.minutes for it in message.contexts],
        "icmpv6.opt.6co.context_prefix": [it.network[0] for it in message.contexts],
        "icmpv6.opt.prefix": [it.network[0] for it in message.prefixes],
        "icmpv6.opt.prefix.valid_lifetime": [it.valid_s for it in message.prefixes],
    }
