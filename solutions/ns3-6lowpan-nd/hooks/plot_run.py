"""The plot hook: how the crowd gets registered, and what each node of a network is told."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib import pyplot as plt

LOGS, OUT = Path("/logs/verifier"), Path("/out")
Summary = Mapping[str, Any]
_STATUSES = {
    0: ("accepted", "|", "C2"),
    1: ("duplicate", "X", "C3"),
    2: ("table full", "s", "C1"),
    3: ("moved", ">", "C0"),
    7: ("unknown source", "D", "C4"),
}
_SPANS = {"reboot": "grey", "sleep": "skyblue"}


def plot_crowd(summary: Summary) -> None:
    figure, (top, bottom) = plt.subplots(2, sharex=True, figsize=(9, 6), layout="constrained")
    end_s = 1.0
    for name, wanted in (("link-local", True), ("global", False)):
        first_s: dict[int, float] = {}
        for time_s, node, is_link_local, status in summary["results"]:
            if is_link_local == wanted and status == 0:
                first_s.setdefault(node, time_s)
        times_s = [0, *first_s.values()]
        top.step(times_s, range(len(times_s)), where="post", label=f"{name} address")
        end_s = max(end_s, 1.1 * times_s[-1])
    top.set(title="100 hosts start together on IEEE 802.15.4", ylabel="hosts registered")
    top.legend()
    for kind in ("RS", "RA", "NS", "NA"):
        times_s = [0, *(it[0] for it in summary["messages"] if it[2] == kind and it[0] < end_s)]
        bottom.step(
            [*times_s, end_s], [*range(len(times_s)), len(times_s) - 1], where="post", label=kind
        )
    bottom.set(xlabel="simulated time, s", ylabel="messages sent so far", xlim=(0, end_s))
    bottom.legend()
    figure.savefig(OUT / "crowd.png", dpi=100)


def plot_network(summary: Summary, file: str) -> None:
    rows = {int(node): row for row, node in enumerate(summary["roles"])}
    figure, axes = plt.subplots(figsize=(12, 2 + 0.3 * len(rows)), layout="constrained")
    calm_s = max((it[1] for it in summary["events"]), default=0)
    for start_s, end_s, node, action in summary["events"]:
        if action in _SPANS:
            width_s = max(end_s - start_s, 5)
            axes.barh(
                rows[node], width_s, left=start_s, color=_SPANS[action], alpha=0.5, label=action
            )
        else:
            label = "moves" if action == "move" else "gets an address, prefix or context"
            marker = "^" if action == "move" else "+"
            axes.plot(start_s, rows[node] + 0.3, marker, color="black", label=label)
    for time_s, node, _, status in summary["results"]:
        label, marker, colour = _STATUSES.get(status, (f"status {status}", "*", "C5"))
        axes.plot(time_s, rows[node], marker, color=colour, label=label)
    axes.axvline(calm_s, color="black", linestyle=":", label="left in peace")
    axes.set_yticks(
        range(len(rows)), [f"{role} {int(it):#x}" for it, role in summary["roles"].items()]
    )
    title = f"{summary['name']}, with {summary['loss']:.0%} loss: the answers that each node took"
    axes.set(title=title, xlabel="simulated time, s", xlim=(-10, calm_s + 900))
    axes.invert_yaxis()
    handles = dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True))
    figure.legend(handles.values(), handles.keys(), loc="outside lower center", ncols=5)
    figure.savefig(OUT / file, dpi=100)


def main() -> None:
    plt.rcParams["text.parse_math"] = False
    for path in LOGS.glob("*/summary.json"):
        summary = json.loads(path.read_text(encoding="utf-8"))
        if path.parent.name == "crowd":
            plot_crowd(summary)
        else:
            plot_network(summary, f"{path.parent.name}.png")


if __name__ == "__main__":
    main()
