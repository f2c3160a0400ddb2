"""The addresses that follow from a node's short address, as ns-3 forms them."""

from ipaddress import IPv6Address, IPv6Network
from random import Random

LINK_LOCAL = IPv6Network("fe80::/64")
ALL_NODES = IPv6Address("ff02::1")
ALL_ROUTERS = IPv6Address("ff02::2")
UNSPECIFIED = IPv6Address("::")
# From here on, a short address is a group's.
FIRST_GROUP = 0x8000


def interface_id(node: int) -> int:
    return 0x0000_00FF_FE00_0000 | node


def address_in(prefix: IPv6Network, node: int) -> IPv6Address:
    return prefix.network_address + interface_id(node)


def link_local(node: int) -> IPv6Address:
    return address_in(LINK_LOCAL, node)


def link_address(node: int) -> bytes:
    return b"\2\0\0\0" + node.to_bytes(2)


def eui64(node: int) -> bytes:
    return b"\2\0\0\xff\xfe\0" + node.to_bytes(2)


def draw_prefix(rng: Random) -> IPv6Network:
    """A unique local /64."""
    return IPv6Network(((0xFD << 56 | rng.getrandbits(56)) << 64, 64))


def draw_address(rng: Random, network: IPv6Network) -> IPv6Address:
    return network[rng.randrange(network.num_addresses)]


def draw_nodes(rng: Random, count: int) -> list[int]:
    return rng.sample(range(1, FIRST_GROUP - 1), count)


def covering(address: IPv6Address, length: int) -> IPv6Network:
    return IPv6Network((address, length), strict=False)


def can_rebuild(context: IPv6Network, address: IPv6Address) -> bool:
    """RFC 6282, 3.1.1: what neither the context nor the last 64 bits cover is taken as zero."""
    return address in covering(context.network_address, max(context.prefixlen, 64))
