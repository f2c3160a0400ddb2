"""The reference's parts against closed forms, and its command."""

import re

import numpy as np
import pytest
from nitratelag import soil
from nitratelag.batches import once_each
from nitratelag.cli import main
from nitratelag.evidence import ERRORS, Evidence
from nitratelag.flow import SHAPE, Grid
from nitratelag.land_use import land_use
from nitratelag.model import Model, Simulation
from nitratelag.posterior import fit, linearised
from nitratelag.routing import Timeline, dispersed, held_back, mixed
from nitratelag.strata import read_aquifer, thickness_above_m
from nitratelag.yards import unlined_manure_kg_y
from nitratesite.forecasts import read_forecast
from nitratesite.site import read_site

import fit_soil

YEARS = range(1990, 2031)
SMALL = {
    "site": "length_m,width_m,aquifer_thickness_m,limit_mg_l,first_forecast_year\n"
    "4000,4000,20,11.3,2020",
    "weather": "year,rain_mm,pet_mm,tritium_tu,sf6_pptv\n"
    + "\n".join(f"{year},800,600,10,5" for year in YEARS),
    "fields": "field,zone,x_min_m,x_max_m,y_min_m,y_max_m,soil,depth_to_water_m\n"
    "low,A,0,2000,0,4000,sand,10\nhigh,B,2000,4000,0,4000,loam,10",
    "farming": "zone,year,crop,fertilizer_kg_ha,manure_kg_ha,cover_crop\n"
    "A,2000,grass,100,0,no\nA,2010,cereal,200,40,no\nB,2019,woodland,0,0,no",
    "wells": "well,x_m,y_m,depth_to_water_m,screen_top_m,screen_base_m,pumping_m3_d\n"
    "W $x$,1000,2000,10,12,16,0",
    "logs": "well,top_m,base_m,material,colour\nW $x$,0,4,silt,brown\nW $x$,4,18,sand,brown\n"
    "W $x$,18,22,clay,grey",
    "samples": "well,date,analyte,value\nW $x$,2015,nitrate,<1",
    "cores": "field,year,depth_m,water_content,nitrate_mg_l",
    "programs": "program,zone,first_year,nitrogen_share,cover_crop,lined_stores\n"
    "cut,A,2028,0.25,no,no\ncut,A,2024,0.5,yes,yes",
    "yards": "yard,x_m,y_m,manure_kg_y,first_year,last_year\nfarm,1500,2000,9000,1995,",
}


@pytest.fixture
def small(tmp_path):
    (folder := tmp_path / "small").mkdir()
    for name, text in SMALL.items():
        (folder / f"{name}.csv").write_text(text + "\n")
    return folder


def test_gaps_are_bridged_and_steps_follow_their_years(small):
    use = land_use(read_site(small), "cut")
    at = [YEARS.index(year) for year in (1990, 2005, 2023, 2024, 2028)]
    assert use.fertilizer_kg_ha[at, 0] == pytest.approx([100, 150, 200, 100, 50])
    assert use.cover_crop[at, 0] == pytest.approx([0, 0, 0, 1, 0])
    assert use.crop[at[1], 0] == pytest.approx([0.5, 0, 0.5, 0])


def test_logs_give_the_strata_the_aquitard_and_the_front(small):
    site = read_site(small)
    assert thickness_above_m(site, site.fields[0], 10) == pytest.approx([0, 6, 4, 0, 0], abs=1e-6)
    log = read_aquifer(site)
    assert (*log.aquitard, *log.fronts, log.is_reduced) == pytest.approx((0.4, 0.6, 0.4, True))


def test_each_well_is_read_from_its_own_log(small):
    (small / "wells.csv").write_text(SMALL["wells"] + "\nfar,3900,100,10,12,16,0")
    (small / "logs.csv").write_text(
        SMALL["logs"] + "\nfar,0,2,gravel,brown\nfar,2,7,till,brown\nfar,7,14,sand,brown"
        "\nfar,14,20,sand,grey"
    )
    site = read_site(small)
    assert read_aquifer(site).fronts == pytest.approx([0.4, 0.2])
    gravel, sand, silt, till, _ = thickness_above_m(site, site.fields[0], 10)
    near = silt / 4
    assert near > 0.8
    assert (gravel, till, sand) == pytest.approx((2 * (1 - near), 5 * (1 - near), 3 + 3 * near))


def test_a_slice_of_a_core_lies_in_the_bed_at_its_depth(small):
    (small / "cores.csv").write_text(SMALL["cores"] + "\nlow,2010,3.5,0.2,9\nlow,2010,4.5,0.1,9")
    model = Model(read_site(small))
    contents = Simulation(model, np.zeros((1, model.prior.size))).core_water_content()
    assert contents[0] == pytest.approx([0.25, 0.12], abs=0.02)


def test_a_non_detect_stands_for_the_mean_below_its_limit(small):
    evidence, sd = Evidence(read_site(small)), ERRORS["nitrate"].own
    at_limit, far_below = evidence.logs, evidence.logs - 8 * sd
    assert evidence.completed(at_limit) == pytest.approx(at_limit - sd * np.sqrt(2 / np.pi))
    assert evidence.completed(far_below) == pytest.approx(far_below)


def test_the_fit_ends_where_the_data_and_the_prior_pull_equally(folder):
    site = read_site(folder)
    evidence = Evidence(site)
    found = fit(Model(site), evidence)
    whitener = evidence.whitener(found.inflation)
    gradient = (whitener @ found.sensitivities).T @ (whitener @ found.residuals) - found.mode
    # What chi-squared could still fall by.
    assert gradient @ found.covariance @ gradient < 0.5


def test_a_store_leaks_until_it_is_lined_for_good(small):
    (manure,) = unlined_manure_kg_y(read_site(small), "cut")
    assert manure.tolist() == [9000 * (1995 <= year < 2024) for year in YEARS]


@pytest.mark.parametrize(
    ("transfer", "mean", "variance"),
    [
        (lambda rates: dispersed(rates, np.array(20.0), np.array(36.0)), 20, 36),
        (lambda rates: mixed(rates, np.array(20.0), np.array(400 / 36)), 20, 36),
        # With a ratio b and a time T, they are m(1 + b), and v(1 + b)² + 2mbT (Valocchi, 1985).
        (
            lambda rates: mixed(
                held_back(rates, np.array(0.5), np.array(4.0)), np.array(20.0), np.array(400 / 36)
            ),
            30,
            81 + 80,
        ),
    ],
    ids=["dispersed", "mixed", "held back"],
)
def test_a_pulse_arrives_with_the_moments_of_its_ages(transfer, mean, variance):
    timeline, years = Timeline(200), np.arange(200) - 1
    arrivals = timeline.history(timeline.spectrum(1.0 * (years == 0)) * transfer(timeline.rates))
    moments = (arrivals.sum(), arrivals @ years, arrivals @ (years - mean) ** 2)
    assert moments == pytest.approx((1, mean, variance), rel=0.001)


def test_water_older_than_the_history_has_its_first_value():
    timeline, years = Timeline(40), np.arange(40)
    exponential = mixed(timeline.rates, np.array(30.0), np.array(1.0))
    routed = timeline.history(timeline.spectrum(np.where(years < 10, 2.0, 6)) * exponential)
    assert routed == pytest.approx(6 - 4 * np.exp(-(years - 9.5).clip(0) / 30), abs=0.005)


def test_equal_members_are_worked_out_once():
    sizes = []

    def doubled(batch):
        sizes.append(len(batch))
        return 2 * batch

    batch = np.array([[1.0, 2], [3, 4], [1, 2]])
    assert once_each(doubled, batch).tolist() == (2 * batch).tolist()
    assert sizes == [2]


def moments_of(folder, well, decay=0):
    """In a uniform aquifer."""
    (folder / "wells.csv").write_text(SMALL["wells"].split("1000")[0] + well)
    uniform = np.ones(SHAPE)
    grid = Grid(read_site(folder))
    return grid.age_moments(uniform, uniform, np.full(2, 0.25), [decay * uniform])[0, :, 0, :2]


def test_a_fully_screened_well_has_the_moments_of_exponential_ages(small):
    assert moments_of(small, "1000,2000,10,10,30,500").sum(axis=1) == pytest.approx(
        [1, 1, 2], rel=0.02
    )
    assert moments_of(small, "1000,2000,10,10,30,500", 0.5)[0].sum() == pytest.approx(
        1 / 1.5, rel=0.01
    )


def test_deep_water_comes_from_nearer_the_divide(small):
    # At a share s of the thickness, it fell (1 - s) times as far from the divide as the well is.
    # So the fields' border, 2,000 m from the divide, feeds a third of the way down.
    screens = ("10,12", "15.7,17.7", "26,28")
    shallow, border, deep = (moments_of(small, f"1000,2000,10,{it},0")[0, 1] for it in screens)
    assert border == pytest.approx(0.5, abs=0.1)
    assert shallow < 0.2 < 0.8 < deep


def test_derivatives_are_by_output_and_then_unknown():
    matrix = np.random.default_rng(0).normal(size=(3, 30))
    value, slopes = linearised(lambda batch: batch @ matrix.T, np.ones(30))
    assert value == pytest.approx(matrix.sum(axis=1))
    assert slopes == pytest.approx(matrix)


def test_the_soil_model_is_unbiased_on_the_field_trials(practice):
    typical = soil.regional(np.zeros((1, len(soil.REGIONAL_SPREAD))))
    errors = [it.log_errors(typical) for it in fit_soil.read_stations(practice / "trials.csv")]
    assert abs(np.mean(errors)) < 0.05


def forecast_of(folder, *options):
    assert main([str(folder), str(folder / "out.csv"), *options]) == 0
    return read_forecast(folder / "out.csv", read_site(folder))


def test_the_command_copes_with_few_records_and_draws_its_plots(small, capsys):
    forecast = forecast_of(small, "--plots", str(small / "plots"))
    assert (forecast.low < forecast.high).all()
    assert sorted(it.name for it in (small / "plots").iterdir()) == ["nitrate.png", "tracers.png"]
    assert "W $x$" in capsys.readouterr().out


def test_the_command_says_when_a_well_draws_on_the_stream(small, capsys):
    forecast_of(small)
    assert "from the stream" not in capsys.readouterr().out
    # The site's recharge is about 13,000 m³ a day.
    (small / "wells.csv").write_text(SMALL["wells"].removesuffix("0") + "130000")
    forecast_of(small)
    assert re.search(r"draws (8[7-9]|9[0-3])% from the stream", capsys.readouterr().out)


def test_the_command_names_the_unknown_that_it_had_to_strain(small, capsys):
    salty = "".join(f"\nW $x$,{year},chloride,60" for year in range(1990, 2020))
    (small / "samples.csv").write_text(SMALL["samples"] + salty)
    (small / "yards.csv").write_text(SMALL["yards"].splitlines()[0])
    forecast_of(small)
    assert "implausible values of chloride" in capsys.readouterr().out


def test_a_sample_in_the_wrong_unit_hardly_moves_the_forecast(folder):
    before = forecast_of(folder).median
    with (folder / "samples.csv").open("a") as samples:
        samples.write(f"W1,2025,nitrate,{4.43 * before[0, 0, 0]}\n")
    assert forecast_of(folder).median == pytest.approx(before, rel=0.02)


@pytest.mark.parametrize(
    ("site", "forecast", "message"),
    [
        ("nowhere", "out.csv", "site.csv: No such file"),
        ("small", "small/samples.csv", "is one of the site's records"),
        ("small", "small/site.csv/out.csv", "cannot write"),
    ],
)
def test_the_command_refuses_with_a_message(small, capsys, site, forecast, message):
    assert main([str(small.parent / site), str(small.parent / forecast)]) == 2
    assert re.search(message, capsys.readouterr().err)
    assert (small / "samples.csv").read_text() == SMALL["samples"] + "\n"
