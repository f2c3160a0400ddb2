import math
import random
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from solvable.score.hours import advise
from solvable.score.rates import compare, pass_at_k, pass_rate, rerun_error
from solvable.score.runs import AgentRun
from solvable.support.intervals import exact_interval, mean_interval, t_bound, t_tails


def test_an_exact_interval_with_no_failure_or_no_pass_has_its_closed_form():
    assert exact_interval(8, 8) == pytest.approx((0.025 ** (1 / 8), 1))
    assert exact_interval(0, 2.5) == pytest.approx((0, 1 - 0.025 ** (1 / 2.5)))


def test_students_t_with_one_degree_is_cauchys_distribution():
    assert t_bound(1) == pytest.approx(math.tan(0.475 * math.pi))
    assert t_tails(-3, 1) == pytest.approx(1 - 2 * math.atan(3) / math.pi)


def test_pass_at_k_is_the_share_of_subsets_that_hold_a_pass():
    for passes, k in ((0, 2), (2, 1), (2, 3), (5, 4), (7, 7)):
        subsets = [any(n < passes for n in subset) for subset in combinations(range(7), k)]
        assert pass_at_k(passes, 7, k) == pytest.approx(np.mean(subsets))


def test_tasks_weigh_the_same_however_often_they_ran():
    found = pass_rate([(1, 1), (0, 99), (1, 4)])
    assert (found.value, found.standard_error) == pytest.approx((1.25 / 3, stats.sem([1, 0, 0.25])))
    assert rerun_error([(1, 4), (2, 4)]) == pytest.approx(math.hypot(0.25, math.sqrt(1 / 12)) / 2)


def test_the_interval_covers_when_runs_of_a_task_resemble_each_other():
    draw = np.random.default_rng(0)
    found = [
        pass_rate([(draw.binomial(8, p), 8) for p in draw.beta(0.2, 0.6, 20)]) for _ in range(300)
    ]
    assert 0.93 < np.mean([estimate.low <= 0.25 <= estimate.high for estimate in found]) < 0.995


def test_the_comparison_is_scipys_paired_test():
    first, second = [4, 3, 0, 2, 4, 1], [2, 3, 1, 0, 1, 0]
    tallies = {
        n: {f"t{i}": (p, 4) for i, p in enumerate(x)} for n, x in (("a", first), ("b", second))
    }
    tallies["a"]["its own"] = (4, 4)
    found, due = (
        compare("a", "b", tallies),
        stats.ttest_rel(np.divide(first, 4), np.divide(second, 4)),
    )
    assert (found.p_value, found.low, found.high) == pytest.approx(
        (due.pvalue, *due.confidence_interval())
    )


def simulated(seed, times, limits_s, count=4000, stuck=0.0):
    """Three runs in five would pass, at `times`. The others give up sooner, or never."""
    draw = random.Random(seed)
    for seconds in times.rvs(count, random_state=seed):
        passes, limit_s = draw.random() < 0.6, draw.choice(limits_s)
        seconds = seconds if passes else math.inf if draw.random() < stuck else 0.8 * seconds
        late = seconds > limit_s
        yield AgentRun(
            "m",
            "t",
            "",
            "graded",
            passes and not late,
            late,
            seconds=min(seconds, limit_s),
            limit_s=limit_s,
        )


@pytest.mark.parametrize("stuck", [0, 1])
@pytest.mark.parametrize("limits", [[1.4], [0.3, 0.6, 2.5]], ids=["one-limit", "mixed-limits"])
@pytest.mark.parametrize(
    "times",
    [
        stats.lognorm(0.6, scale=7200),
        stats.expon(scale=3600),
        stats.gamma(3, scale=900),
        stats.weibull_min(2, scale=900),
    ],
    ids=["log-normal", "exponential", "gamma", "weibull"],
)
def test_the_recommended_limit_is_within_a_tenth_of_the_true_one(times, limits, stuck):
    true_s = times.ppf(0.95)
    for seed in range(3):
        advice = advise(
            list(simulated(seed, times, [x * true_s for x in limits], stuck=stuck)), 0.95
        )
        assert advice.limit_s == pytest.approx(true_s, rel=0.1)
        assert [rate for _, rate in advice.curve] == pytest.approx(
            [0.6 * times.cdf(limit_s) for limit_s, _ in advice.curve], abs=0.04
        )


def test_no_limit_is_recommended_from_few_passes_or_from_a_limit_that_cut_many():
    times = stats.lognorm(0.6, scale=7200)
    assert "are needed" in advise(list(simulated(0, times, [1e9], count=8)), 0.95).reason
    advice = advise(list(simulated(0, times, [times.ppf(0.7)])), 0.95)
    assert (advice.limit_s, "longer limit" in advice.reason) == (None, True)


def test_no_interval_falls_when_a_failure_turns_into_a_pass():
    draw = random.Random(0)
    for tasks in (1, 2, 3, 7):
        runs = [draw.randint(2, 6) for _ in range(tasks)]
        passes, before = [0] * tasks, [0.0] * 4
        for task in draw.sample(range(tasks), sum(runs), counts=runs):
            passes[task] += 1
            found = [pass_rate(list(zip(passes, runs, strict=True)), k) for k in (1, 2)]
            ends = [end for estimate in found for end in (estimate.low, estimate.high)]
            assert all(new >= old - 1e-9 for new, old in zip(ends, before, strict=True))
            assert all(e.low <= e.value <= e.high for e in found)
            before = ends


@pytest.mark.parametrize("shares", [[0.95, 1, 1], [0.5, 0.5], [0, 0.25, 0.25, 1, 0.75] * 8])
def test_the_interval_over_tasks_is_that_of_simulated_weights(shares):
    weights = np.random.default_rng(0).dirichlet(np.ones(len(shares) + 1), 100_000)
    low, high = (
        np.quantile(weights @ [*shares, 0], 0.025),
        np.quantile(weights @ [*shares, 1], 0.975),
    )
    assert mean_interval(shares) == pytest.approx((low, high), abs=0.005)


@pytest.mark.parametrize(("passes", "tasks"), [(1, 2), (3, 10), (1, 5000), (2000, 5000)])
def test_for_nearly_whole_shares_it_is_the_exact_interval(passes, tasks):
    due = stats.binomtest(passes, tasks).proportion_ci()
    shares = [1 - 1e-12] * passes + [0] * (tasks - passes)
    assert mean_interval(shares) == pytest.approx((due.low, due.high), abs=1e-7)
