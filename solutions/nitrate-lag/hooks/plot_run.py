"""The plot hook: forecasts beside the truth, and each well's error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot as plt

FORECASTS, OUT = Path("/logs/verifier/forecasts"), Path("/out")
Record = Mapping[str, Any]


def plot_site(name: str, record: Record, file: str) -> None:
    wells, years = record["wells"], record["years"]
    columns = min(4, len(wells))
    rows = -(-len(wells) // columns)
    figure = plt.figure(figsize=(max(10, 3.6 * columns), 3 * rows + 1), layout="constrained")
    for well, title in enumerate(wells):
        axes = figure.add_subplot(rows, columns, well + 1, title=title, ylabel="nitrate, mg N/L")
        for number, program in enumerate(record["programs"]):
            low, median, high = record["forecast"][:, number, well]
            axes.fill_between(years, low, high, color=f"C{number}", alpha=0.1, linewidth=0)
            axes.plot(years, median, color=f"C{number}", label=program)
            axes.plot(years, record["truth"][number, well], "--", color=f"C{number}")
        axes.axhline(record["limit_mg_l"], color="grey", linestyle=":", label="limit")
        axes.set_ylim(0)
    figure.suptitle(f"{name}: the forecast with its 90% interval, and the truth (dashed)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=8)
    figure.savefig(OUT / file, dpi=100)


def plot_errors(records: Mapping[str, Record]) -> None:
    figure, axes = plt.subplots(figsize=(10, 4.5), layout="constrained")
    for number, record in enumerate(records.values()):
        by_well = record["errors_percent"].mean(axis=0)
        axes.plot(np.full(len(by_well), number), by_well, ".", color="C0", label="a well")
        axes.plot(number, by_well.mean(), "_", color="black", markersize=14, label="the site")
    axes.set_xticks(range(len(records)), list(records), rotation=90)
    axes.set(ylim=(0, None), ylabel="error, %", title="The median's error, over all programs")
    axes.legend(handles=axes.lines[:2])
    figure.savefig(OUT / "errors.png", dpi=100)


def main() -> None:
    plt.rcParams["text.parse_math"] = False
    if records := {path.stem: np.load(path) for path in sorted(FORECASTS.glob("*.npz"))}:
        plot_errors(records)
        ranked = sorted(records, key=lambda name: records[name]["errors_percent"].mean())
        for kind, name in (("median", ranked[len(ranked) // 2]), ("worst", ranked[-1])):
            plot_site(name, records[name], f"{kind}-site.png")


if __name__ == "__main__":
    main()
