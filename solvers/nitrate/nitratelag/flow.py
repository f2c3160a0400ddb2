"""Steady flow through the aquifer, and the moments of the ages that it brings to each well.

Ages need no steps in time: each moment solves a steady transport equation whose source is the
moment before (Goode, 1996; Varni and Carrera, 1998). The transposed equations give them for every
source at once. Time is in turnovers: porosity times thickness over recharge.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from nitratelag.yards import field_under
from nitratesite.forecasts import Array
from nitratesite.site import Site, Well, Yard

# Cells along x, along y and downwards.
SHAPE = (20, 14, 9)
_DISPERSIVITY_M = (100, 100, 2)
_DAYS_A_YEAR = 365.25


def overlaps(size: float, count: int, starts: Array, ends: Array) -> Array:
    """By interval and cell: the share of each of `count` equal cells that it covers."""
    edges = np.linspace(0, size, count + 1).clip(starts[:, None], ends[:, None])
    shares: Array = np.diff(edges) * count / size
    return shares


def source_fields(site: Site) -> NDArray[np.int_]:
    """The sources are each field and then each yard."""
    return np.array([*range(len(site.fields)), *(field_under(site, it) for it in site.yards)])


def yard_area_m2(site: Site) -> float:
    """A leak counts as a load on so much ground, so that its share compares with a field's."""
    return site.outline.length_m * site.outline.width_m / len(site.fields)


class Grid:
    def __init__(self, site: Site) -> None:
        size_m = np.array(site.outline[:3])
        self._cell_m, cells = size_m / SHAPE, np.arange(np.prod(SHAPE)).reshape(SHAPE)
        # Each face between two cells has the cell before it, the cell after it, and an axis.
        before = [np.delete(cells, -1, axis).ravel() for axis in range(3)]
        after = [np.delete(cells, 0, axis).ravel() for axis in range(3)]
        self._axis = np.repeat(np.arange(3), [len(faces) for faces in before])
        pick = sparse.eye_array(cells.size, format="csr")
        self._before, self._after = pick[np.concatenate(before)], pick[np.concatenate(after)]
        self._stream = np.isin(cells, cells[0, :, 0]).ravel()

        x_min, x_max, y_min, y_max = np.array([field[2:6] for field in site.fields]).T
        along = overlaps(size_m[0], SHAPE[0], x_min, x_max)
        across = overlaps(size_m[1], SHAPE[1], y_min, y_max)
        covered_m2 = _outer(along, across, np.eye(1, SHAPE[2])) * self._cell_m[:2].prod()
        self._field_m2 = sparse.csr_array(covered_m2 * ~self._stream)
        yards_m2 = yard_area_m2(site) * _outer(*self._around(site.yards), np.eye(1, SHAPE[2]))
        self._source_m2 = sparse.csr_array(np.vstack([covered_m2, yards_m2]) * ~self._stream)
        self._source_fields = source_fields(site)

        water_m, top_m, base_m, pumping_m3_d = np.array([it[3:] for it in site.wells]).T
        screened = overlaps(size_m[2], SHAPE[2], top_m - water_m, base_m - water_m)
        self._screens = _outer(*self._around(site.wells), screened)
        self._pumping_m3_y = pumping_m3_d * _DAYS_A_YEAR

    def age_moments(
        self, conductivity: Array, vertical: Array, recharge_m_y: Array, decays: list[Array]
    ) -> Array:
        """By decay, order from 0 to 2, well and source. Order 0 is the share that arrives.

        Conductivities, in any one unit, and rates of decay a turnover are by cell.
        """
        intake = self._screens * conductivity.ravel()
        intake /= intake.sum(axis=1, keepdims=True)
        inflow_m3_y = recharge_m_y @ self._field_m2
        transport = self._transport(
            conductivity, vertical, inflow_m3_y, self._pumping_m3_y @ intake
        )
        stored = recharge_m_y.mean() * self._cell_m[:2].prod() / SHAPE[2]
        moments, drainage_m_y = [], recharge_m_y[self._source_fields]
        for decay in decays:
            solve = _factorised(transport.T + sparse.diags_array(stored * decay.ravel())).solve
            share = solve(intake.T)
            first = solve(stored * share)
            by_cell = (share, first, solve(2 * stored * first))
            moments.append([(self._source_m2 @ it).T * drainage_m_y for it in by_cell])
        return np.array(moments)

    def _around(self, points: Sequence[Well | Yard]) -> tuple[Array, Array]:
        """Shares along x and y. A point is as wide as a cell, so it moves smoothly between them."""

        def shares(axis: int, places_m: list[float]) -> Array:
            starts = (np.array(places_m) / self._cell_m[axis] - 0.5).clip(0, SHAPE[axis] - 1)
            return overlaps(SHAPE[axis], SHAPE[axis], starts, starts + 1)

        return shares(0, [it.x_m for it in points]), shares(1, [it.y_m for it in points])

    def _transport(
        self, conductivity: Array, vertical: Array, inflow_m3_y: Array, pumped_m3_y: Array
    ) -> sparse.csr_array:
        """From concentrations to what each cell loses by advection, dispersion and its sinks."""
        drop, both = self._before - self._after, self._before + self._after
        resistances = [both @ (0.5 / it.ravel()) for it in (conductivity, vertical)]
        geometry = (self._cell_m.prod() / self._cell_m**2)[self._axis]
        conductance = geometry / np.where(self._axis == 2, resistances[1], resistances[0])
        stream_conductance = 1000 * conductance.max() * self._stream
        darcy = drop.T @ (conductance[:, None] * drop) + sparse.diags_array(stream_conductance)
        head = _factorised(darcy).solve(inflow_m3_y - pumped_m3_y)
        flux = conductance * (drop @ head)
        # Less dispersion than half a cell's would make central differences oscillate.
        mixing = np.abs(flux) * np.maximum(_DISPERSIVITY_M / self._cell_m, 0.5)[self._axis]
        carried = (flux / 2)[:, None] * both + mixing[:, None] * drop
        sinks_m3_y = pumped_m3_y + (stream_conductance * head).clip(0)
        return sparse.csr_array(drop.T @ carried + sparse.diags_array(sinks_m3_y))


def _outer(along: Array, across: Array, down: Array) -> Array:
    by_cell = along[:, :, None, None] * across[:, None, :, None] * down[:, None, None, :]
    return by_cell.reshape(-1, np.prod(SHAPE))


def _factorised(matrix: sparse.csr_array | sparse.csc_array) -> "SuperLU[np.float64]":
    """The diagonal dominates, so no pivoting is needed to spoil the symmetric ordering."""
    options = {"SymmetricMode": True}
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
