"""The generator against closed forms."""

from dataclasses import replace

import numpy as np
import pytest

from nlgenerator import aquifer, practice, sources, vadose
from nlgenerator.catchment import aquifer_response, routed, simulate
from nlgenerator.farming import CEREAL, Farming, Step, under_program
from nlgenerator.layout import COLUMNS, FIELDS, ROWS, Place, Well, Yard
from nlgenerator.modflow import ImmobileWater, Tracer, step_responses
from nlgenerator.records import write_table
from nlgenerator.sites import PRACTICE, draw_site, site_rng, write_site
from nlgenerator.soil import TRAITS, SoilTraits, nitrogen_budget
from nlgenerator.weather import PAST_YEARS, YEARS

SHAPE = (aquifer.LAYERS, ROWS, COLUMNS)
THICKNESS_M, POROSITY, RECHARGE_M_Y = 20, 0.2, 0.25
TURNOVER_YEARS = POROSITY * THICKNESS_M / RECHARGE_M_Y
UNIFORM = aquifer.Aquifer(
    cell_size_m=(200, 200),
    thickness_m=THICKNESS_M,
    conductivity_m_y=np.full(SHAPE, 7000.0),
    vertical_conductivity_m_y=np.full(SHAPE, 7000.0),
    porosity=POROSITY,
    immobile=None,
    denitrification_per_year=np.zeros(SHAPE),
    recharge_m_y=np.full(SHAPE[1:], RECHARGE_M_Y),
)


def mean_age(step_response):
    return (step_response[-1] - step_response[:-1]).sum(axis=0) / step_response[-1]


def test_the_soil_neither_makes_nor_loses_nitrogen():
    ground, _ = draw_site(site_rng(1, 0))
    traits, soils = SoilTraits.from_normals(ground.unknowns["soil"]), np.arange(6) % 3
    budget = nitrogen_budget(traits, ground.layout.farming, soils, ground.drainage_mm()[:, :6])
    net = budget.added - budget.removed - budget.leached
    assert np.diff(budget.stored, axis=0) == pytest.approx(net[1:], abs=1e-9)
    assert budget.leached.min() > 0


def test_the_soil_starts_in_balance_and_leaks_for_decades_after_a_cut():
    def leached(fertilizer_kg_ha):
        rate = np.array(fertilizer_kg_ha, dtype=float)[:, None]
        farming = Farming(np.full(rate.shape, CEREAL), rate, 0 * rate, rate < 0)
        traits = SoilTraits.from_normals(np.zeros(TRAITS))
        return nitrogen_budget(traits, farming, np.array([1]), 0 * rate + 250)

    steady = leached([20] * len(YEARS))
    assert steady.added[0] == pytest.approx(steady.removed[0] + steady.leached[0], rel=0.02)
    cut = leached([20] + [200] * 79 + [20] * 50)
    excess = (cut.leached - steady.leached)[:, 0]
    assert excess[100] > 0.4 * excess[85] > 0


@pytest.mark.parametrize(("contents", "lag_years"), [((0.18, 0.18), 10.8), ((0.06, 0.24), 9)])
def test_the_unsaturated_lag_is_that_of_piston_flow(contents, lag_years):
    content = np.repeat(contents, vadose.LAYERS // 2)[:, None] * [1, 1]
    response = vadose.column_responses(np.array([15.0, 30]), content, np.full(2, 0.25), 0.3)
    assert mean_age(response[:, -1]) == pytest.approx([lag_years, 2 * lag_years], rel=0.01)


def test_a_fully_screened_well_has_exponential_ages():
    water, _ = aquifer.well_responses(UNIFORM, [Well(Place(5, 8), 0, THICKNESS_M, 200)])
    younger = water.sum(axis=(1, 2, 3))
    exponential = 1 - np.exp(-np.arange(1, len(younger)) / TURNOVER_YEARS)
    assert younger[:-1] == pytest.approx(exponential, abs=0.03)
    assert younger[-1] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("depth_m", [5, 9, 13])
def test_age_rises_with_depth_as_vogel_has_it(depth_m):
    water, _ = aquifer.well_responses(UNIFORM, [Well(Place(5, 8), depth_m - 1, depth_m + 1, 0)])
    # A cell's age is that of the water which leaves through its base.
    vogel = [-TURNOVER_YEARS * np.log(1 - it / THICKNESS_M) for it in (depth_m - 1, depth_m + 1)]
    assert vogel[0] < mean_age(water.sum(axis=(1, 2, 3))) < vogel[1]


def test_uniform_denitrification_leaves_the_closed_form():
    reduced = replace(UNIFORM, denitrification_per_year=np.full(SHAPE, 0.05))
    _, nitrate = aquifer.well_responses(reduced, [Well(Place(5, 8), 0, THICKNESS_M, 200)])
    assert nitrate[-1].sum() == pytest.approx(1 / (1 + 0.05 * TURNOVER_YEARS), rel=0.01)


def test_immobile_water_adds_its_volume_to_the_mean_age_and_saves_no_nitrate():
    body = replace(
        UNIFORM,
        immobile=ImmobileWater(POROSITY / 2, exchange_years=5),
        denitrification_per_year=np.full(SHAPE, 0.05),
    )
    water, nitrate = aquifer.well_responses(body, [Well(Place(5, 8), 0, THICKNESS_M, 200)])
    assert mean_age(water.sum(axis=(1, 2, 3))) == pytest.approx(1.5 * TURNOVER_YEARS, rel=0.06)
    assert nitrate[-1].sum() == pytest.approx(1 / (1 + 0.05 * TURNOVER_YEARS), rel=0.01)


def test_a_well_that_takes_all_the_water_takes_all_of_a_leak():
    ground, _ = draw_site(site_rng(5, 0))
    layout, place = ground.layout, Place(4.6, 13.3)
    pumping_m3_d = 2 * layout.length_m * layout.width_m * ground.recharge_m_y().max() / 365.25
    well = Well(Place(5, 9), 0, layout.thickness_m, pumping_m3_d)
    layout = replace(layout, wells=(well,), yards=(Yard(place, 10_000, 1960, None),))
    unknowns = ground.unknowns | {"leak": np.zeros(1)}
    ground = replace(ground, layout=layout, unknowns=unknowns)
    arriving = aquifer_response(ground)[0, -1, 0, FIELDS]
    pumped_g_y = arriving * sources.nitrate_mg_l(ground, [])[-1, FIELDS] * pumping_m3_d * 365.25
    assert pumped_g_y == pytest.approx(0.04 * 10_000 * 1000, rel=0.01)


def test_a_store_leaks_from_its_first_year_until_it_closes_or_is_lined():
    ground, _ = draw_site(site_rng(5, 0))
    place = Place(4, 4)
    yards = (Yard(place, 100, 1960, 1980), Yard(place, 100, 1970, None))
    layout = replace(ground.layout, yards=yards)
    ground = replace(ground, layout=layout, unknowns=ground.unknowns | {"leak": np.zeros(2)})
    zone = layout.zone_of_field[place.field]
    lining = [Step(zone + 1, 2026, 1, lined_stores=True), Step(zone, 2030, 1, lined_stores=True)]
    leaking = [YEARS[it > 0].tolist() for it in sources.leaks_kg_y(ground, lining).T]
    assert leaking == [list(range(1960, 1981)), list(range(1970, 2030))]


def test_the_backward_run_gives_what_a_forward_run_does():
    ground, _ = draw_site(site_rng(2, 0))
    body, wells = ground.aquifer(), ground.layout.wells
    body = replace(
        body,
        denitrification_per_year=np.linspace(0, 0.1, 10)[:, None, None]
        + 0 * UNIFORM.conductivity_m_y,
    )
    backward = aquifer.backward_flow(body, wells)
    inflows = {name: {c: -q for c, q in it.items()} for name, it in backward.inflows.items()}
    inflows["upland"] = {
        c: inflows["recharge"].pop(c) for c in np.ndindex(1, 6, COLUMNS) if c[2] > 8
    }
    tracer = Tracer("upland", body.denitrification_per_year, immobile=body.immobile)
    forward = step_responses(replace(backward, inflows=inflows), [tracer], [1] * 20)[0]
    from_upland = aquifer.well_responses(body, wells)[1][..., :6, 9:].sum(axis=(2, 3))
    assert from_upland[19].max() > 0.1
    for number in range(len(wells)):
        screen = backward.inflows[f"well{number}"]
        mixed = sum(forward[:, *cell] * rate for cell, rate in screen.items()) / sum(
            screen.values()
        )
        assert from_upland[[4, 19, -1], number] == pytest.approx(mixed[[4, 19, -1]], abs=1e-4)


def test_a_history_is_delayed_and_decays():
    delayed_by_two = np.array([0.0, 0, 1, 1, 1, 1])
    assert routed(np.array([4.0, 8, 4, 4, 4]), delayed_by_two, 1) == pytest.approx([1, 1, 1, 2, 1])


def test_a_program_changes_only_its_zones_from_its_years():
    farming = draw_site(site_rng(3, 0))[0].layout.farming
    cut = under_program(farming, [Step(1, 2030, 0.5), Step(1, 2040, 0.25)])
    share = np.ones(farming.crop.shape)
    share[YEARS >= 2030, 1], share[YEARS >= 2040, 1] = 0.5, 0.25
    assert cut.fertilizer_kg_ha == pytest.approx(share * farming.fertilizer_kg_ha)
    assert cut.manure_kg_ha == pytest.approx(share * farming.manure_kg_ha)


def test_programs_share_their_past_and_a_cut_never_adds_nitrate():
    nitrate = simulate(draw_site(site_rng(4, 0))[0]).nitrate_mg_l
    effect = nitrate["step-cut"] - nitrate["usual"]
    assert effect[:PAST_YEARS] == pytest.approx(0, abs=1e-9)
    assert effect.max() < 1e-9
    assert effect.min() < -1


def test_the_starters_files_are_the_generators(tmp_path, request):
    committed = request.getfixturevalue("practice")
    write_site(site_rng(0, 0, PRACTICE), tmp_path / "site-1")
    write_table(tmp_path / "trials.csv", practice.trials())
    for path in tmp_path.rglob("*.csv"):
        ours, theirs = (
            it.read_text().splitlines() for it in (path, committed / path.relative_to(tmp_path))
        )
        # Another processor may round a last digit the other way.
        assert sum(a != b for a, b in zip(ours, theirs, strict=True)) <= len(ours) // 100, path
