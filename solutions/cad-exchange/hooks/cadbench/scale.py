"""Large assemblies: in groups, and all in one level."""

import sys

from cadbench.contestants import Contestant, Time
from cadbench.report import print_table
from cadharness.large import first_instances, large_recipe, with_all_instances
from cadharness.recipe import FORMATS, Recipe
from cadverifier.exchanges import Exchanges
from solvable.kit.bench import Figure

_SMALL, _LARGE, _GROUPED = (1000, 1000), (10_000, 10_000), (10_000, 100)
# Ten times the instances may take this many times as long and still count as linear.
_LINEAR = 12
_REPEATED_UNDER_S = 2.0


def best_time(contestant: Contestant, operation: str, path: str) -> Time:
    """Of three, if it is quick."""
    times = [contestant.timed(operation, path=path)]
    while len(times) < 3 and times[0].cpu_s < _REPEATED_UNDER_S:
        times.append(contestant.timed(operation, path=path))
    return min(times)


def _written(exchanges: Exchanges, recipe: Recipe, file_format: str, is_flat: bool) -> bytes:
    if is_flat and file_format == "step":
        start = exchanges.write(first_instances(recipe), file_format)
        return with_all_instances(start.decode(), recipe).encode()
    return exchanges.write(recipe, file_format)


def compare_sizes(
    seed: int, exchanges: Exchanges, ours: Contestant, theirs: Contestant
) -> list[Figure]:
    loads: dict[tuple[str, tuple[int, int]], list[Time]] = {}
    rows, worst = [], {"export": 0.0, "load": 0.0}
    for file_format in reversed(FORMATS):  # The quickest first.
        for size in (_SMALL, _LARGE, _GROUPED):
            recipe = large_recipe(seed, *size)
            content = _written(exchanges, recipe, file_format, is_flat=size[0] == size[1])
            exports, loads[file_format, size] = [], []
            for each in (ours, theirs):
                each.call("build", recipe=recipe)
                exports.append(best_time(each, "export", each.worker.new_path(file_format)))
                path = each.worker.give_one(content, file_format)
                loads[file_format, size].append(best_time(each, "load", path))
            rows.append((file_format, *size, *exports, *loads[file_format, size]))
            print("measured:", *rows[-1], file=sys.stderr)
            for what, (own, other) in ("export", exports), ("load", loads[file_format, size]):
                worst[what] = max(worst[what], own.cpu_s / other.cpu_s)
    head = ("format", "instances", "per level", "export", "by 2.8.0", "load", "by 2.8.0")
    print_table("Large assemblies, in CPU (wall) seconds", [head, *rows])

    def faster(file_format: str, size: tuple[int, int], times: int) -> Figure:
        own, other = loads[file_format, size]
        name, note = f"{file_format}: load {size[0]}, {size[1]} a level", f"{times} times faster"
        return Figure(name, own.cpu_s, "s", other.cpu_s, other.cpu_s / times, note=note)

    def linear(file_format: str) -> Figure:
        pairs = zip(loads[file_format, _LARGE], loads[file_format, _SMALL], strict=True)
        own, other = (large.cpu_s / small.cpu_s for large, small in pairs)
        name = f"{file_format}: growth of loading time"
        return Figure(name, own, "times", other, _LINEAR, note="for 10 times as many instances")

    return [
        *(Figure(f"worst {what}, over 2.8.0's", worst[what], target=1) for what in worst),
        *map(linear, FORMATS),
        *(faster(each, size, 10) for each in ("xml", "xbf") for size in (_LARGE, _GROUPED)),
        faster("step", _LARGE, 5),
    ]
