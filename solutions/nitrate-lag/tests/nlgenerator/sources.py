"""What leaves the surface: by year, and by source, which is each field and then each yard.

Deep water flows steadily, so a wet year's load comes in the mean drainage. A yard's load is in the
drainage of one cell.
"""

import numpy as np
from numpy.typing import NDArray

from nlgenerator.farming import Farming, Program, under_program
from nlgenerator.ground import Ground
from nlgenerator.layout import FIELDS, Layout
from nlgenerator.modflow import Array
from nlgenerator.soil import SoilTraits, nitrogen_budget
from nlgenerator.weather import YEARS

_KG_HA_PER_M_AS_MG_L = 0.1
_M2_A_HA = 10_000
# The records of these years are the least reliable.
_EARLINESS = np.interp(YEARS, (1950, 2000), (1, 0))[:, None]
# From the air in kg/ha, and then for each kilogram of nitrogen in fertilizer and in manure.
_CHLORIDE = np.array([15, 0.12, 0.3])


def field_of_source(layout: Layout) -> NDArray[np.int_]:
    return np.array([*range(FIELDS), *(yard.place.field for yard in layout.yards)])


def nitrate_mg_l(ground: Ground, program: Program) -> Array:
    layout, traits = ground.layout, SoilTraits.from_normals(ground.unknowns["soil"])
    farming = _as_practised(ground, under_program(layout.farming, program))
    budget = nitrogen_budget(traits, farming, layout.soil_of_field, ground.drainage_mm())
    return _in_drainage(ground, budget.leached, leaks_kg_y(ground, program))


def chloride_mg_l(ground: Ground) -> Array:
    farming = _as_practised(ground, ground.layout.farming)
    air, fertilizer, manure = _CHLORIDE * np.exp(0.25 * ground.unknowns["chloride"])
    spread_kg_ha = air + fertilizer * farming.fertilizer_kg_ha + manure * farming.manure_kg_ha
    to_nitrogen = 1.5 * np.exp(0.25 * ground.unknowns["leak_chloride"])
    return _in_drainage(ground, spread_kg_ha, to_nitrogen * leaks_kg_y(ground, []))


def leaks_kg_y(ground: Ground, program: Program) -> Array:
    """Of nitrogen, by year and yard."""
    layout, leaks = ground.layout, []
    for yard, normal in zip(layout.yards, ground.unknowns["leak"], strict=True):
        zone = layout.zone_of_field[yard.place.field]
        unlined_to = [it.first_year - 1 for it in program if it.lined_stores and it.zone == zone]
        last_year = min([yard.last_year or YEARS[-1], *unlined_to])
        leaking = (yard.first_year <= YEARS) & (last_year >= YEARS)
        leaks.append(leaking * yard.manure_kg_y * 0.04 * np.exp(0.8 * normal))
    return np.stack(leaks, axis=1)


def _in_drainage(ground: Ground, fields_kg_ha: Array, yards_kg_y: Array) -> Array:
    cell_ha = np.prod(ground.layout.cell_size_m) / _M2_A_HA
    loads_kg_ha = np.hstack([fields_kg_ha, yards_kg_y / cell_ha])
    recharge_m_y = ground.recharge_m_y()[field_of_source(ground.layout)]
    return _KG_HA_PER_M_AS_MG_L * loads_kg_ha / recharge_m_y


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
