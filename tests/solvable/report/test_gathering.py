import json
import os
import re

import pytest

from solvable import score_runs
from solvable.audit.records import GROUPS, Audit, AuditCheck
from solvable.report.gathering import gather
from solvable.report.page import render_page
from solvable.trial.result import Machine, NotRun, Outcome, Result, Verdict


def audit(task="t", groups=GROUPS):
    return Audit(
        task, "pass", "f", tuple(AuditCheck(g, g, "ok") for g in groups), (), ""
    ).document()


def page_of(folder, document, file="results.json"):
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(json.dumps(document))
    return render_page(gather([folder]))


@pytest.mark.parametrize(("groups", "word"), [(GROUPS, "yes"), (["solutions"], "in part")])
def test_an_audit_is_clean_only_with_every_group_of_checks(tmp_path, groups, word):
    assert f">{word}</span></td></tr>" in page_of(tmp_path, audit(groups=groups))


def result(verdict, day=None, origin="", folder="runs/t/x"):
    machine, finished_at = Machine(1, 1, "docker"), f"2026-01-0{day}T00:00:00+00:00" if day else ""
    facts = ("f", 1, (), {}, {}, machine, folder, 1, origin, finished_at)
    return Result("t", "reference", Outcome(Verdict(verdict)), *facts).document()


def not_run(verdict, day, **more):
    return NotRun("t", verdict, "why", finished_at=f"2026-01-0{day}T00:00:00Z", **more).document()


def matrix(folder, *documents):
    """Whether each task is solvable, where the files' own times run against their order."""
    for number, document in enumerate(documents):
        (folder / f"{number}.json").write_text(json.dumps(document))
        os.utime(folder / f"{number}.json", (0, 2e9 - number))
    return dict(re.findall(r'">([^<]*)</a></th>\s*<td>.*?>(.*?)<', render_page(gather([folder]))))


def test_a_task_of_a_suite_that_did_not_run_is_a_row(tmp_path):
    broken = {"kind": "not-run", "task": "u", "verdict": "invalid", "reason": "no task.toml"}
    suite = {"kind": "suite", "tasks": [audit(), broken]}
    assert matrix(tmp_path, suite) == {"t": "yes", "u": "invalid"}
    assert "<pre>no task.toml</pre>" in render_page(gather([tmp_path]))


def test_refused_tasks_reach_a_bare_report(solvable, harbor_task, tmp_path):
    harbor_task(name="set/agent", toml="not toml")
    harbor_task(name="set/no-tests", test=None)
    harbor_task(name="alone", solve=None)
    assert solvable("verify", "set").returncode == solvable("verify", "alone").returncode == 2
    assert "3 tasks" in solvable("report").stdout
    assert matrix(tmp_path / "runs") == dict.fromkeys(("agent", "alone", "no-tests"), "invalid")


@pytest.mark.parametrize(
    ("older", "newer", "answer"),
    [
        (result("pass", 1), result("fail", 2), "no"),
        (
            result("pass", folder="runs/t/20260101-000000-ffffff"),
            result("fail", folder="runs/t/20260102-000000-000000"),
            "no",
        ),
        (result("pass", 1), not_run("unsupported", 2), "unsupported"),
        (not_run("invalid", 1), result("pass", 2), "yes"),
        (result("pass", 1), not_run("left out", 2), "yes, earlier"),
        (result("pass", 1), not_run("unchanged", 2, folder="runs/t/x"), "yes"),
        (result("fail", 1), not_run("unchanged", 2, folder="runs/t/before"), "yes, unchanged"),
        (result("fail", 1), not_run("unchanged", 2, command="verify mine"), "no"),
    ],
)
def test_the_run_says_what_is_newest(tmp_path, older, newer, answer):
    assert matrix(tmp_path, older, newer) == {"t": answer}


def test_two_tasks_of_one_name_are_two_rows(tmp_path):
    documents = (result("fail", 1, "/set/a/t"), result("pass", 2, "/set/b/t"))
    assert matrix(tmp_path, *documents) == {"a/t": "no", "b/t": "yes"}


def test_so_they_are_in_the_suite_of_an_older_release(tmp_path):
    tasks = [{k: v for k, v in result(w).items() if k != "origin"} for w in ("fail", "pass")]
    found = matrix(tmp_path, {"schema": 1, "kind": "suite", "tasks": tasks})
    assert found == {"t (entry 1)": "no", "t (entry 2)": "yes"}


def test_a_task_may_be_called_like_a_folder_of_a_trial(tmp_path):
    page = page_of(tmp_path, audit("traces"), "traces/20260101-000000-abcdef/audit.json")
    assert ">traces</a>" in page


def test_a_scoreboard_without_its_counts_is_still_shown(tmp_path):
    (tmp_path / "runs.csv").write_text("model,task,passed\nm,t,1\n")
    assert "Leaderboard" in page_of(tmp_path, {**score_runs(tmp_path).document(), "counts": {}})
