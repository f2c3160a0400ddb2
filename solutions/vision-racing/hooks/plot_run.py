"""Plots each race's margin, and the lines, speeds and frames of the median and the worst race."""

import json
import math
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

LOGS_DIR, OUT_DIR = Path("/logs/verifier"), Path("/out")
Records = NDArray[np.void]
_COLOURS = {"driver": "tab:blue", "oracle": "tab:red"}


def plot_margins(percents: dict[str, float]) -> None:
    figure, axes = plt.subplots(figsize=(8, 1.5 + 0.25 * len(percents)), layout="constrained")
    gains = [100 - min(percent, 125) for percent in percents.values()]
    bars = axes.barh(
        range(len(gains)), gains, color=["tab:blue" if g >= 0 else "tab:red" for g in gains]
    )
    labels = [
        f"{100 - it:.1f}" if math.isfinite(it) else "did not finish" for it in percents.values()
    ]
    axes.bar_label(bars, labels, padding=3)
    axes.set_yticks(range(len(gains)), list(percents))
    axes.axvline(0, color="black")
    axes.margins(x=0.2, y=0.01)
    axes.invert_yaxis()
    axes.set_xlabel("Time gained on the oracle (%)")
    figure.savefig(OUT_DIR / "margins.png", dpi=100)


def plot_race(name: str, percent: float, file: str) -> None:
    saved = np.load(LOGS_DIR / "races" / f"{name}.npz")
    road, races = saved["road"], {who: saved[who] for who in _COLOURS}
    lap_m = road["station_m"][-1] + road["station_m"][1]
    figure = plt.figure(figsize=(16, 11), layout="constrained")
    figure.suptitle(
        f"{name}: {percent:.1f}% of the oracle's time"
        if math.isfinite(percent)
        else f"{name}: not finished"
    )
    top, middle, bottom = figure.subfigures(3, 1, squeeze=False, height_ratios=[5, 3, 2]).flat
    laps = {who: _last_lap(states, lap_m) for who, states in races.items()}
    lines_axes, *speed_axes = top.subplots(1, 3)
    _draw_edges(lines_axes, road, "Lines on the last lap")
    fastest = max(lap["forward_m_s"].max() for lap in laps.values())
    for (who, lap), axes in zip(laps.items(), speed_axes, strict=True):
        lines_axes.plot(lap["x_m"], lap["y_m"], color=_COLOURS[who], linewidth=0.8, label=who)
        _draw_edges(axes, road, f"Speed of the {who}")
        dots = axes.scatter(lap["x_m"], lap["y_m"], 6, lap["forward_m_s"], vmin=0, vmax=fastest)
    top.colorbar(dots, ax=speed_axes, label="m/s", shrink=0.7)
    lines_axes.legend()
    speeds, offsets = middle.subplots(2, 1, sharex=True)
    _draw_traces(speeds, offsets, races, road["width_m"][0], lap_m)
    panels = list(bottom.subplots(1, 4))
    for axes in panels:
        axes.set_axis_off()
    for letter, axes, index, picture in zip(
        "ABCD", panels, saved["pictured"], saved["pictures"], strict=False
    ):
        state = races["driver"][index]
        axes.imshow(picture)
        axes.set_title(f"{letter}: what the driver saw at {state['time_s']:.1f} s")
        lines_axes.annotate(
            letter,
            (state["x_m"], state["y_m"]),
            (8, 8),
            textcoords="offset points",
            arrowprops={"arrowstyle": "-"},
        )
    figure.savefig(OUT_DIR / file, dpi=110)


def _last_lap(states: Records, lap_m: float) -> Records:
    return np.compress(states["raced_m"] > states["raced_m"].max() - lap_m, states)


def _draw_edges(axes: Axes, road: Records, title: str) -> None:
    centres = road["x_m"] + 1j * road["y_m"]
    for side in (0.5j, -0.5j):
        edge = centres + side * road["width_m"] * np.exp(1j * road["heading_rad"])
        axes.plot(edge.real, edge.imag, color="0.6", linewidth=0.5)
    axes.set(title=title, aspect="equal", xlabel="m")


def _draw_traces(
    speeds: Axes, offsets: Axes, races: dict[str, Records], width_m: float, lap_m: float
) -> None:
    for who, states in races.items():
        speeds.plot(states["raced_m"], states["forward_m_s"], color=_COLOURS[who], linewidth=1)
        offsets.plot(states["raced_m"], states["offset_m"], color=_COLOURS[who], linewidth=1)
    offsets.axhspan(-width_m / 2, width_m / 2, color="0.9")
    for lap in range(1, round(races["oracle"]["raced_m"][-1] / lap_m)):
        for axes in (speeds, offsets):
            axes.axvline(lap * lap_m, color="0.4", linestyle=":")
    speeds.set(ylabel="Speed (m/s)")
    offsets.set(ylabel="Left of centre (m)", xlabel="Distance raced (m); dotted lines end laps")


def main() -> None:
    if not (index := LOGS_DIR / "races.json").exists():
        return
    percents = {
        row["circuit"]: 100 * (row["time_s"] or math.inf) / row["oracle_s"]
        for row in json.loads(index.read_text())["races"]
    }
    plot_margins(percents)
    raced = [name for name in percents if (LOGS_DIR / "races" / f"{name}.npz").exists()]
    raced.sort(key=percents.__getitem__)
    if raced:
        plot_race(median := raced[len(raced) // 2], percents[median], "median-race.png")
        plot_race(raced[-1], percents[raced[-1]], "worst-race.png")


if __name__ == "__main__":
    plt.rcParams["text.parse_math"] = False
    main()
