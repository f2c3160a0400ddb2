"""Where the manure stores lie, and when each is in use and unlined."""

import numpy as np

from nitratesite.forecasts import Array
from nitratesite.site import Field, Site, Yard


def field_under(site: Site, yard: Yard) -> int:
    """The nearest, since fields may leave small gaps."""

    def distance_m(field: Field) -> float:
        along_m = max(field.x_min_m - yard.x_m, 0, yard.x_m - field.x_max_m)
        across_m = max(field.y_min_m - yard.y_m, 0, yard.y_m - field.y_max_m)
        return float(np.hypot(along_m, across_m))

    return int(np.argmin([distance_m(field) for field in site.fields]))


def unlined_manure_kg_y(site: Site, program: str | None) -> Array:
    """By yard and year. With no program, only the past."""
    years = np.array(site.past_years if program is None else site.years)
    manure = np.zeros((len(site.yards), len(years)))
    for number, yard in enumerate(site.yards):
        zone = site.fields[field_under(site, yard)].zone
        steps = (it for it in site.steps if (it.program, it.zone) == (program, zone))
        lined_from = min((it.first_year for it in steps if it.lined_stores), default=np.inf)
        in_use = (years >= yard.first_year) & (years <= (yard.last_year or np.inf))
        manure[number, in_use & (years < lined_from)] = yard.manure_kg_y
    return manure
