"""What a simulation costs as its star grows, in instructions counted by Cachegrind."""

import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv6Network
from pathlib import Path

from ndlab.survey import DRIVER
from ndverifier.messages import require
from ndverifier.simulation import Record, simulate
from solvable.kit.bench import Figure
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner

_SIZES = (0, 125, 250, 500, 1000)
_BORDER_ROUTER = 0x7000


def count_instructions(host_count: int) -> int:
    """An hour with renewals every few minutes. A host hears only the border router, since a
    channel that hands every frame to every radio costs the square of their number by itself."""
    with tempfile.NamedTemporaryFile("r") as counts:
        valgrind = ["valgrind", "--tool=cachegrind", "--trace-children=yes"]
        runner = Runner(
            wrap=lambda argv: [*valgrind, f"--cachegrind-out-file={counts.name}", *argv]
        )
        with simulate(runner, DRIVER, 1, Record()) as simulation:
            simulation.add_node(_BORDER_ROUTER, "border-router", {}, IPv6Network("2001:1::/64"))
            for host in range(1, host_count + 1):
                simulation.add_node(host, "host", {"RegistrationLifetime": 600})
                simulation.command("link", host, _BORDER_ROUTER, 0)
                simulation.command("link", _BORDER_ROUTER, host, 0)
            simulation.run_to(3600)
            bindings = simulation.state(_BORDER_ROUTER).bindings
            require(len(bindings) == 2 * host_count, f"only {len(bindings)} addresses are bound")
        return int(re.findall(r"^summary: (\d+)", Path(counts.name).read_text(), re.M)[0])


def measure() -> Iterator[Figure]:
    with ThreadPoolExecutor(usable_cpus()) as pool:
        start, *counts = pool.map(count_instructions, _SIZES)
    each = [(count - start) / size for size, count in zip(_SIZES[1:], counts, strict=True)]
    for size, count in zip(_SIZES[1:], each, strict=True):
        yield Figure(f"instructions for each host, of {size}", count / 1e6, "million")
    yield Figure("cost of a host among 1000, over one among 125", each[-1] / each[0], target=1.2)
