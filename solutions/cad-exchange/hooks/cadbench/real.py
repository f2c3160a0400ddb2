"""The user's STEP files: what a round trip preserves, and its time beside bare OpenCascade's."""

import sys
from functools import cache
from pathlib import Path

from cadbench.contestants import Contestant, Time
from cadbench.report import losses, print_table
from cadbench.scale import best_time
from cadharness.compare import View, differences
from cadharness.encoding import plain
from cadharness.tree import Tree
from cadharness.worker import CallError, WorkerLostError
from cadverifier.exchanges import Exchanges
from cadverifier.real_files import real_view
from cadverifier.user_data import linked_files
from solvable.kit.bench import Figure

_LIMIT = 1.3


def compare_real_files(
    files: dict[str, bytes], exchanges: Exchanges, contestants: list[Contestant]
) -> list[Figure]:
    """`contestants` are the reference, the peer and bare OpenCascade."""
    files = {name: plain(content) for name, content in files.items()}
    folder_of = cache(lambda worker: worker.give(files))
    truths, linked = exchanges.judge.give(files), linked_files(files)
    rows, over_bare, over_peer, exact = [], {}, {}, [0, 0]
    for name in (name for name in files if name not in linked):
        expected = exchanges.judge.tree("read", path=str(truths / name), foreign=True)
        view = real_view(exchanges.judge, str(truths / name), True, "step")
        outcomes = [
            _round_trip(each, folder_of(each.worker) / name, expected, view, exchanges)
            for each in contestants
        ]
        (own, own_losses), (other, other_losses), (bare, _) = outcomes
        label = Path(name).name
        if own and bare:
            over_bare[label] = own.cpu_s / bare.cpu_s
        if own and other:
            over_peer[label] = own.cpu_s / other.cpu_s
        exact = [exact[0] + (not own_losses), exact[1] + (not other_losses)]
        lost = (", ".join(sorted(each)) or "nothing" for each in (own_losses, other_losses))
        rows.append((label, *(each or "-" for each in (own, bare, other)), *lost))
        print("measured:", *rows[-1], file=sys.stderr)
    head = ("file", "reference", "bare", "2.8.0", "reference loses", "2.8.0 loses")
    print_table("Real files, loaded and exported to STEP, in CPU (wall) seconds", [head, *rows])
    return [
        Figure("exact real files", exact[0], "", exact[1], len(rows), "lower"),
        *_worst("real files: time over bare OpenCascade's", over_bare, _LIMIT),
        *_worst("real files: time over 2.8.0's", over_peer, 1.0),
    ]


def _worst(name: str, ratios: dict[str, float], limit: float) -> list[Figure]:
    if not ratios:
        return []
    worst, over = max(ratios, key=ratios.__getitem__), sum(r > limit for r in ratios.values())
    note = f"the worst, {worst}; the best is {min(ratios.values()):.2f}, and {over} are over"
    return [Figure(name, ratios[worst], target=limit, note=note)]


def _round_trip(
    contestant: Contestant, source: Path, expected: Tree, view: View, exchanges: Exchanges
) -> tuple[Time | None, set[str]]:
    target = contestant.worker.new_path("step")
    try:
        spent = best_time(contestant, "load", str(source)) + best_time(contestant, "export", target)
    except CallError as error:
        return None, {"CRASH" if isinstance(error, WorkerLostError) else "ERROR"}
    if contestant.name == "bare":
        return spent, set()
    stored = exchanges.read(contestant.worker.take(target), "step")
    return spent, losses(differences(expected, stored, view), has_part_names=True)
