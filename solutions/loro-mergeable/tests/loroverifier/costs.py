"""What workloads cost, in instructions counted by Cachegrind."""

import gzip
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from loroverifier.driver import Driver
from solvable.kit import Check, Verifier

TRACE = Path("/opt/loro/crates/loro-internal/benches/automerge-paper.json.gz")
_TRACE_EDITS = 20_000
_CHILDREN = 10_000
_DEPTH = 8


@dataclass(frozen=True)
class Workload:
    name: str
    size: int
    stdin: str = ""


@dataclass(frozen=True)
class Cost:
    """`value` and `exports` are digests."""

    instructions: int
    value: str
    exports: str
    snapshot_bytes: int


class WorkloadError(Exception):
    """Says which workload, and how it ended."""


def trace(edits: int | None = None) -> Workload:
    """The first keystrokes of a recorded paper, or all of them."""
    transactions = json.loads(gzip.decompress(TRACE.read_bytes()))["txns"]
    patches = [patch for it in transactions for patch in it["patches"]][:edits]
    rows = ((position, deleted, *map(ord, text)) for position, deleted, text in patches)
    return Workload("trace", len(patches), "".join(" ".join(map(str, it)) + "\n" for it in rows))


def measure(driver: Driver, workload: Workload) -> Cost:
    counter = ["valgrind", "--tool=cachegrind", "--cachegrind-out-file=/dev/null"]
    argv = [*counter, str(driver.program), "workload", workload.name, str(workload.size)]
    finished = driver.runner.run(argv, driver.program.parent, stdin=workload.stdin)
    counts = re.findall(r"^==\d+== I +refs: +([\d,]{1,30})$", finished.stderr, re.MULTILINE)
    report = re.fullmatch(r"(\d+) (\d+) (\d{1,12})\n", finished.stdout)
    if finished.status != 0 or not counts or not report:
        raise WorkloadError(f"the workload {workload.name} {finished.describe()}")
    instructions = sum(int(count.replace(",", "")) for count in counts)
    return Cost(instructions, report[1], report[2], int(report[3]))


def id_bytes(driver: Driver, depth: int) -> int:
    finished = driver.run("workload", "id-bytes", str(depth))
    if not re.fullmatch(r"[1-9]\d{0,12}\n", finished.stdout):
        raise WorkloadError(f"nesting {depth} children {finished.describe()}")
    return int(finished.stdout)


@dataclass(frozen=True)
class Baseline:
    """The unpatched crate's costs, of workloads whose sizes come from the seed."""

    typing: Workload
    ordinary: Workload
    costs: dict[str, Cost]

    @classmethod
    def measure(cls, model: Driver, seed: int, cpus: int) -> "Baseline":
        rng = Random(f"{seed} costs")
        typing = trace(_TRACE_EDITS + rng.randrange(100))
        ordinary = Workload("ordinary", _CHILDREN + rng.randrange(100))
        with ThreadPoolExecutor(cpus) as pool:
            costs = pool.map(lambda it: (it.name, measure(model, it)), (typing, ordinary))
            return cls(typing, ordinary, dict(costs))

    def checks(self, verifier: Verifier, submission: Driver) -> Iterator[Check]:
        workloads = (self.typing, self.ordinary, replace(self.ordinary, name="mergeable"))
        try:
            shallow, deep = (id_bytes(submission, depth) for depth in (_DEPTH, 2 * _DEPTH))
            with ThreadPoolExecutor(verifier.cpus) as pool:
                *plain, mergeable = pool.map(lambda it: measure(submission, it), workloads)
        except WorkloadError as error:
            yield Check("workloads", False, detail=str(error))
            return
        costs = dict(zip(self.costs, plain, strict=True))
        ordinary = self.costs["ordinary"]
        problems = [
            f"{name}: a document with no mergeable child exports other bytes than before"
            for name, cost in costs.items()
            if (cost.value, cost.exports) != (self.costs[name].value, self.costs[name].exports)
        ]
        if mergeable.value != ordinary.value:
            problems.append("mergeable children reload to another value than ordinary ones")
        yield Check("workloads", not problems, detail="\n".join(problems))
        ratios = {
            name: it.instructions / self.costs[name].instructions for name, it in costs.items()
        }
        worst = max(ratios, key=ratios.__getitem__)
        yield verifier.measure("plain-cost", ratios[worst], input=worst)
        yield verifier.measure("children-cost", mergeable.instructions / ordinary.instructions)
        yield verifier.measure("children-size", mergeable.snapshot_bytes / ordinary.snapshot_bytes)
        yield verifier.measure("id-growth", deep / shallow)
