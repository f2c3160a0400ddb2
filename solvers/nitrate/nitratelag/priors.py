"""The unknowns of a site. Each is normal with a mean of 0, and most are logarithms of factors."""

import numpy as np

from nitratelag.land_use import zone_names
from nitratelag.soil import REGIONAL_SPREAD
from nitratesite.forecasts import Array
from nitratesite.site import MATERIALS, Site

# By name, then by member of a batch, then by field, zone, yard, well or material, if at all.
Unknowns = dict[str, Array]

CONDUCTIVITY_MODES = 20


class Prior:
    def __init__(self, site: Site) -> None:
        zones, fields, wells = len(zone_names(site)), len(site.fields), len(site.wells)
        # The count and the standard deviation of each.
        self._blocks = {
            "soil": (len(REGIONAL_SPREAD), 1.0),
            "fertilizer": (1, 0.08),
            "zone_fertilizer": (zones, 0.08),
            "manure": (1, 0.18),
            "zone_manure": (zones, 0.18),
            "zone_early": (zones, 0.2),
            "field_rate": (fields, 0.1),
            "chloride": (3, 0.25),
            "leak": (len(site.yards), 0.8),
            "leak_chloride": (len(site.yards), 0.25),
            "water_content": (len(MATERIALS), 0.18),
            "field_storage": (fields, 0.11),
            "dispersivity": (1, 0.4),
            "bypass": (1, 0.7),
            "porosity": (1, 0.25),
            "immobile": (1, 0.5),
            "exchange": (1, 0.7),
            "conductivity": (CONDUCTIVITY_MODES, 0.55),
            "anisotropy": (1, 0.6),
            "aquitard": (1, 0.8),
            "denitrification": (1, 0.9),
            "front": (1, 0.15),
            # What the flow model is too coarse to show.
            "well_age": (wells, 0.1),
            "well_mixing": (wells, 0.15),
            "well_denitrification": (wells, 0.25),
        }
        self.names = list(self._blocks)
        self.size = sum(count for count, _ in self._blocks.values())

    def unknowns(self, normals: Array) -> Unknowns:
        """From standard normal values, by member."""
        counts, spreads = zip(*self._blocks.values(), strict=True)
        parts = np.split(normals * np.repeat(spreads, counts), np.cumsum(counts)[:-1], axis=1)
        return dict(zip(self._blocks, parts, strict=True))

    def along(self, name: str) -> Array:
        """Standard normal values that are 1 for these unknowns, and 0 for the rest."""
        counts = [count for count, _ in self._blocks.values()]
        return np.repeat([float(block == name) for block in self._blocks], counts)
