"""The true concentrations of a site: soil, then unsaturated zone, then aquifer."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import fftconvolve

from nlgenerator import sources
from nlgenerator.aquifer import well_responses
from nlgenerator.ground import Ground
from nlgenerator.layout import CELLS_PER_FIELD_SIDE, FIELD_COLUMNS, FIELD_ROWS, FIELDS
from nlgenerator.modflow import Array
from nlgenerator.vadose import column_responses

_TRITIUM_HALF_LIFE_YEARS = 12.32


@dataclass(frozen=True)
class Truth:
    """Yearly means. At wells, by year and well; in pore water, by year, layer and field."""

    nitrate_mg_l: dict[str, Array]
    chloride_mg_l: Array
    tritium_tu: Array
    sf6_pptv: Array
    pore_nitrate_mg_l: Array


def vadose_response(ground: Ground) -> Array:
    depth_m, recharge_m_y = ground.layout.depth_to_water_m, ground.recharge_m_y()
    dispersivity_m = ground.lognormal("dispersivity", 0.3, 0.6)
    through_matrix_m_y = recharge_m_y * (1 - _bypass(ground))
    return column_responses(depth_m, ground.water_content(), through_matrix_m_y, dispersivity_m)


def aquifer_response(ground: Ground) -> Array:
    """Of water and of nitrate, each by year, well and source."""
    body, yards = ground.aquifer(), ground.layout.yards
    by_cell = np.stack(well_responses(body, ground.layout.wells))
    side, leading = CELLS_PER_FIELD_SIDE, by_cell.shape[:3]
    by_field: Array = by_cell.reshape(*leading, FIELD_ROWS, side, FIELD_COLUMNS, side).sum((4, 6))
    under_yards = np.stack([yard.place.shares() for yard in yards])
    by_yard = np.tensordot(by_cell, under_yards, ((3, 4), (1, 2)))
    return np.concatenate([by_field.reshape(*leading, FIELDS), by_yard], axis=3)


def simulate(ground: Ground, vadose: Array | None = None, aquifer: Array | None = None) -> Truth:
    """Pass a response that is known already, to save its run."""
    vadose = vadose_response(ground) if vadose is None else vadose
    water, nitrate = aquifer_response(ground) if aquifer is None else aquifer
    layout, weather = ground.layout, ground.layout.weather
    through_beds = vadose[:, -1, sources.field_of_source(layout)]
    to_water_table = _bypass(ground) + (1 - _bypass(ground)) * through_beds
    leachates = {name: sources.nitrate_mg_l(ground, it) for name, it in layout.programs.items()}

    def at_wells(recharge: Array, response: Array, half_life_years: float = np.inf) -> Array:
        by_well: Array = routed(recharge[:, None], response, half_life_years).sum(axis=2)
        return by_well

    tritium = routed(weather.tritium_tu[:, None], to_water_table, _TRITIUM_HALF_LIFE_YEARS)
    # Yards add no water of their own.
    of_fields = water[..., :FIELDS]
    return Truth(
        nitrate_mg_l={
            program: at_wells(routed(leachate, to_water_table), nitrate).clip(0)
            for program, leachate in leachates.items()
        },
        chloride_mg_l=at_wells(routed(sources.chloride_mg_l(ground), to_water_table), water),
        tritium_tu=at_wells(tritium[:, :FIELDS], of_fields, _TRITIUM_HALF_LIFE_YEARS),
        # A gas crosses the unsaturated zone at once.
        sf6_pptv=at_wells(weather.sf6_pptv[:, None], of_fields),
        pore_nitrate_mg_l=routed(leachates["usual"][:, None, :FIELDS], vadose[:, :-1]),
    )


def routed(inflow: Array, step_response: Array, half_life_years: float = np.inf) -> Array:
    """Both are by year. Before its first year, `inflow` had always been what it was then."""
    impulse = np.diff(step_response, axis=0, prepend=0)
    impulse = (impulse.T * 0.5 ** (np.arange(len(impulse)) / half_life_years)).T
    change = fftconvolve(inflow - inflow[0], impulse, axes=0)[: len(inflow)]
    outflow: Array = inflow[0] * impulse.sum(axis=0) + change
    return outflow


def _bypass(ground: Ground) -> float:
    """The share of drainage that runs down cracks within the year."""
    odds = ground.lognormal("bypass", 0.05, 0.7)
    return odds / (1 + odds)
