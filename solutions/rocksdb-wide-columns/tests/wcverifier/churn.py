"""A store that is overwritten again and again. The plot shows what becomes of its files."""

from pathlib import Path
from random import Random

from solvable.kit.atomic import write_json
from wcverifier.playing import Outcome
from wcverifier.records import POOL_BYTES

CHURN = "churn"
_KEYS, _ROUNDS, _WRITES = 100, 30, 25


def draw_churn(rng: Random) -> list[str]:
    """Garbage collection is off for the first half."""
    lines = ["open min_blob_size=1000 blob_garbage_collection_age_cutoff=0.5"]
    for number in range(_ROUNDS):
        if number == _ROUNDS // 2:
            lines.append("set a enable_blob_garbage_collection=true")
        for key in rng.sample(range(_KEYS), _WRITES):
            sizes = {"": 20, "body": rng.randint(2000, 9000), "photo": rng.randint(500, 20_000)}
            columns = (f"{k}={n}@{rng.randrange(POOL_BYTES - n)}" for k, n in sizes.items())
            lines.append(" ".join([f"entity a key{key}", *columns]))
        lines.append("compact a")
    return [*lines, "scan a - all"]


def keep_for_plot(logs_dir: Path, outcome: Outcome) -> None:
    # Of a line's two inspections, the later one stays.
    rounds = [
        {
            "table_bytes": sum(table.size for table in it.tables["a"]),
            "live_bytes": sum(file.bytes - file.garbage_bytes for file in it.blob_files["a"]),
            "garbage_bytes": sum(file.garbage_bytes for file in it.blob_files["a"]),
        }
        for it in dict(outcome.inspections[1:]).values()
    ]
    write_json(logs_dir / "churn.json", {"rounds": rounds, "collected_from": _ROUNDS // 2 + 1})
