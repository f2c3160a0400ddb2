import csv
import io
import json
import os
import shutil

import pytest

from solvable import UsageError, score_runs
from solvable.score.board import ScoreRequest, make_scoreboard
from solvable.score.parallel import LEAST_FOLDERS
from solvable.score.reading import read_runs
from solvable.score.runs import Counting
from solvable.trial.options import PassRule

CSV = "model,task,passed,seconds,tokens\nm,a,true,1.5,1200\nm,b,false,2,900\nn,a,1,,\n"


@pytest.fixture
def trial(tmp_path):
    def write(name, reward=None, error=None, trajectory=None, **fields):
        folder = tmp_path / "job" / name
        (folder / "agent").mkdir(parents=True)
        result = {
            "id": name,
            "task_name": "t",
            "agent_info": {"name": "agent", "model_info": {"name": "model"}},
            "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
            "exception_info": error and {"exception_type": error},
            **fields,
        }
        (folder / "result.json").write_text(json.dumps(result))
        if trajectory:
            (folder / "agent/trajectory.json").write_text(json.dumps(trajectory))
        return folder

    return write


def board(path, **counting):
    return make_scoreboard(read_runs([path], [], PassRule()), ScoreRequest(Counting(**counting)))


def test_the_published_counts_give_56_percent(solvable, tmp_path):
    rows = ["model,task,domain,passed"]
    for domain, tasks, passes in (("a", 12, 29), ("b", 4, 9), ("c", 4, 7)):
        rows += [f"m,{domain}{n % tasks},{domain},{n < passes}" for n in range(4 * tasks)]
    (tmp_path / "runs.csv").write_text("\n".join(rows))
    output = solvable("score", "runs.csv").stdout
    assert output.splitlines()[1].split()[:2] == ["m", "56%"]
    assert all(count in output for count in ("45/80", "29/48", "9/16", "7/16"))


def test_every_real_job_agrees_with_its_own_summary(shared):
    jobs = list(shared("harbor/jobs").glob("*/result.json"))
    assert len(jobs) > 60
    for file in jobs:
        summary, found = json.loads(file.read_text())["stats"], board(file.parent, lost="fail")
        rewards = [e["reward_stats"].get("reward", {}) for e in summary["evals"].values()]
        assert found.counts["passed"] == sum(len(by_value.get("1.0", [])) for by_value in rewards)
        assert (found.counts["scored"], found.skipped) == (summary["n_trials"], ())


@pytest.mark.parametrize(
    ("counting", "passes", "runs"),
    [({}, 2, 3), ({"lost": "fail"}, 2, 6), ({"timeouts": "zero"}, 1, 3)],
)
def test_each_rule_counts_lost_runs_and_timeouts_its_way(trial, tmp_path, counting, passes, runs):
    trial("passed", 1)
    trial("late but right", 1, "AgentTimeoutError")
    trial("late, never graded", None, "AgentTimeoutError")
    trial("no container", None, "EnvironmentStartTimeoutError")
    trial("graded after an outage", 0, "ApiRateLimitError")
    trial("told invalid", 0, "Whatever", reward_valid=False)
    found = board(tmp_path, **counting)
    assert (found.models[0].passes, found.models[0].runs, len(found.reruns)) == (passes, runs, 3)


def test_effort_counts_cached_input_once_and_repeats_in_any_key_order(trial, tmp_path):
    calls = [
        {"function_name": "sh", "arguments": a} for a in ({"a": 1, "b": 2}, {"b": 2, "a": 1}, {})
    ]
    steps = [{"source": "user"}, *({"source": "agent", "tool_calls": [call]} for call in calls)]
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/t.toml").write_text("agent.timeout_sec = 100\nmetadata.category = 'c'")
    folder = trial(
        *("one", 1, None, {"steps": steps}),
        agent_result={"n_input_tokens": 100, "n_cache_tokens": 80, "n_output_tokens": 5},
        agent_execution={
            "started_at": "2026-01-01T00:00:00Z",
            "finished_at": "2026-01-01T00:00:50Z",
        },
        config={"timeout_multiplier": 9, "agent_timeout_multiplier": 2},
    )
    [found] = score_runs(folder.parent, tasks=tmp_path / "tasks").domains
    assert (found.mean_tokens, found.mean_steps, found.mean_repeated_calls) == (105, 3, 1)
    assert (found.domain, found.median_time_share) == ("c", 0.25)


def test_broken_files_are_listed_and_a_copied_trial_counts_once(trial, tmp_path):
    good = trial("good", 1)
    (trial("copy", 1) / "result.json").write_bytes((good / "result.json").read_bytes())
    (trial("cut", 1) / "result.json").write_text('{"id": ')
    (trial("deep", 1) / "result.json").write_text("[" * 100_000)
    (trial("bad trajectory", 1) / "agent/trajectory.json").write_text("")
    found = score_runs(tmp_path, tmp_path / "job")
    assert found.counts["scored"] == 2
    reasons = sorted(skipped.reason[:12] for skipped in found.skipped)
    assert reasons == ["is empty; th", "is nested to", "is not valid", "is the same "]


@pytest.mark.parametrize("value", [None, "x", -1, [], [None], {"reward": "x"}, 1e999, True])
def test_no_field_of_any_type_stops_the_reading(trial, tmp_path, value):
    fields = "config agent_info agent_result verifier_result exception_info agent_execution"
    for field in (*fields.split(), "step_results", "task_name", "id"):
        trial(
            field,
            1,
            None,
            {"steps": [value, {"source": "agent", "tool_calls": value}]},
            **{field: value},
        )
    found = board(tmp_path)
    assert found.counts["read"] + len(found.skipped) == 9
    json.dumps(found.document(), allow_nan=False)


def test_trials_that_only_an_early_job_file_holds_are_read(trial, tmp_path):
    kept = json.loads((trial("kept", 1, trial_name="kept") / "result.json").read_text())
    gone = {**kept, "id": "gone", "trial_name": "gone", "verifier_result": {"reward": 0}}
    (tmp_path / "job/result.json").write_text(json.dumps({"trial_results": [kept, gone]}))
    assert (board(tmp_path).counts["scored"], board(tmp_path).counts["passed"]) == (2, 1)


@pytest.mark.parametrize(
    "content",
    [
        ("\ufeff" + CSV.replace("\n", "\r\n")).encode(),
        CSV.replace(",", "\t").encode("utf-16"),
        f"# cut short: \ud83d\n{CSV}".encode("utf-16", "surrogatepass"),
        (
            "My runs\n\n" + CSV.replace(",", ";").replace("1.5", "1,5").replace("1200", "1.200")
        ).encode(),
        (
            CSV.replace("model,task,passed", " Model, TASK, Passed").replace("true", "Yes")
            + ",,,,\n"
        ).encode(),
        CSV.replace("1200", '"1,200"').replace("\n", "\r").encode(),
    ],
)
def test_a_file_as_people_save_it_scores_the_same(tmp_path, content):
    (tmp_path / "clean.csv").write_text(CSV)
    (tmp_path / "saved.csv").write_bytes(content)
    assert board(tmp_path / "saved.csv") == board(tmp_path / "clean.csv")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("true", "maybe", "line 2: passed is 'maybe'"),
        ("900", "-9", "line 3: tokens is '-9'"),
        ("1.5", "1,5", "line 2: has over 5 cells"),
        ("m,b", "M,b", "line 3: model is 'M' here and 'm' above"),
        ("passed", "ok", "no header names the column passed"),
        ("m,b", 'm,"b', "line 3: task is empty or has a quote left open"),
    ],
)
def test_a_bad_row_is_named(tmp_path, old, new, complaint):
    (tmp_path / "runs.csv").write_text(CSV.replace(old, new))
    with pytest.raises(UsageError, match=complaint):
        board(tmp_path / "runs.csv")


def test_names_stay_text_in_a_spreadsheet_and_in_markdown(solvable, tmp_path):
    (tmp_path / "runs.csv").write_text("model,task,passed\n=1+1|<b>,t,1\n")
    rows = list(csv.DictReader(io.StringIO(solvable("score", "runs.csv", "--csv", "-").stdout)))
    assert rows[0]["model"] == "'=1+1|<b>"
    assert "| =1+1\\|\\<b\\> |" in solvable("score", "runs.csv", "--markdown", "-").stdout
    assert "would be overwritten" in solvable("score", "runs.csv", "--csv", "runs.csv").stderr


def test_beside_decimal_commas_a_point_groups_thousands(tmp_path):
    (tmp_path / "runs.csv").write_text("model;task;passed;seconds;limit_seconds\nm;t;1;900,0;3.600")
    assert board(tmp_path / "runs.csv").models[0].median_time_share == 0.25


@pytest.mark.parametrize(
    "error", ["Timeout", "InternalServerError", "BadRequestError", "ModelNotFoundError"]
)
def test_a_failed_service_loses_a_graded_run_unless_harbor_says_it_is_valid(trial, tmp_path, error):
    trial("older", 0, error)
    trial("allowed", 0, error, reward_valid=True)
    trial("late", 0, "AgentTimeoutError")
    assert [rerun.source[-5:] for rerun in board(tmp_path).reruns] == ["older"]


def test_a_reward_that_no_trial_has_is_named(trial, tmp_path):
    trial("one", 1)
    assert read_runs([tmp_path], [], PassRule("rewrd")).runs[0].error == "no reward called rewrd"


def test_a_regraded_attempt_counts_once_with_its_last_grade_and_its_own_time(trial, tmp_path):
    def regrade(name, source, reward, day):
        trial(name, reward, config={"source_trial": {"trial_id": source}}, finished_at=day)

    timing = {"started_at": "2026-01-01T00:00:00Z", "finished_at": "2026-01-01T00:00:50Z"}
    trial("original", 0, agent_execution=timing)
    regrade("second", "original", 0, "2026-01-02")
    regrade("last", "second", 1, "2026-01-03")
    regrade("broken", "original", None, "2026-01-04")
    regrade("of one elsewhere", "absent", 0, "2026-01-02")
    regrade("own source", "own source", 0, "2026-01-02")
    found = read_runs([tmp_path], [], PassRule())
    assert [(r.passed, r.seconds) for r in found.runs] == [(True, 50), (False, None), (False, None)]
    assert len(found.skipped) == 3


def test_the_json_of_a_verified_suite_is_read(tmp_path):
    result = {
        **{"schema": 1, "task": "t", "solution": "reference", "verdict": "pass", "phases": []},
        **{"fingerprint": "f", "attempts": 1, "toolchain": {}, "substitutions": {}, "folder": ""},
        "machine": {"cpus": 1, "memory_mb": 1, "engine": "docker"},
    }
    suite = {"kind": "suite", "tasks": [result, {"kind": "not-run", "task": "u"}]}
    (tmp_path / "suite.json").write_text(json.dumps(suite))
    found = board(tmp_path / "suite.json")
    assert (found.counts["passed"], found.skipped[0].reason) == (
        1,
        "its entry for u holds no trial",
    )


@pytest.mark.parametrize(("score", "mean"), [("", None), ("80", 20)])
def test_failures_score_zero_only_where_there_are_scores(tmp_path, score, mean):
    rows = f"m,t,1,{score},\nm,t,0,,\nm,t,0,,timeout\nm,t,,,no container\nm,plain,0,,timeout"
    (tmp_path / "runs.csv").write_text(f"model,task,passed,score,error\n{rows}")
    assert board(tmp_path, lost="fail", timeouts="zero").models[0].mean_score == mean


def test_between_commas_a_point_in_a_count_is_a_decimal_one(tmp_path):
    (tmp_path / "runs.csv").write_text("model,task,passed,steps\nm,t,1,25.000")
    assert board(tmp_path).models[0].mean_steps == 25


def test_rates_at_shares_of_the_limit_are_exact_beside_a_far_longer_run(solvable, tmp_path):
    runs = ("1,20,100,", "1,45,100,", "1,104,100,timeout", "0,3000,9000,", "0,1e-200,100,")
    rows = "".join(f"m,t,{run}\n" for run in runs)
    (tmp_path / "runs.csv").write_text(f"model,task,passed,seconds,limit_seconds,error\n{rows}")
    assert "25%, 50%, 75%" in solvable("score", "runs.csv").stdout


def test_csv_output_holds_no_terminal_escape(solvable, tmp_path):
    (tmp_path / "runs.csv").write_text("model,task,passed\nm\x1b[2J,t,1\n")
    assert "model,m\\x1b[2J," in solvable("score", "runs.csv", "--csv", "-").stdout


def test_a_large_job_reads_alike_on_one_core_and_on_several(solvable, trial, tmp_path):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("this machine has one core")
    for number in range(LEAST_FOLDERS):
        trial(f"t{number}", number % 2)
    job = tmp_path / "job"
    trial("no trajectory", 1, trajectory={"steps": 1})
    trial("regraded", 1, config={"source_trial": {"trial_id": "t0"}})
    (trial("cut short", 1) / "result.json").write_text('{"task_name": ')
    (trial("an audit", 1) / "batch.json").write_text('{"command": "audit"}')
    shutil.copytree(job / "t1", job / "t1 copy")
    (job / "t3 link").symlink_to("t3")
    (job / "more.csv").write_text(CSV)
    arguments = ("score", job, "--json", "-")
    several = json.loads(solvable(*arguments).stdout)
    one = solvable(*arguments, preexec_fn=lambda: os.sched_setaffinity(0, [min(cores)]))
    assert several == json.loads(one.stdout)
    assert (several["counts"]["read"], len(several["skipped"])) == (LEAST_FOLDERS + 4, 5)
    assert several["counts"]["passed"] == LEAST_FOLDERS // 2 + 4


def column(tmp_path, name, cells, separator):
    with (tmp_path / "runs.csv").open("w", newline="") as file:
        rows = [("model", "task", "passed", name), *(("m", "t", 1, cell) for cell in cells)]
        csv.writer(file, delimiter=separator).writerows(rows)
    return [getattr(run, name) for run in read_runs([tmp_path], [], PassRule()).runs]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("cost_usd", ["1,125", "0,875"], [1.125, 0.875]),
        ("cost_usd", ["1.125", "0.875"], [1.125, 0.875]),
        ("cost_usd", ["$1,125", "$1,234.50", " $ -  ", "2 USD"], [1125, 1234.5, 0, 2]),
        ("cost_usd", ["1.125", "1.234,50 $", "1\u202f234,5"], [1125, 1234.5, 1234.5]),
        ("seconds", ["3,600", "900"], [3600, 900]),
        ("seconds", ["1:02:03", "1'234.5", "'7", ".5"], [3723, 1234.5, 7, 0.5]),
        ("tokens", ["1,234", "25,000"], [1234, 25000]),
        ("tokens", ["1.234.567", "1.234", "1,5E+06"], [1234567, 1234, 1.5e6]),
        ("tokens", ["12,34,567", "1.25E+06"], [1234567, 1.25e6]),
        ("score", ["85%", "12,5 %", "0", "40"], [85, 12.5, 0, 40]),
    ],
)
def test_a_number_as_a_spreadsheet_writes_it_is_read(tmp_path, name, cells, values, separator):
    assert column(tmp_path, name, cells, separator) == values


@pytest.mark.parametrize(
    ("name", "cells", "separator", "complaint"),
    [
        ("cost_usd", ["1,125", "2,375"], "\t", "line 2: the column cost_usd is ambiguous"),
        ("cost_usd", ["1,125", "2"], ",", "'1,125' may be 1.125 or 1125"),
        ("cost_usd", ["0.5", "0,5", "1,125"], ";", "line 4: the column cost_usd is ambiguous"),
        ("seconds", ["3.600"], ";", "the column seconds is ambiguous"),
        ("tokens", ["1.234"], ",", "the column tokens is ambiguous"),
        ("tokens", ["12.000", "980"], ",", "the column tokens is ambiguous"),
        ("cost_usd", ["1,250", "2"], "\t", "the column cost_usd is ambiguous"),
        ("score", ["87,500", "100"], "\t", "the column score is ambiguous"),
        ("score", ["85%", "0.85"], ",", "line 3: the column score is ambiguous"),
        ("cost_usd", ["1,25 €"], ";", "cost_usd is '1,25 €'"),
        ("seconds", ["15:00"], ",", "seconds is '15:00'"),
        ("seconds", ["1,2,3"], ";", "seconds is '1,2,3'"),
    ],
)
def test_a_number_that_could_be_two_is_refused(tmp_path, name, cells, separator, complaint):
    with pytest.raises(UsageError, match=complaint):
        column(tmp_path, name, cells, separator)


def test_a_last_zero_does_not_make_a_small_number_a_thousand_times_more(tmp_path):
    assert column(tmp_path, "cost_usd", ["1,250", "2"], ";") == [1.25, 2]
    assert column(tmp_path, "seconds", ["1.250", "12"], "\t") == [1.25, 12]
    assert column(tmp_path, "score", ["87,500", "100"], ";") == [87.5, 100]


@pytest.mark.parametrize(
    ("error", "state", "timed_out"),
    [
        ("Verifier execution timed out after 600 seconds", "graded", False),
        ("AgentTimeoutError: after 60 s", "graded", True),
        ("NonZeroAgentExitCodeError: 1", "graded", False),
        ("OK", "graded", False),
        ("Timeout while pulling the image", "lost", False),
    ],
)
def test_an_error_is_known_with_its_message_too(tmp_path, error, state, timed_out):
    (tmp_path / "runs.csv").write_text(f"model,task,passed,error\nm,t,0,{error}\n")
    [run] = read_runs([tmp_path], [], PassRule()).runs
    assert (run.state, run.timed_out) == (state, timed_out)


NOTED = "model,task,passed,note\n"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (NOTED + 'a,t,1,"stuck\na,t,0,\n', "line 2: note has a quote left open"),
        (NOTED + 'a,t,0,\na,t,1,"stuck', "line 3: note has a quote left open"),
        (NOTED + 'a,t,1,"stuck\na,t,0,"fine"\nb,t,0,\n', "line 2: note has a quote left open"),
        (NOTED + 'a,t,1,"stuck\ra,t,0,a disk of 5"\r', "line 2: note has a quote left open"),
        (f"a,t,1,\n{NOTED}z,t,0,\n", "line 1: is a run above the header"),
        (NOTED + "a,t,1,\ntask,model,passed\nt,a,1\n", "line 3: is another header"),
        ("model,task,passed,seconds,steps\na,t,1,2,3\na,t,1,1,5,\n", "line 3: has over 5 cells"),
        ("model,task,passed,tokens,steps\na,t,1,5000,3\na,t,1,50", "line 3: ends after 4 of 5"),
    ],
)
def test_no_row_is_lost_or_shifted_in_silence(tmp_path, text, complaint):
    (tmp_path / "runs.csv").write_text(text)
    with pytest.raises(UsageError, match=complaint):
        board(tmp_path)


def test_a_note_of_two_lines_and_a_repeated_header_are_no_runs(tmp_path):
    text = f'{NOTED}a,t,1,"first, this\nthen ""that"", twice"\n\ufeff{NOTED}a,t,0,5" disk'
    (tmp_path / "runs.csv").write_text(text)
    assert [(s.model, s.passes, s.runs) for s in board(tmp_path).models] == [("a", 1, 2)]
