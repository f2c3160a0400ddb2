"""The plot hook: where the bytes of a store lie while it is overwritten, then collected."""

import json
from pathlib import Path

from matplotlib import pyplot as plt

SUMMARY, OUT = Path("/logs/verifier/churn.json"), Path("/out")
_LAYERS = {"table_bytes": "table files", "live_bytes": "live blobs", "garbage_bytes": "garbage"}


def main() -> None:
    summary = json.loads(SUMMARY.read_text(encoding="utf-8")) if SUMMARY.exists() else {}
    if not (rounds := summary.get("rounds")):
        return
    figure, axes = plt.subplots(figsize=(9, 5), layout="constrained")
    sizes_mb = [[it[name] / 1e6 for it in rounds] for name in _LAYERS]
    labels = [
        f"{label}, {sizes[-1]:.3f} MB in the end"
        for label, sizes in zip(_LAYERS.values(), sizes_mb, strict=True)
    ]
    axes.stackplot(range(1, len(rounds) + 1), sizes_mb, labels=labels, colors=("k", "C0", "C1"))
    axes.axvline(summary["collected_from"], color="grey", ls="--", label="collection is turned on")
    axes.set(
        title="100 generated entities, a quarter of them overwritten before each compaction",
        xlabel="compactions",
        ylabel="on disk, MB",
        xlim=(1, max(2, len(rounds))),
    )
    axes.legend(loc="upper left")
    figure.savefig(OUT / "space.png", dpi=110)


if __name__ == "__main__":
    main()
