import numpy as np
import pytest
from nitratesite.forecasts import Forecast
from nitratesite.measures import measure_site, summarise, years_until_met


def measured(truth, median, half_width=1):
    """Of one well, with a row for each program."""
    truth, median = (np.array(it, dtype=float)[:, None] for it in (truth, median))
    measures = measure_site(Forecast(median - half_width, median, median + half_width), truth, 10)
    return {name: values[:, 0].tolist() for name, values in measures.items()}


def test_errors_are_shares_of_the_mean_but_not_of_a_small_one():
    measures = measured([[10, 30], [1, 1]], [[12, 26], [2, 2]])
    assert measures["trajectory"] == pytest.approx([15, 20])
    assert measures["peak"] == pytest.approx([20, 20])
    assert measures["effect"] == pytest.approx([15])


def test_an_interval_pays_for_its_width_and_twenty_times_for_a_miss():
    measures = measured([[20, 20], [20, 20]], [[20, 20], [20, 23]])
    assert measures["interval-score"] == pytest.approx([10, 110])
    assert measures["coverage"] == [100, 50]


def test_any_year_of_a_flat_peak_is_right():
    truth = [[5, 19.9, 20, 15, 10]] * 2
    assert measured(truth, [[0, 9, 0, 0, 0], [0, 0, 0, 0, 9]])["peak-year"] == [0, 2]


def test_the_limit_is_met_only_for_good():
    series = np.array([[9, 12, 9, 12, 9], [9, 9, 9, 9, 9], [9, 9, 9, 9, 12]])
    assert years_until_met(series, 10).tolist() == [4, 0, 5]


def test_a_year_near_the_limit_counts_either_way():
    truth = [[14, 12, 10.2, 9.8, 8, 7]] * 3
    medians = [[14, 12, 9, 9, 9, 9], [14, 12, 11, 11, 9, 9], [14] * 6]
    assert measured(truth, medians)["limit-year"] == [0, 0, 2]


def test_gates_are_means_over_wells_but_for_the_worst_site():
    sites = [
        {"trajectory": np.array([[1.0, 3], [5, 7]]), "peak": np.array([[1.0, 1], [1, 1]])},
        {"trajectory": np.array([[8.0], [12]]), "peak": np.array([[4.0], [4]])},
    ]
    assert summarise(sites, ["a", "b"]) == {"a": 4, "b": 8, "worst-site": 10, "peak": 2}
