"""What the well logs say of the ground between the wells."""

from typing import NamedTuple

import numpy as np

from nitratesite.forecasts import Array
from nitratesite.site import MATERIALS, Field, Site

_SLICES = 100
# Logs this near, as a share of the site's length, count about alike.
_NEARNESS = 0.3


class AquiferLog(NamedTuple):
    """Depths are below the water table, as shares of the aquifer's thickness.

    `places` are those of the wells, as shares of the site's length and width.
    """

    aquitard: tuple[float, float]
    places: Array
    fronts: Array
    is_reduced: bool

    def front_map(self, shape: tuple[int, int]) -> Array:
        centres = (np.moveaxis(np.indices(shape), 0, -1) + 0.5) / shape
        squared = ((centres[:, :, None] - self.places) ** 2).sum(axis=3)
        weights = 1 / (_NEARNESS**2 + squared) ** 2
        fronts: Array = weights @ self.fronts / weights.sum(axis=2)
        return fronts


def thickness_above_m(site: Site, field: Field, depth_m: float) -> Array:
    """Of each material, down to this depth. Below its water table a log continues as it was."""
    depths_m = (np.arange(_SLICES) + 0.5) * depth_m / _SLICES
    centre = complex(field.x_min_m + field.x_max_m, field.y_min_m + field.y_max_m) / 2
    votes = np.zeros((_SLICES, len(MATERIALS)))
    votes[:, MATERIALS.index("sand")] = 1e-9
    for well in site.wells:
        beds = [it for it in site.logs if it.well == well.well and it.top_m < well.depth_to_water_m]
        if beds := sorted(beds, key=lambda bed: bed.top_m):
            distance = abs(centre - complex(well.x_m, well.y_m)) / site.outline.length_m
            weight = 1 / (_NEARNESS**2 + distance**2)
            found = np.searchsorted([bed.top_m for bed in beds[1:]], depths_m)
            materials = np.array([MATERIALS.index(bed.material) for bed in beds])[found]
            seen = depths_m < min(well.depth_to_water_m, beds[-1].base_m)
            votes[np.arange(_SLICES), materials] += weight * np.where(seen, 1, 0.01)
    thickness_m: Array = (votes / votes.sum(axis=1, keepdims=True)).mean(axis=0) * depth_m
    return thickness_m


def read_aquifer(site: Site) -> AquiferLog:
    aquitards, fronts, bases = [], [], []
    for well in site.wells:
        water_m, thickness_m = well.depth_to_water_m, site.outline.aquifer_thickness_m
        beds = [bed for bed in site.logs if bed.well == well.well and bed.base_m > water_m]
        if clays := [bed for bed in beds if bed.material == "clay"]:
            top_m = max(water_m, min(bed.top_m for bed in clays))
            clay_m = sum(bed.base_m - max(bed.top_m, water_m) for bed in clays)
            aquitards.append(((top_m - water_m) / thickness_m, clay_m / thickness_m))
        grey_m = min((bed.top_m for bed in beds if bed.colour == "grey"), default=np.nan)
        fronts.append((grey_m - water_m) / thickness_m)
        bases.append((max((bed.base_m for bed in beds), default=water_m) - water_m) / thickness_m)
    seen = ~np.isnan(fronts)
    # A hole that stayed brown says that the front is deeper there.
    typical = np.nanmean(fronts) if seen.any() else max(*bases, 0.5)
    at_wells = np.where(seen, fronts, np.maximum(typical, np.add(bases, 0.05)))
    # A hole that ends in the clay shows too little of it.
    top, thickness = np.quantile(aquitards or [(0, 0)], (0.5, 0.75), axis=0).diagonal()
    return AquiferLog(
        aquitard=(top, top + thickness),
        places=np.array([(it.x_m, it.y_m) for it in site.wells]) / site.outline[:2],
        fronts=at_wells.clip(0.02, 0.95),
        is_reduced=bool(seen.any()),
    )
