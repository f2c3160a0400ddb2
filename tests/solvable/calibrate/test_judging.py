"""The policy, on made-up trials whose right limits follow from its statement."""

import math
import statistics
from dataclasses import replace

import pytest
from scipy import stats

from solvable.calibrate.judging import Measurement, disturbed_runs, judge, need_of, pass_rate
from solvable.calibrate.limits import Limit, limits_of, write_limits
from solvable.calibrate.plan import CalibrationRequest, _Calibrator, calibrating
from solvable.calibrate.records import Policy, Sample, round_up
from solvable.calibrate.separation import TooSlow, separate
from solvable.errors import UsageError
from solvable.kit import Check
from solvable.pool.batch import Batch
from solvable.report.task_summaries import calibration_summary
from solvable.report.text import to_text
from solvable.task.loading import load_task
from solvable.task.solutions import Solution
from solvable.trial.context import AssembledTask
from solvable.trial.options import Options
from solvable.trial.result import Machine, Outcome, Phase, Result, Verdict


def timed(seconds, passed=True, slowdown=1.0, cpu_s=0):
    outcome = Outcome(
        Verdict.PASS if passed else Verdict.FAIL, checks=(Check("t", passed, seconds),)
    )
    phases = (Phase("verify", seconds, cpu_s, exit_code=0),)
    return Result("a", "reference", outcome, "", 1, phases, {}, {}, Machine(1, 1, "", slowdown), "")


def judged(present, times_s, kind="gate", waits_s=0, **how):
    limit, runs = (
        Limit(kind, "t", (), present),
        [Measurement(timed(s, **how), False) for s in times_s],
    )
    return judge(limit, need_of(limit, runs, Policy(), waits_s), runs, Policy())


@pytest.mark.parametrize(("present", "verdict"), [(14, "too tight"), (16, "sound"), (61, "loose")])
def test_a_steady_task_gets_twice_its_slowest_run(present, verdict):
    found = judged(present, [9, 10, 9.5, 9.8, 9.1])
    assert (found.proposed, found.verdict) == (20, verdict)


def test_a_heavy_tail_gets_its_99th_percentile():
    times_s = [1, 0.3, 2, 9, 0.5]
    logs = [math.log(s) for s in times_s]
    due = stats.lognorm(statistics.stdev(logs), scale=math.exp(statistics.mean(logs))).ppf(0.99)
    assert 18 < due <= judged(50, times_s).proposed < 1.1 * due


def test_two_runs_are_too_few_unless_they_break_the_limit():
    assert (judged(50, [10, 10]).verdict, judged(50, [10, 10]).proposed) == ("too few runs", None)
    assert judged(9, [10, 10]).verdict == "too tight"


def test_a_run_that_was_cut_short_gives_no_proposal():
    assert judged(1, [4, 4, 4], passed=False).proposed is None


def test_the_verifiers_timeout_covers_every_limit_in_full():
    found = judged(100, [10] * 3, "timeout", waits_s=120)
    assert (found.verdict, found.proposed) == ("too tight", 2 * 10 + 3 * 120)


def test_on_a_fast_machine_only_the_work_is_scaled_to_the_reference():
    assert judged(60, [10] * 3, "timeout", slowdown=0.5, cpu_s=4).proposed == 2 * (6 + 8)


@pytest.mark.parametrize(("passes", "runs"), [(0, 3), (16, 20), (8, 8), (499, 500)])
def test_the_pass_rate_has_the_exact_binomial_interval(passes, runs):
    rate = pass_rate(
        "reference", [Measurement(timed(1, n < passes), False) for n in range(runs)], []
    )
    due = stats.binomtest(passes, runs).proportion_ci()
    assert (rate.low, rate.high) == pytest.approx((due.low, due.high), abs=1e-4)


@pytest.mark.parametrize(
    ("slow_s", "separated", "proposed"), [(40, True, 20), (24, True, 16), (18, False, None)]
)
def test_a_limit_is_lowered_to_keep_the_too_slow_out_while_there_is_room(
    slow_s, separated, proposed
):
    limit, runs = Limit("gate", "t", (), 20), [Measurement(timed(10), False)] * 3
    needs = {"t": need_of(limit, runs, Policy())}
    judgements = {"t": judge(limit, needs["t"], runs, Policy())}
    found = separate(
        TooSlow(Solution("slow"), (limit,)), [timed(slow_s)], judgements, needs, Policy()
    )
    assert (found.separated, judgements["t"].proposed) == (separated, proposed)
    assert separated or "no limit separates" in found.reason


def test_rounding_goes_up_to_two_digits():
    assert [round_up(x) for x in (0.0301, 1.1, 99.01, 1234)] == [0.031, 1.1, 100, 1300]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[verifier] # why\r\ntimeout_sec  =  9.0 # so\r\n",
            "[verifier] # why\r\ntimeout_sec  =  12.0 # so\r\n",
        ),
        ("\ufeffverifier = { timeout_sec = 9 }\n", "\ufeffverifier = { timeout_sec = 12 }\n"),
        (
            "# none\nagent.timeout_sec = 9",
            "# none\nagent.timeout_sec = 9\n\n[verifier]\ntimeout_sec = 12\n",
        ),
    ],
)
def test_writing_changes_nothing_but_the_number(harbor_task, before, after):
    file = harbor_task() / "task.toml"
    file.write_bytes(before.encode())
    write_limits(load_task(file.parent), {("verifier", "timeout_sec"): 12.0})
    assert file.read_bytes().decode() == after


def test_an_edit_made_meanwhile_is_not_overwritten(harbor_task):
    task = load_task(harbor_task(toml="verifier.timeout_sec = 9"))
    task.config_file.write_text("verifier.timeout_sec = 10")
    with pytest.raises(UsageError, match="edited meanwhile"):
        write_limits(task, {("verifier", "timeout_sec"): 12.0})


def test_each_containers_memory_is_judged_by_what_ran_in_it(harbor_task):
    toml = "environment.memory_mb = 2048\n[verifier]\nenvironment_mode = 'separate'\n"
    toml += "environment.memory_mb = 128"
    task = load_task(harbor_task(toml=toml, more={"tests/Dockerfile": "FROM scratch"}))
    phases = (Phase("solve", 1, peak_mb=900), Phase("verify", 1, peak_mb=120))
    runs = [Measurement(replace(timed(1), phases=phases), False)] * 3
    verdicts = {
        limit.name: judge(limit, need_of(limit, runs, Policy()), runs, Policy()).verdict
        for limit in limits_of(task)
        if limit.kind == "memory"
    }
    assert verdicts == {
        "environment.memory_mb": "sound",
        "verifier.environment.memory_mb": "too tight",
    }


@pytest.mark.parametrize(("repeat_s", "kept_s"), [(1, 8), (20, 20)], ids=["hang", "slow"])
def test_a_cut_run_gives_way_only_to_a_repeat_that_needed_the_time(
    harbor_task, tmp_path, repeat_s, kept_s
):
    task = load_task(harbor_task(toml="verifier.timeout_sec = 2"))
    batch = Batch(AssembledTask(task, task.folder, "", {}), Options(), tmp_path, {"seed": 0})
    calibrator = _Calibrator(CalibrationRequest(idle=1, contended=0), batch)
    plan = calibrator.measure()
    [first] = next(plan)
    cut = replace(timed(8), outcome=Outcome(Verdict.TIMEOUT), phases=(Phase("verify", 8),))
    [repeat] = plan.send({first.key: cut})
    with pytest.raises(StopIteration):
        plan.send({repeat.key: timed(repeat_s)})
    assert [run.result.wall_s for run in calibrator.runs] == [kept_s]


@pytest.mark.parametrize(
    ("idle_s", "control_s", "only_contended"), [(5, 5, ("t",)), (12, 5, ()), (5, 12, ())]
)
def test_a_failure_is_of_contention_only_if_no_idle_run_has_it(idle_s, control_s, only_contended):
    runs = [Measurement(timed(idle_s), False), Measurement(timed(15), True)]
    controls = [Measurement(timed(control_s), False)]
    rate = pass_rate("reference", runs, [Limit("gate", "t", (), 10)], controls)
    assert (rate.runs, rate.only_contended) == (2, only_contended)


@pytest.mark.parametrize(
    ("loads", "seconds", "count"),
    [((0.5, 0.4, 0), 1, 2), ((0.5, 0, None), 60, 1), ((0.5, 0, 0), 1, 0), ((0.1, 0.2), 60, 0)],
)
def test_idle_runs_are_disturbed_if_most_were_or_a_long_one(loads, seconds, count):
    facts = ("reference", "accepted", False, 0, "pass", (), {}, timed(seconds).phases, (), 1)
    assert len(disturbed_runs([Sample(*facts, load) for load in loads])) == count


def calibrated(folder, tmp_path, **request):
    """On made-up trials, which fail whenever they are contended."""
    assembled = AssembledTask(load_task(folder), folder, "f", {})
    plan = calibrating(CalibrationRequest(**request)).plan(
        Batch(assembled, Options(), tmp_path, {"seed": None})
    )
    next(plan)  # The build.
    values = {}
    try:
        while True:
            values = {
                job.key: timed(1, passed=not job.options.conditions.contended)
                for job in plan.send(values)
            }
    except StopIteration as end:
        return end.value


def test_the_table_says_what_failed_only_under_contention(harbor_task, tmp_path):
    found = calibrated(harbor_task(), tmp_path, idle=3, contended=2)
    assert [sample.role for sample in found.samples].count("control") == 1
    assert "t (2, only under contention)" in to_text(calibration_summary(found))


def test_a_file_of_the_task_is_not_replaced_by_the_samples(harbor_task, tmp_path):
    task = harbor_task(more={"calibration.json": "[1, 2]"})
    assert calibrated(task, tmp_path, contended=0, write=True).written == {}
    assert (task / "calibration.json").read_text() == "[1, 2]\n"
    (task / "calibration.json").unlink()
    assert calibrated(task, tmp_path, contended=0, write=True).written
