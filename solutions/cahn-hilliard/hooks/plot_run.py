"""The plot hook: each instance's field and error, and error against CPU time."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.tri import Triangulation

LOGS, OUT = Path("/logs/verifier"), Path("/out")
COLUMNS = 4
Record = dict[str, Any]


def draw_ring(axes: Axes, record: Record, values: np.ndarray, colours: str) -> None:
    x, y = np.array(record["points"]).T
    hole = (record["hole_x"], record["hole_y"])
    radius = record["outer_radius"]
    largest = float(np.abs(values).max()) or 1.0
    bounds = (-largest, largest) if values.min() < 0 < values.max() else (None, None)
    image = axes.tripcolor(Triangulation(x, y), values, shading="gouraud", cmap=colours)
    image.set_clim(*bounds)
    axes.add_patch(Circle(hole, record["hole_radius"], facecolor="white", edgecolor="black"))
    axes.add_patch(Circle((0, 0), radius, fill=False))
    axes.set(xlim=(-1.02 * radius, 1.02 * radius), ylim=(-1.02 * radius, 1.02 * radius), aspect=1)
    axes.set_title(record["name"])
    plt.colorbar(image, ax=axes, shrink=0.7)


def plot_rings(
    records: Sequence[Record], fields: Sequence[np.ndarray], title: str, colours: str, name: str
) -> None:
    columns = min(COLUMNS, len(records))
    rows = -(-len(records) // columns)
    figure, grid = plt.subplots(
        rows, columns, figsize=(3.8 * columns, 3.1 * rows), squeeze=False, layout="constrained"
    )
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, record, field in zip(grid.flat, records, fields, strict=False):
        draw_ring(axes, record, field, colours)
    figure.suptitle(title)
    figure.savefig(OUT / name, dpi=90)


def plot_cost(records: Sequence[Record], gate: float) -> None:
    figure, axes = plt.subplots(figsize=(9, 5), layout="constrained")
    for number, record in enumerate(records):
        marker = "os^Dv"[number // 10]
        axes.loglog(record["cpu_s"], record["error"], marker, label=record["name"])
    axes.axhline(gate, color="black", linestyle="--", label="gate")
    axes.set(xlabel="CPU time, scaled (s)", ylabel="relative L2 error")
    axes.grid(alpha=0.3)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    figure.legend(loc="outside right upper", fontsize="small", ncols=1 + len(records) // 26)
    figure.savefig(OUT / "error-against-cpu.png", dpi=100)


def main() -> None:
    if not (LOGS / "instances.json").exists():
        return  # The build failed.
    records = json.loads((LOGS / "instances.json").read_text())
    if not (records := [record for record in records if record["error"] is not None]):
        return
    answers = [np.array(record["answer"]) for record in records]
    errors = [answer - record["truth"] for answer, record in zip(answers, records, strict=True)]
    plot_rings(records, answers, "c at the final time", "coolwarm", "field.png")
    plot_rings(records, errors, "Answer minus truth", "PuOr", "error.png")
    checks = json.loads((LOGS / "checks.json").read_text())["checks"]
    plot_cost(records, next(check["limit"] for check in checks if check["name"] == "error"))


if __name__ == "__main__":
    main()
