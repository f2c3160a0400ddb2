"""From a batch of unknowns to concentrations: soil, then unsaturated zone, then aquifer."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from nitratelag import soil
from nitratelag.aquifer import Aquifer, Pathways
from nitratelag.land_use import land_use, zone_names
from nitratelag.priors import Prior
from nitratelag.routing import lognormal_ages, routed
from nitratelag.strata import thickness_above_m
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
_TRITIUM_HALF_LIFE_YEARS = 12.32
_KG_HA_PER_M_AS_MG_L = 0.1
_SLICE_M = 0.2


class Model:
    """What is worked out once for a site."""

    def __init__(self, site: Site) -> None:
        self.site, self.prior = site, Prior(site)
        self.uses = {program: land_use(site, program) for program in (None, *site.programs)}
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
        rain_mm, pet_mm, self._tritium_tu, self._sf6_pptv = weather[1:]
        self._soil = soil.regional(self.unknowns["soil"])
        wooded = model.uses[None].crop[..., CROPS.index("woodland")].mean(axis=0)
        self._drainage_mm = soil.drainage_mm(self._soil, rain_mm, pet_mm, model.soils, wooded)
        past_mm = self._drainage_mm[:, : len(site.past_years)]
        self.recharge_m_y: Array = past_mm.mean(axis=1) / 1000
        self._bypass: Array = expit(logit(_BYPASS) + self.unknowns["bypass"])
        self._contents: Array = _WATER_CONTENT * np.exp(self.unknowns["water_content"])
        self._storage_factor: Array = np.exp(self.unknowns["field_storage"])

    def leachate_mg_l(self, program: str | None = None) -> Array:
        """By field."""
        model, unknowns, use = self._model, self.unknowns, self._model.uses[program]
        unsure = np.interp(self._years[:, None], _UNSURE_YEARS, (1, 0))
        shared = (
            unknowns["field_rate"][:, None] + unsure * unknowns["zone_early"][:, None, model.zones]
        )

        def bias(name: str) -> Array:
            by_field = unknowns[name] + unknowns[f"zone_{name}"][:, model.zones]
            return np.exp(shared + by_field[:, None])

        practised = use._replace(
            fertilizer_kg_ha=use.fertilizer_kg_ha * bias("fertilizer"),
            manure_kg_ha=use.manure_kg_ha * bias("manure") * np.exp(_UNRECORDED_MANURE),
        )
        load = soil.leached_kg_ha(
            self._soil, practised, self._years, model.soils, self._drainage_mm
        )
        return _KG_HA_PER_M_AS_MG_L * load.swapaxes(1, 2) / self.recharge_m_y[..., None]

    def nitrate_mg_l(self, leachate_mg_l: Array) -> Array:
        """By well."""
        recharge_mg_l = routed(leachate_mg_l, self.vadose_ages)
        return self.pathways.at_wells(recharge_mg_l, self.pathways.nitrate).clip(0)

    def tritium_tu(self) -> Array:
        kept = 0.5 ** (np.arange(len(self._years) + 1) / _TRITIUM_HALF_LIFE_YEARS)
        recharge_tu = routed(self._tritium_tu, self.vadose_ages * kept)
        return self.pathways.at_wells(recharge_tu, self.pathways.water * kept)

    def sf6_pptv(self) -> Array:
        """A gas crosses the unsaturated zone at once, so it dates the aquifer alone."""
        return routed(self._sf6_pptv, self.pathways.wells @ self.pathways.water)

    def core_water_content(self) -> Array:
        """By slice."""
        model = self._model
        return self._contents @ model.core_materials.T * self._storage_factor[:, model.core_fields]

    def core_nitrate_mg_l(self, leachate_mg_l: Array) -> Array:
        """By slice."""
        model = self._model
        ages = self._ages_at(model.core_strata_m, model.core_depths_m, model.core_fields)
        sampled = np.array([it.year for it in model.site.cores], dtype=int) - model.site.years[0]
        left_in = (sampled[:, None] - np.arange(ages.shape[2])).clip(0)
        nitrate: Array = (ages * leachate_mg_l[:, model.core_fields[:, None], left_in]).sum(axis=2)
        return nitrate

    @cached_property
    def vadose_ages(self) -> Array:
        """By field, at the water table."""
        model = self._model
        ages = self._ages_at(model.strata_m, model.depths_m, np.arange(len(model.depths_m)))
        ages *= 1 - self._bypass[..., None]
        ages[..., 0] += self._bypass
        return ages

    @cached_property
    def pathways(self) -> Pathways:
        return self._model.aquifer.pathways(self.unknowns, self.recharge_m_y, len(self._years))

    def _ages_at(self, strata_m: Array, depths_m: Array, fields: NDArray[np.int_]) -> Array:
        """Piston flow through the stored water, with dispersion."""
        stored_m = self._contents @ strata_m.T * self._storage_factor[:, fields]
        lag_years = stored_m / (self.recharge_m_y[:, fields] * (1 - self._bypass))
        dispersivity_m = _DISPERSIVITY_M * np.exp(self.unknowns["dispersivity"])
        variance = 2 * dispersivity_m / depths_m * lag_years**2 + _SPREADING_YEARS * lag_years
        return lognormal_ages(lag_years, variance, len(self._years))
