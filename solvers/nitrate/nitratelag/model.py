"""From a batch of unknowns to concentrations: soil, then unsaturated zone, then aquifer."""

from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from nitratelag import soil
from nitratelag.aquifer import Aquifer, Pathways
from nitratelag.batches import once_each
from nitratelag.flow import source_fields, yard_area_m2
from nitratelag.land_use import LandUse, land_use, zone_names
from nitratelag.priors import Prior
from nitratelag.routing import Spectrum, Timeline, dispersed
from nitratelag.strata import thickness_above_m
from nitratelag.yards import unlined_manure_kg_y
from nitratesite.forecasts import Array
from nitratesite.site import CROPS, SOILS, Site

# Of gravel, sand, silt, till and clay, as they drain at depth.
_WATER_CONTENT = np.array([0.07, 0.12, 0.25, 0.2, 0.35])
# A field spreads a pulse in depth by dispersion, and in time by its wet and dry years.
_DISPERSIVITY_M, _SPREADING_YEARS = 0.7, 1.0
_BYPASS = 0.05
# Farm records leave out part of the manure, and are least sure before 1950.
_UNRECORDED_MANURE = 0.2
_UNSURE_YEARS = (1950, 2000)
# From the air in kg/ha, and then for each kilogram of nitrogen in fertilizer and in manure.
_CHLORIDE = np.array([15, 0.12, 0.3])
# The share of a store's nitrogen that leaks, and the chloride that goes with each kilogram.
_LEAK, _LEAK_CHLORIDE = 0.04, 1.5
_TRITIUM_HALF_LIFE_YEARS = 12.32
_M2_A_HA = 10_000
_KG_HA_PER_M_AS_MG_L = 0.1
_SLICE_M = 0.2


class Model:
    """What is worked out once for a site."""

    def __init__(self, site: Site) -> None:
        self.site, self.prior = site, Prior(site)
        self.uses = {program: land_use(site, program) for program in (None, *site.programs)}
        self.unlined = {program: unlined_manure_kg_y(site, program) for program in self.uses}
        self.source_fields = source_fields(site)
        self.soils = np.array([SOILS.index(field.soil) for field in site.fields])
        self.zones = np.array([zone_names(site).index(field.zone) for field in site.fields])
        self.depths_m = np.array([field.depth_to_water_m for field in site.fields])
        self.strata_m = np.array(
            [thickness_above_m(site, field, field.depth_to_water_m) for field in site.fields]
        )
        names = [field.field for field in site.fields]
        self.core_fields = np.array([names.index(it.field) for it in site.cores], dtype=int)
        self.core_depths_m = np.array([it.depth_m for it in site.cores])
        self.core_strata_m, self.core_materials = self._core_strata()
        self.linearise_aquifer(np.zeros(self.prior.size))

    def linearise_aquifer(self, normals: Array) -> None:
        there = Simulation(self, normals[None])
        self.aquifer = Aquifer(self.site, there.unknowns, there.recharge_m_y)

    def _core_strata(self) -> tuple[Array, Array]:
        """By slice and material: the thickness above it, and the share in it."""
        above_m = np.zeros((2, len(self.core_fields), len(_WATER_CONTENT)))
        for end, number in np.ndindex(above_m.shape[:2]):
            field, depth_m = self.site.fields[self.core_fields[number]], self.core_depths_m[number]
            above_m[end, number] = thickness_above_m(self.site, field, depth_m + end * _SLICE_M)
        within_m = (above_m[1] - above_m[0]).clip(0)
        return above_m[0], within_m / within_m.sum(axis=1, keepdims=True)


class Simulation:
    """Arrays are by member first, and by year last. It covers the past, or with `future` all."""

    def __init__(self, model: Model, normals: Array, future: bool = False) -> None:
        self._model, self.unknowns = model, model.prior.unknowns(normals)
        site = model.site
        weather = np.array(site.weather[: None if future else len(site.past_years)]).T
        self._years: Array = weather[0]
        self.timeline = Timeline(len(self._years))
        self._rain_mm, self._pet_mm, self._tritium_tu, self._sf6_pptv = weather[1:]
        past_mm = once_each(self._drainage_mm, self.unknowns["soil"])[:, : len(site.past_years)]
        self.recharge_m_y: Array = past_mm.mean(axis=1) / 1000
        self._bypass: Array = expit(logit(_BYPASS) + self.unknowns["bypass"])
        self._contents: Array = _WATER_CONTENT * np.exp(self.unknowns["water_content"])
        self._storage_factor: Array = np.exp(self.unknowns["field_storage"])

    def leachate_mg_l(self, program: str | None = None) -> Array:
        """By source."""
        model, use = self._model, self._model.uses[program]

        def leached(normals: Array, fertilizer_kg_ha: Array, manure_kg_ha: Array) -> Array:
            fitted = soil.regional(normals)
            practised = use._replace(fertilizer_kg_ha=fertilizer_kg_ha, manure_kg_ha=manure_kg_ha)
            return soil.leached_kg_ha(
                fitted, practised, self._years, model.soils, self._drainage_mm(normals)
            )

        load = once_each(leached, self.unknowns["soil"], *self._true_rates_kg_ha(use))
        return self._in_drainage_mg_l(load, self._leaks_kg_y(program))

    def nitrate_mg_l(self, leachate_mg_l: Array) -> Array:
        """By well, as are the tracers."""
        return self._at_wells(leachate_mg_l, self._nitrate_transfer).clip(0)

    def chloride_mg_l(self) -> Array:
        """Of the past. It marks a yard's water, and is not denitrified."""
        air, fertilizer, manure = (_CHLORIDE * np.exp(self.unknowns["chloride"])).T[..., None, None]
        fertilizer_kg_ha, manure_kg_ha = self._true_rates_kg_ha(self._model.uses[None])
        to_nitrogen = _LEAK_CHLORIDE * np.exp(self.unknowns["leak_chloride"])[..., None]
        drainage_mg_l = self._in_drainage_mg_l(
            air + fertilizer * fertilizer_kg_ha + manure * manure_kg_ha,
            to_nitrogen * self._leaks_kg_y(None),
        )
        transfer = self._from_surface(self.timeline.rates, self._water_transfer)
        return self._at_wells(drainage_mg_l, transfer)

    def tritium_tu(self) -> Array:
        decaying = self.timeline.rates + np.log(2) / _TRITIUM_HALF_LIFE_YEARS
        below = self.pathways.transfer(decaying, self.pathways.water)
        transfer = self._from_surface(decaying, below)
        return self._at_wells(self._in_all_water(self._tritium_tu), transfer)

    def sf6_pptv(self) -> Array:
        """A gas crosses the unsaturated zone at once, so it dates the aquifer alone."""
        return self._at_wells(self._in_all_water(self._sf6_pptv), self._water_transfer)

    def core_water_content(self) -> Array:
        """By slice."""
        model = self._model
        return self._contents @ model.core_materials.T * self._storage_factor[:, model.core_fields]

    def core_nitrate_mg_l(self, leachate_mg_l: Array) -> Array:
        """By slice."""
        model, timeline = self._model, self.timeline
        travel = self._travel(model.core_strata_m, model.core_depths_m, model.core_fields)
        transfer = once_each(partial(dispersed, timeline.rates), *travel)
        nitrate = timeline.history(
            timeline.spectrum(leachate_mg_l)[:, model.core_fields] * transfer
        )
        sampled = np.array([it.year for it in model.site.cores], dtype=int) - model.site.years[0]
        return nitrate[:, np.arange(len(sampled)), sampled].clip(0)

    def years_to_water_table(self) -> Array:
        """The mean, by field."""
        return (1 - self._bypass) * self._travel_to_water_table[0]

    def _travel(
        self, strata_m: Array, depths_m: Array, fields: NDArray[np.int_]
    ) -> tuple[Array, Array]:
        """The mean and variance of the years to these depths: piston flow, with dispersion."""
        stored_m = self._contents @ strata_m.T * self._storage_factor[:, fields]
        lag_years = stored_m / (self.recharge_m_y[:, fields] * (1 - self._bypass))
        dispersivity_m = _DISPERSIVITY_M * np.exp(self.unknowns["dispersivity"])
        variance = 2 * dispersivity_m / depths_m * lag_years**2 + _SPREADING_YEARS * lag_years
        return lag_years, variance

    @cached_property
    def _travel_to_water_table(self) -> tuple[Array, Array]:
        model = self._model
        return self._travel(model.strata_m, model.depths_m, np.arange(len(model.depths_m)))

    @cached_property
    def pathways(self) -> Pathways:
        return self._model.aquifer.pathways(self.unknowns, self.recharge_m_y)

    @cached_property
    def _water_transfer(self) -> Spectrum:
        """Through the aquifer alone."""
        return self.pathways.transfer(self.timeline.rates, self.pathways.water)

    @cached_property
    def _nitrate_transfer(self) -> Spectrum:
        rates = self.timeline.rates
        return self._from_surface(rates, self.pathways.transfer(rates, self.pathways.nitrate))

    def _from_surface(self, rates: Spectrum, below: Spectrum) -> Spectrum:
        """By pathway, through the unsaturated zone and then `below`."""
        model, pathways, bypass = self._model, self.pathways, self._bypass[..., None]
        through_beds = once_each(partial(dispersed, rates), *self._travel_to_water_table)
        above = bypass + (1 - bypass) * through_beds
        return above[:, model.source_fields[pathways.sources]] * below

    def _at_wells(self, by_source: Array, transfer: Spectrum) -> Array:
        arriving = self.timeline.spectrum(by_source)[:, self.pathways.sources] * transfer
        return self.timeline.history(self.pathways.wells @ arriving)

    def _in_all_water(self, history: Array) -> Array:
        """By source. Yards add no water of their own."""
        is_field = np.arange(len(self._model.source_fields)) < len(self._model.site.fields)
        return np.outer(is_field, history)[None]

    def _drainage_mm(self, soil_normals: Array) -> Array:
        wooded = self._model.uses[None].crop[..., CROPS.index("woodland")].mean(axis=0)
        fitted = soil.regional(soil_normals)
        return soil.drainage_mm(fitted, self._rain_mm, self._pet_mm, self._model.soils, wooded)

    def _true_rates_kg_ha(self, use: LandUse) -> tuple[Array, Array]:
        """Of fertilizer and manure, by year and field."""
        zones, unknowns = self._model.zones, self.unknowns
        unsure = np.interp(self._years[:, None], _UNSURE_YEARS, (1, 0))
        early = np.exp(unsure * unknowns["zone_early"][:, None])[..., zones]

        def bias(name: str) -> Array:
            by_field = unknowns[name] + unknowns[f"zone_{name}"][:, zones] + unknowns["field_rate"]
            return np.asarray(early * np.exp(by_field)[:, None])

        manure_kg_ha = use.manure_kg_ha * np.exp(_UNRECORDED_MANURE)
        return use.fertilizer_kg_ha * bias("fertilizer"), manure_kg_ha * bias("manure")

    def _leaks_kg_y(self, program: str | None) -> Array:
        """Of nitrogen, by yard."""
        return _LEAK * np.exp(self.unknowns["leak"])[..., None] * self._model.unlined[program]

    def _in_drainage_mg_l(self, fields_kg_ha: Array, yards_kg_y: Array) -> Array:
        yards_kg_ha = yards_kg_y * _M2_A_HA / yard_area_m2(self._model.site)
        loads_kg_ha = np.concatenate([fields_kg_ha.swapaxes(1, 2), yards_kg_ha], axis=1)
        recharge_m_y = self.recharge_m_y[:, self._model.source_fields, None]
        return _KG_HA_PER_M_AS_MG_L * loads_kg_ha / recharge_m_y
