"""The true concentrations of a site: soil, then unsaturated zone, then aquifer."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import fftconvolve

from nlgenerator.aquifer import well_responses
from nlgenerator.farming import Farming, under_program
from nlgenerator.ground import Ground
from nlgenerator.layout import CELLS_PER_FIELD_SIDE, FIELD_COLUMNS, FIELD_ROWS, FIELDS
from nlgenerator.modflow import Array
from nlgenerator.soil import SoilTraits, nitrogen_budget
from nlgenerator.vadose import column_responses
from nlgenerator.weather import YEARS

_TRITIUM_HALF_LIFE_YEARS = 12.32
_KG_HA_PER_M_AS_MG_L = 0.1
# The records of these years are the least reliable.
_EARLINESS = np.interp(YEARS, (1950, 2000), (1, 0))[:, None]


@dataclass(frozen=True)
class Truth:
    """Yearly means. At wells, by year and well; in pore water, by year, layer and field."""

    nitrate_mg_l: dict[str, Array]
    tritium_tu: Array
    sf6_pptv: Array
    pore_nitrate_mg_l: Array


def vadose_response(ground: Ground) -> Array:
    depth_m, recharge_m_y = ground.layout.depth_to_water_m, ground.recharge_m_y()
    dispersivity_m = ground.lognormal("dispersivity", 0.3, 0.6)
    through_matrix_m_y = recharge_m_y * (1 - _bypass(ground))
    return column_responses(depth_m, ground.water_content(), through_matrix_m_y, dispersivity_m)


def aquifer_response(ground: Ground) -> Array:
    """Of water and of nitrate, each by year, well and field."""
    by_cell = np.stack(well_responses(ground.aquifer(), ground.layout.wells))
    side, leading = CELLS_PER_FIELD_SIDE, by_cell.shape[:3]
    by_field: Array = by_cell.reshape(*leading, FIELD_ROWS, side, FIELD_COLUMNS, side).sum((4, 6))
    return by_field.reshape(*leading, FIELDS)


def simulate(ground: Ground, vadose: Array | None = None, aquifer: Array | None = None) -> Truth:
    """Pass a response that is known already, to save its run."""
    vadose = vadose_response(ground) if vadose is None else vadose
    water, nitrate = aquifer_response(ground) if aquifer is None else aquifer
    to_water_table = _bypass(ground) + (1 - _bypass(ground)) * vadose[:, -1]
    weather, leachates = ground.layout.weather, _leachates_mg_l(ground)

    def at_wells(recharge: Array, response: Array, half_life_years: float = np.inf) -> Array:
        by_field: Array = routed(recharge[:, None], response, half_life_years).sum(axis=2)
        return by_field

    tritium = routed(weather.tritium_tu[:, None], to_water_table, _TRITIUM_HALF_LIFE_YEARS)
    return Truth(
        nitrate_mg_l={
            program: at_wells(routed(leachate, to_water_table), nitrate).clip(0)
            for program, leachate in leachates.items()
        },
        tritium_tu=at_wells(tritium, water, _TRITIUM_HALF_LIFE_YEARS),
        # A gas crosses the unsaturated zone at once.
        sf6_pptv=at_wells(weather.sf6_pptv[:, None], water),
        pore_nitrate_mg_l=routed(leachates["usual"][:, None], vadose[:, :-1]),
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


def _leachates_mg_l(ground: Ground) -> dict[str, Array]:
    """By year and field. Deep water flows steadily, so a wet year's load comes in mean drainage."""
    layout, leachates = ground.layout, {}
    traits, drainage_mm = SoilTraits.from_normals(ground.unknowns["soil"]), ground.drainage_mm()
    for name, program in layout.programs.items():
        farming = _as_practised(ground, under_program(layout.farming, program))
        leached = nitrogen_budget(traits, farming, layout.soil_of_field, drainage_mm).leached
        leachates[name] = _KG_HA_PER_M_AS_MG_L * leached / ground.recharge_m_y()
    return leachates


def _as_practised(ground: Ground, reported: Farming) -> Farming:
    zones, unknowns = ground.layout.zone_of_field, ground.unknowns
    shared = 0.1 * unknowns["field_rate"] + 0.2 * _EARLINESS * unknowns["early_bias"][zones]

    def factor(name: str, mean: float, spread: float) -> Array:
        whole_site, by_zone = unknowns[name][0], unknowns[name][1:]
        bias: Array = np.exp(shared + mean + spread * (whole_site + by_zone[zones]))
        return bias

    return Farming(
        crop=reported.crop[:, zones],
        fertilizer_kg_ha=reported.fertilizer_kg_ha[:, zones] * factor("fertilizer_bias", 0, 0.08),
        manure_kg_ha=reported.manure_kg_ha[:, zones] * factor("manure_bias", 0.2, 0.18),
        cover_crop=reported.cover_crop[:, zones],
    )
