"""Pictures of the fit and the forecast."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nitratelag.model import Model, Simulation
from nitratelag.posterior import Posterior
from nitratesite.forecasts import Forecast
from nitratesite.site import Site

_COLUMNS = 4
_NITRATE_LABEL = "nitrate, mg N/L"


def draw_plots(folder: Path, model: Model, posterior: Posterior, nitrate: Forecast) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    site, fitted = model.site, Simulation(model, posterior.mode[None])
    with rc_context({"text.parse_math": False}):
        figures = {"nitrate": _nitrate(site, nitrate), "tracers": _tracers(site, fitted)}
        if site.cores:
            figures["cores"] = _cores(site, fitted)
        for name, figure in figures.items():
            figure.savefig(partial := folder / f".{name}.partial", format="png", dpi=110)
            partial.replace(folder / f"{name}.png")


def _nitrate(site: Site, nitrate: Forecast) -> Figure:
    figure, panels = _panels(site.well_names, "Fit and forecast, with 90% intervals")
    now = len(site.past_years) - 1
    for well, axes in enumerate(panels):
        for number, program in enumerate(site.programs):
            shown = slice(now if number else 0, None)
            low, median, high = (bound[number, well, shown] for bound in nitrate)
            # Programs that do nothing for a well must not hide the first.
            zorder = 1.8 if number else 1.9
            axes.plot(site.years[shown], median, color=f"C{number}", label=program, zorder=zorder)
            axes.fill_between(site.years[shown], low, high, color=f"C{number}", alpha=0.1, lw=0)
        axes.axhline(site.outline.limit_mg_l, color="grey", linestyle=":", label="limit")
        top = 1.15 * max(nitrate.high[:, well].max(), site.outline.limit_mg_l)
        _samples(axes, site, well, "nitrate", "black", top)
        axes.set(ylim=(0, top), ylabel=_NITRATE_LABEL)
    return _with_legend(figure)


def _tracers(site: Site, fitted: Simulation) -> Figure:
    figure, panels = _panels(site.well_names, "Tracers")
    tracers = (
        ("tritium", "TU", fitted.tritium_tu()[0]),
        ("sf6", "pptv", fitted.sf6_pptv()[0]),
        ("chloride", "mg/L", fitted.chloride_mg_l()[0]),
    )
    for well, axes in enumerate(panels):
        for number, (analyte, unit, series) in enumerate(tracers):
            axes.plot(site.past_years, series[well], color=f"C{number}", label=f"{analyte}, {unit}")
            _samples(axes, site, well, analyte, f"C{number}", np.inf)
        axes.set(yscale="log", ylim=(0.1, 1000))
        axes.yaxis.set_major_formatter("{x:g}")
    return _with_legend(figure)


def _cores(site: Site, fitted: Simulation) -> Figure:
    cores = list(dict.fromkeys((it.field, it.year) for it in site.cores))
    figure, panels = _panels([f"{field} in {year}" for field, year in cores], "Pore water in cores")
    modelled = fitted.core_nitrate_mg_l(fitted.leachate_mg_l())[0]
    for core, axes in zip(cores, panels, strict=True):
        slices = zip(site.cores, modelled, strict=True)
        rows = sorted((it.depth_m, it.nitrate_mg_l, fit) for it, fit in slices if it[:2] == core)
        depths_m, measured, fit = np.array(rows).T
        axes.plot(fit, depths_m, label="fit")
        axes.plot(measured, depths_m, ".", color="black", label="measured")
        axes.set(xlim=(0, None), ylim=(1.05 * depths_m[-1], 0))
        axes.set(xlabel=_NITRATE_LABEL, ylabel="depth, m")
    return _with_legend(figure)


def _samples(axes: Axes, site: Site, well: int, analyte: str, colour: str, top: float) -> None:
    own = (it for it in site.samples if (it.well, it.analyte) == (site.well_names[well], analyte))
    years, values, censored = np.array([(it.date, *it.value) for it in own]).reshape(-1, 3).T
    kinds = [(".", "sample", (censored == 0) & (values <= top)), ("v", "non-detect", censored == 1)]
    kinds += [("^", "off the scale", values > top)] if np.isfinite(top) else []
    for marker, label, which in kinds:
        shown = np.minimum(values[which], 0.98 * top)
        axes.plot(
            years[which], shown, marker, color=colour, markersize=4, label=f"{analyte} {label}"
        )


def _panels(titles: Sequence[str], title: str) -> tuple[Figure, list[Axes]]:
    columns = min(len(titles), _COLUMNS)
    rows = -(-len(titles) // columns)
    figure = Figure(figsize=(max(10, 3.6 * columns), 3.2 * rows + 1), layout="constrained")
    figure.suptitle(title)
    return figure, [
        figure.add_subplot(rows, columns, n + 1, title=it) for n, it in enumerate(titles)
    ]


def _with_legend(figure: Figure) -> Figure:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
