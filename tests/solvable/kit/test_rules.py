import math

import pytest

from solvable.kit import Check, Gate, Verifier
from solvable.kit.cpus import usable_cpus
from solvable.kit.rules import Rules

RULES = Rules({"load": Gate(limit=100, unit="%", target=1)}, {}, "load")


def measure(value):
    return Verifier(0, None, None, RULES.gates, {}, 1, None).measure("load", value)


@pytest.mark.parametrize(("used", "score"), [(100, 0), (10, 50), (1, 100), (0, 100), (101, 0)])
def test_the_score_is_logarithmic_between_limit_and_target(used, score):
    assert RULES.score([measure(used)]) == score


def test_any_failed_check_makes_the_score_zero():
    assert RULES.score([measure(1), Check("build", False)]) == 0


def test_a_value_at_its_limit_passes():
    assert measure(100).passed
    assert not measure(100.001).passed


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_a_value_that_is_not_finite_fails_and_says_so(value):
    assert measure(value) == Check("load", False, None, 100, "%", detail=f"the value is {value}")


def test_an_omitted_gate_fails():
    [omission] = RULES.omissions([Check("build", True)])
    assert (omission.name, omission.passed) == ("load", False)


def test_no_checks_at_all_fails():
    [omission] = Rules({}, {}, None).omissions([])
    assert not omission.passed


def test_a_submissions_text_cannot_drive_the_terminal():
    check = Check("build", False, input="a\nb", detail="\x1b[2Jone\r\ntwo\u202e\udc80")
    assert (check.input, check.detail) == ("a b", "\\x1b[2Jone\ntwo\\u202e\\udc80")


def test_a_cgroup_v2_quota_bounds_the_cores(tmp_path):
    unlimited = usable_cpus(tmp_path)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cpus(tmp_path) == unlimited
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert usable_cpus(tmp_path) == 1


@pytest.mark.parametrize(
    ("value", "passed", "score"),
    [(0.009, False, 0), (0.01, True, 0), (0.1, True, 50), (2, True, 100), (math.inf, False, 0)],
)
def test_a_lower_bound_passes_from_its_limit_up_and_scores_towards_its_target(value, passed, score):
    rules = Rules({"hits": Gate(limit=0.01, target=1, bound="lower")}, {}, "hits")
    check = Verifier(0, None, None, rules.gates, {}, 1, None).measure("hits", value)
    assert (check.passed, rules.score([check])) == (passed, score)
