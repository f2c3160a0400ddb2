import json

import pytest

from solvable import score_runs
from solvable.audit.records import GROUPS, Audit, AuditCheck
from solvable.report.gathering import gather
from solvable.report.page import render_page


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


def test_a_task_of_a_suite_that_did_not_run_is_named(tmp_path):
    broken = {"kind": "not-run", "task": "u", "verdict": "invalid", "reason": "no task.toml"}
    suite = {"kind": "suite", "tasks": [audit(), broken]}
    assert "u: invalid: no task.toml" in page_of(tmp_path, suite)


def test_a_task_may_be_called_like_a_folder_of_a_trial(tmp_path):
    page = page_of(tmp_path, audit("traces"), "traces/20260101-000000-abcdef/audit.json")
    assert ">traces</a>" in page


def test_a_scoreboard_without_its_counts_is_still_shown(tmp_path):
    (tmp_path / "runs.csv").write_text("model,task,passed\nm,t,1\n")
    assert "Leaderboard" in page_of(tmp_path, {**score_runs(tmp_path).document(), "counts": {}})
