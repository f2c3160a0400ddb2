"""What no record states: the true properties of a site, as functions of standard normal draws."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nlgenerator import aquifer, soil, vadose
from nlgenerator.farming import WOODLAND
from nlgenerator.layout import (
    CELLS_PER_FIELD_SIDE,
    COLUMNS,
    FIELD_COLUMNS,
    FIELD_ROWS,
    FIELDS,
    MATERIALS,
    ROWS,
    YARDS,
    ZONES,
    Layout,
)
from nlgenerator.modflow import Array, ImmobileWater
from nlgenerator.weather import PAST_YEARS

Unknowns = dict[str, Array]

WOODLAND_DEMAND = 1.25
_WATER_CONTENT = np.array([0.07, 0.12, 0.25, 0.2])
_CONDUCTIVITY_M_Y = 20 * 365.25
# Half waves down, across and along the aquifer.
_CONDUCTIVITY_WAVES = [(0, 1, 0), (0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 0, 0), (1, 1, 1), (1, 2, 4)]
_CONDUCTIVITY_WAVES += [(2, 0, 1), (2, 3, 0), (3, 1, 2), (4, 2, 1), (5, 0, 3)]
_FRONT_WAVES = [(0, 1, 0), (0, 0, 1), (0, 2, 3)]

# Grouped by the simulation that must be repeated when one changes.
SURFACE_UNKNOWNS = {
    "soil": soil.TRAITS,
    "fertilizer_bias": 1 + ZONES,
    "manure_bias": 1 + ZONES,
    "early_bias": ZONES,
    "field_rate": FIELDS,
    "chloride": 3,
    "leak": YARDS,
    "leak_chloride": YARDS,
}
VADOSE_UNKNOWNS = {
    "water_content": len(MATERIALS),
    "field_storage": FIELDS,
    "dispersivity": 1,
    "bypass": 1,
}
AQUIFER_UNKNOWNS = {
    "evaporation": 1,
    "porosity": 1,
    "immobile": 1,
    "exchange": 1,
    "anisotropy": 1,
    "aquitard": 1,
    "conductivity": len(_CONDUCTIVITY_WAVES),
    "front": 1 + len(_FRONT_WAVES),
    "denitrification": 1,
}


def draw_unknowns(rng: Generator) -> Unknowns:
    sizes = SURFACE_UNKNOWNS | VADOSE_UNKNOWNS | AQUIFER_UNKNOWNS
    return {name: rng.standard_normal(size) for name, size in sizes.items()}


@dataclass(frozen=True)
class Ground:
    layout: Layout
    unknowns: Unknowns

    def lognormal(self, name: str, median: float, spread: float) -> float:
        return float(median * np.exp(spread * self.unknowns[name][0]))

    def drainage_mm(self) -> Array:
        """By year and field."""
        layout = self.layout
        wooded = layout.farming.crop[0, layout.zone_of_field] == WOODLAND
        demands = self.lognormal("evaporation", 1, 0.08) * np.where(wooded, WOODLAND_DEMAND, 1)
        fields = zip(layout.soil_of_field, demands, strict=True)
        return np.stack(list(itertools.starmap(layout.weather.drainage_mm, fields)), axis=1)

    def recharge_m_y(self) -> Array:
        recharge: Array = self.drainage_mm()[:PAST_YEARS].mean(axis=0) / 1000
        return recharge

    def water_content(self) -> Array:
        """By layer of the unsaturated zone and field."""
        layout = self.layout
        edges_m = np.linspace(0, layout.depth_to_water_m, vadose.LAYERS + 1)
        contents = (_WATER_CONTENT * np.exp(0.18 * self.unknowns["water_content"]))[layout.strata]
        above_bases_m = np.diff(np.minimum(edges_m[..., None], layout.stratum_bases_m), axis=0)
        above_bases = above_bases_m / (layout.depth_to_water_m[:, None] / vadose.LAYERS)
        shares = np.diff(above_bases, axis=2, prepend=0, append=1)
        content: Array = shares @ contents * np.exp(0.1 * self.unknowns["field_storage"])
        return content

    def front_m(self) -> Array:
        """The depth of the reduced zone's top below the water table, by row and column."""
        level, *waves = self.unknowns["front"]
        logit = -0.1 + 0.7 * level + 0.3 * _wavy(_FRONT_WAVES, np.array(waves))[0]
        front: Array = self.layout.thickness_m / (1 + np.exp(-logit))
        return front

    def aquifer(self) -> aquifer.Aquifer:
        layout = self.layout
        variation = _wavy(_CONDUCTIVITY_WAVES, self.unknowns["conductivity"])
        conductivity = _CONDUCTIVITY_M_Y * np.exp(0.6 * variation)
        if layout.aquitard_layer is not None:
            conductivity[layout.aquitard_layer] *= self.lognormal("aquitard", 0.003, 0.8)
        bottoms = np.arange(1, aquifer.LAYERS + 1)[:, None, None]
        reduced = (bottoms - self.front_m() / layout.thickness_m * aquifer.LAYERS).clip(0, 1)
        rate = self.lognormal("denitrification", 0.06, 0.9) * layout.has_reduced_zone
        by_field = self.recharge_m_y().reshape(FIELD_ROWS, FIELD_COLUMNS)
        porosity = self.lognormal("porosity", 0.14, 0.25)
        immobile_porosity = porosity * self.lognormal("immobile", 0.6, 0.5)
        return aquifer.Aquifer(
            cell_size_m=layout.cell_size_m,
            thickness_m=layout.thickness_m,
            conductivity_m_y=conductivity,
            vertical_conductivity_m_y=conductivity / self.lognormal("anisotropy", 10, 0.6),
            porosity=porosity,
            immobile=ImmobileWater(immobile_porosity, self.lognormal("exchange", 15, 0.7)),
            denitrification_per_year=rate * reduced,
            recharge_m_y=by_field.repeat(CELLS_PER_FIELD_SIDE, 0).repeat(CELLS_PER_FIELD_SIDE, 1),
        )


def _wavy(waves: list[tuple[int, int, int]], normals: Array) -> Array:
    """A smooth random field over the aquifer's cells, with a variance of 1."""
    sizes = (aquifer.LAYERS, ROWS, COLUMNS)
    centres = np.meshgrid(*((np.arange(size) + 0.5) / size for size in sizes), indexing="ij")
    modes = np.cos(np.pi * np.array(waves)[:, :, None, None, None] * centres).prod(axis=1)
    modes /= modes.std(axis=(1, 2, 3), keepdims=True)
    return np.asarray(np.tensordot(normals, modes, 1) / np.sqrt(len(waves)))
