"""Measures the reference beside the unpatched crate and Loro 1.19.0's Python package."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from loroverifier import costs
from loroverifier.costs import Workload
from loroverifier.driver import Driver
from solvable.kit.bench import Figure, report_figures
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner

_CHILDREN = 10_000
_DEPTH = 50
_UNPATCHED, _REFERENCE = (
    Driver(Runner(command_limit_s=1800), Path("/tmp", name, "release"))
    for name in ("model", "reference")
)


def figures() -> Iterator[Figure]:
    trace, ordinary = costs.trace(), Workload("ordinary", _CHILDREN)
    runs = [
        (_UNPATCHED, trace),
        (_REFERENCE, trace),
        (_UNPATCHED, ordinary),
        (_REFERENCE, ordinary),
        (_REFERENCE, Workload("mergeable", _CHILDREN)),
    ]
    with ThreadPoolExecutor(usable_cpus()) as pool:
        old_trace, new_trace, old, new, mergeable = pool.map(lambda it: costs.measure(*it), runs)
    note = f"{trace.size} recorded edits"
    ratio = new_trace.instructions / old_trace.instructions
    yield Figure("editing trace, over unpatched", ratio, target=1.01, note=note)
    yield Figure(
        "ordinary children, over unpatched", new.instructions / old.instructions, target=1.01
    )
    changed = (new_trace.exports != old_trace.exports) + (new.exports != old.exports)
    yield Figure("of those two, exports with other bytes", changed, target=0)
    ratio = mergeable.instructions / old.instructions
    yield Figure(f"{_CHILDREN} children, over ordinary ones", ratio, target=1.2)
    peer_bytes = _peer_snapshot_bytes()
    note = f"{old.snapshot_bytes} with ordinary children"
    yield Figure("their snapshot", mergeable.snapshot_bytes, "B", peer_bytes, peer_bytes, note=note)
    shallow, deep = (costs.id_bytes(_REFERENCE, depth) for depth in (_DEPTH, 2 * _DEPTH))
    yield Figure(f"id at depth {2 * _DEPTH}, over that at {_DEPTH}", deep / shallow, target=2)


def _peer_snapshot_bytes() -> int:
    """The ops of `many_children` in workloads.rs."""
    # By name, since mypy would find the types of the older client.
    loro = import_module("loro")
    docs = [loro.LoroDoc(), loro.LoroDoc()]
    docs[0].peer_id, docs[1].peer_id = 1, 2
    for number in range(_CHILDREN):
        doc, key = docs[number % 2], f"note-{number}"
        notes = doc.get_map("notes")
        match number % 3:
            case 0:
                notes.ensure_mergeable_text(key).insert(0, "hello")
            case 1:
                notes.ensure_mergeable_map(key).insert("done", True)
            case _:
                notes.ensure_mergeable_list(key).push(number)
        if number // 2 % 10 == 0:
            doc.commit()
    docs[0].import_(docs[1].export(loro.ExportMode.Updates(loro.VersionVector())))
    return len(docs[0].export(loro.ExportMode.Snapshot()))


if __name__ == "__main__":
    report_figures(list(figures()))
