"""Each zone's farming in every year: its records with the gaps filled, and then a program."""

from typing import NamedTuple

import numpy as np

from nitratesite.forecasts import Array
from nitratesite.site import CROPS, USUAL_YEARS, Season, Site


class LandUse(NamedTuple):
    """By year and place. `crop` has a last axis of shares, since a gap can hide a change."""

    crop: Array
    fertilizer_kg_ha: Array
    manure_kg_ha: Array
    cover_crop: Array


def zone_names(site: Site) -> list[str]:
    return sorted({field.zone for field in site.fields})


def land_use(site: Site, program: str | None) -> LandUse:
    """By year and field. With no program, only the past."""
    zones = {zone: _zone_use(site, zone, program) for zone in zone_names(site)}
    by_field = zip(*(zones[field.zone] for field in site.fields), strict=True)
    return LandUse(*(np.stack(columns, axis=1) for columns in by_field))


def _zone_use(site: Site, zone: str, program: str | None) -> LandUse:
    records = sorted((it for it in site.farming if it.zone == zone), key=lambda it: it.year)
    years = np.array(site.past_years if program is None else site.years)
    table = np.array([_numbers(record) for record in records])
    recorded = [record.year for record in records]
    filled = np.stack([np.interp(years, recorded, column) for column in table.T], axis=1)
    rates, cover_crop, crop = filled[:, :2], filled[:, 2], filled[:, 3:]
    usual_rates = rates[: len(site.past_years)][-USUAL_YEARS:].mean(axis=0)
    rates[len(site.past_years) :] = usual_rates
    steps = (it for it in site.steps if (it.program, it.zone) == (program, zone))
    for step in sorted(steps, key=lambda it: it.first_year):
        rates[years >= step.first_year] = step.nitrogen_share * usual_rates
        cover_crop[years >= step.first_year] = step.cover_crop or records[-1].cover_crop
    return LandUse(crop, rates[:, 0], rates[:, 1], cover_crop)


def _numbers(record: Season) -> list[float]:
    is_crop = (record.crop == crop for crop in CROPS)
    return [record.fertilizer_kg_ha, record.manure_kg_ha, record.cover_crop, *is_crop]
