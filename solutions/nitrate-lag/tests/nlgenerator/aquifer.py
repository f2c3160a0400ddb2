"""Where and when the water of each well reached the water table, from MODFLOW.

The flow is run backwards, with a tracer put in at the well. What has left through a cell's top
by time t is the share of the well's water that came from there, and is younger than t. This is
the adjoint of the forward problem (Neupauer and Wilson, 2002), so one run serves every program.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nlgenerator.layout import COLUMNS, ROWS, Well
from nlgenerator.modflow import Array, Cell, Flow, ImmobileWater, Tracer, step_responses

LAYERS = 10
_STEPS_YEARS = [1] * 20 + [2] * 15 + [4] * 10 + [8] * 5
# A monitoring well needs some flow to carry the tracer.
_SAMPLING_M3_Y = 10.0


@dataclass(frozen=True)
class Aquifer:
    """Arrays are by layer, row and column, or by row and column. The stream is in column 0."""

    cell_size_m: tuple[float, float]
    thickness_m: float
    conductivity_m_y: Array
    vertical_conductivity_m_y: Array
    porosity: float
    immobile: ImmobileWater | None
    denitrification_per_year: Array
    recharge_m_y: Array


def well_responses(aquifer: Aquifer, wells: Sequence[Well]) -> tuple[Array, Array]:
    """Step responses by year, well, row and column: of water, and of nitrate."""
    flow = backward_flow(aquifer, wells)
    names = [f"well{number}" for number in range(len(wells))]
    tracers = [Tracer(name, immobile=aquifer.immobile) for name in names]
    if aquifer.denitrification_per_year.any():
        tracers += [replace(it, decay_per_year=aquifer.denitrification_per_year) for it in tracers]
    at_top = step_responses(flow, tracers, _STEPS_YEARS)[:, :, 0].swapaxes(0, 1)
    drawn_m3_y = np.array([sum(flow.inflows[name].values()) for name in names])
    share = _recharge_m3_y(aquifer) / drawn_m3_y[:, None, None]
    return at_top[:, : len(wells)] * share, at_top[:, -len(wells) :] * share


def backward_flow(aquifer: Aquifer, wells: Sequence[Well]) -> Flow:
    rates = _recharge_m3_y(aquifer).tolist()
    recharge = {(0, row, c): -rates[row][c] for row in range(ROWS) for c in range(1, COLUMNS)}
    screens = {f"well{number}": _screen(aquifer, well) for number, well in enumerate(wells)}
    return Flow(
        cell_size_m=aquifer.cell_size_m,
        thickness_m=np.full((LAYERS, ROWS, COLUMNS), aquifer.thickness_m / LAYERS),
        conductivity=aquifer.conductivity_m_y,
        vertical_conductivity=aquifer.vertical_conductivity_m_y,
        porosity=np.array(aquifer.porosity),
        outlets=[(0, row, 0) for row in range(ROWS)],
        inflows={"recharge": recharge, **screens},
    )


def _recharge_m3_y(aquifer: Aquifer) -> Array:
    """What falls on the stream's own cells never enters the aquifer."""
    area_m2 = aquifer.cell_size_m[0] * aquifer.cell_size_m[1]
    return aquifer.recharge_m_y * area_m2 * (np.arange(COLUMNS) > 0)


def _screen(aquifer: Aquifer, well: Well) -> dict[Cell, float]:
    """Each layer yields in proportion to its screened transmissivity."""
    edges_m = np.linspace(0, aquifer.thickness_m, LAYERS + 1)
    screened_m = np.diff(edges_m.clip(well.screen_top_m, well.screen_bottom_m))
    yields = screened_m[:, None, None] * well.place.shares() * aquifer.conductivity_m_y
    rates = max(well.pumping_m3_d * 365.25, _SAMPLING_M3_Y) * yields / yields.sum()
    return {(n, row, column): rates[n, row, column] for n, row, column in np.argwhere(rates)}
