"""No output replaces an input, and a command may write over its own earlier output."""

import json

import pytest

from solvable import UsageError
from solvable.cli.arguments import make_parser
from solvable.cli.main import main
from solvable.cli.outputs import Outputs
from solvable.report.summary import Summary

RUNS = "model,task,passed\nm,t,1\n"
TRIAL = json.dumps({"task_name": "t", "agent_info": {"name": "a"}})


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch, harbor_task, add):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gc.disable", lambda: None)
    harbor_task(name="set/theirs")
    for name, text in {
        "data/input.json": "{}",
        "mine/solve.sh": "true",
        "work/app/src/add.sh": "true",
        "jobs/runs.csv": RUNS,
        "jobs/j/t/result.json": TRIAL,
        "jobs/j/t/agent/trajectory.json": '{"steps": []}',
        "jobs/unread.json": "{}",
        "elsewhere/linked.csv": RUNS,
        "runs/theirs/20260101-000000-abcdef/batch.json": "{}",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "jobs/more").symlink_to("../elsewhere")
    (tmp_path / "soft").symlink_to("set/theirs/task.toml")
    (tmp_path / "hard").hardlink_to(tmp_path / "data/input.json")


def outputs(command):
    return Outputs(make_parser().parse_args(command.split()))


@pytest.mark.parametrize(
    "command",
    [
        "verify set --markdown set/theirs/instruction.md",
        "calibrate set/theirs --json soft",
        "audit set/theirs/task.toml --junit set/theirs/tests/test.sh",
        "verify set --solution mine --json mine/solve.sh",
        "verify set --changed --json runs/theirs/20260101-000000-abcdef/batch.json",
        "verify repo/solutions/add --artifacts work --json work/app/src/add.sh",
        "verify repo/solutions/add --json repo/library/reference/add.sh",
        "verify repo/solutions/add --json repo/images/tiny/Dockerfile",
        "bench repo/solutions/add --data data --json data/input.json",
        "bench repo/solutions/add --data data --markdown hard",
    ],
)
def test_what_a_trial_reads_is_spared(command):
    with pytest.raises(UsageError, match="would be overwritten"):
        outputs(command)


@pytest.mark.parametrize(
    "command",
    [
        "score jobs --csv jobs/runs.csv",
        "score jobs --json jobs/j/t/result.json",
        "score jobs --json jobs/j/t/agent/trajectory.json",
        "score jobs --csv elsewhere/linked.csv",
        "score jobs --tasks set --markdown soft",
        "report board.txt -o board.txt",
    ],
)
def test_what_score_and_report_read_is_spared(tmp_path, capsys, command):
    assert main(["score", "jobs", "--json", "board.txt"]) == 0
    file = tmp_path / command.split()[-1]
    before = file.read_bytes()
    assert main(command.split()) == 2
    assert "would be overwritten" in capsys.readouterr().err and file.read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        "score . --json new/a/s.json --csv jobs/out.csv --markdown jobs/out.md",
        "score jobs --json jobs/results.json",
        "score jobs --json jobs/unread.json",
    ],
)
def test_score_and_report_write_over_their_own_output_in_folders_that_they_make(tmp_path, command):
    assert [main(command.split()) for _ in range(2)] == [0, 0]
    assert [main(["report", ".", "-o", "site/index.html"]) for _ in range(2)] == [0, 0]
    assert "Leaderboard" in (tmp_path / "site/index.html").read_text()


def test_verify_writes_over_its_own_output_in_the_task(tmp_path):
    names = "--json set/theirs/o.json --junit set/theirs/o.xml --markdown set/theirs/o.md"
    for verdict in ("fail", "pass"):
        document = {"schema": 1, "task": "theirs", "verdict": verdict}
        outputs(f"verify set {names}").write(document, [Summary("verify", "t", verdict, "")])
    assert json.loads((tmp_path / "set/theirs/o.json").read_text())["verdict"] == "pass"


@pytest.mark.parametrize(
    ("names", "complaint"),
    [
        ("--json data/input.json/out.json", "is read-only or no folder"),
        ("--json new/", "not a plain file"),
        ("--json new --junit new/out.xml", "two formats would go to one place"),
    ],
)
def test_a_place_that_cannot_be_written_is_refused_before_the_work(names, complaint):
    with pytest.raises(UsageError, match=complaint):
        outputs(f"verify set {names}")
