"""A row is one configuration, and the notes say where rows do not compare."""

import json
from itertools import count

import pytest

from solvable import UsageError
from solvable.cli.values import job_name
from solvable.score.board import ScoreRequest, make_scoreboard
from solvable.score.reading import read_runs
from solvable.trial.options import PassRule


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))

    return write


@pytest.fixture
def trial(write):
    numbers = count()

    def trial(job, reward=1, model="m", told=None, error=None, agent=None, **fields):
        folder = f"{job}/t{next(numbers)}"
        result = {
            "task_name": "t",
            "config": {"agent": {"name": "a", "model_name": model, **(agent or {})}},
            "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
            "exception_info": error and {"exception_type": error},
        }
        write(f"{folder}/result.json", result | fields)
        if told is not None:
            write(f"{folder}/agent/trajectory.json", {"agent": {"model_name": told}, "steps": []})
        return folder

    return trial


@pytest.fixture
def board(tmp_path):
    def board(*names):
        return make_scoreboard(read_runs([tmp_path], [], PassRule(), names), ScoreRequest())

    return board


def rows(board):
    return {standing.model: (standing.passes, standing.runs) for standing in board.models}


def notes(board):
    return "\n".join(board.notes)


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({"agent": {"kwargs": {"reasoning_effort": "high"}}}, "reasoning_effort=high"),
        ({"agent": {"kwargs": {"thinking": {"budget_tokens": 9}}}}, "thinking.budget_tokens=9"),
        ({"agent": {"env": {"MAX_THINKING_TOKENS": "9"}}}, "MAX_THINKING_TOKENS=9"),
        ({"agent": {"kwargs": {"extra_args": ["--effort", "low"]}}}, "reasoning_effort=low"),
        ({"source": "bench"}, "dataset=bench"),
        ({"told": "other"}, "model=other"),
    ],
)
def test_a_setting_that_differs_splits_a_row(trial, board, fields, label):
    trial("plain", 0)
    trial("special", 1, **fields)
    unset = f"m (a) [{label.partition('=')[0]}=unset]"
    assert rows(board()) == {f"m (a) [{label}]": (1, 1), unset: (0, 1)}


def test_one_configuration_keeps_one_row_and_its_plain_name(trial, board):
    for job, told in enumerate(("provider/m", "M-2026-01-05", "", None)):
        kwargs = {"reasoning_effort": "low", "reasoning_api_key": f"secret-{job}"}
        trial(job, told=told, agent={"kwargs": kwargs})
    assert rows(board()) == {"m (a)": (4, 4)}
    assert "differ in reasoning_api_key" in notes(board())
    assert "secret" not in json.dumps(board().document())


def test_models_whose_long_paths_differ_stay_apart(trial, board):
    for name in "ab":
        trial(name, agent={"kwargs": {"model": f"{'x' * 70}/{name}/{'y' * 70}"}})
    assert len(rows(board())) == 2


def test_an_effort_that_a_trajectory_tells_counts_as_one_configured(trial, board, write):
    for job, effort in enumerate(("high", 0.5, 1)):
        steps = [{"source": "agent", "reasoning_effort": effort}]
        write(f"{trial(job)}/agent/trajectory.json", {"steps": steps})
    trial("configured", agent={"kwargs": {"reasoning_effort": "high"}}, told="")
    assert ([runs for _, runs in rows(board()).values()], board().notes) == ([2, 1, 1], ())


def test_a_jobs_name_and_its_path_may_hold_an_equals_sign(trial):
    trial("t=1")
    assert job_name("t=1=effort=high") == ("t=1", "effort=high")


def test_two_releases_under_one_alias_are_two_rows(trial, board):
    trial("old", 0, told="m-2024-06-20")
    trial("old", 0)
    trial("new", 1, told="m-20241022")
    assert rows(board()) == {"m (a) [release=20241022]": (1, 1), "m (a) [release=20240620]": (0, 2)}


def test_settings_after_a_name_do_not_hide_its_other_spelling(trial, board):
    for job, model in enumerate(("gpt-5", "gpt-5", "GPT_5")):
        trial(job, model=model, source=f"set{job}")
    assert "scored apart: 'GPT_5 (a)' and 'gpt-5 (a)'." in notes(board())


def test_a_run_whose_trajectory_tells_nothing_stays_with_its_job(trial, board):
    for model in ("small", "large"):
        for reward, told in ((1, model), (0, ""), (0, None)):
            trial(model, reward, model=None, told=told)
    assert rows(board()) == {"a [model=large]": (1, 3), "a [model=small]": (1, 3)}


def test_two_versions_of_a_dataset_are_two_rows(trial, board, write):
    for version in "12":
        trial(version, source="bench")
        write(f"{version}/config.json", {"datasets": [{"name": "bench", "version": version}]})
    assert list(rows(board())) == ["m (a) [dataset=bench@1]", "m (a) [dataset=bench@2]"]


def test_the_columns_of_a_csv_file_split_rows_too(write, board):
    write("r.csv", "model,task,passed,Reasoning Effort,dataset\nm,t,1,high,d\nm,t,0,low,d\n")
    assert list(rows(board())) == ["m [reasoning_effort=high]", "m [reasoning_effort=low]"]


def test_the_user_names_jobs_and_files(trial, board, write):
    for job, model in (("one", "m"), ("one-more", "m"), ("both", "m"), ("both", "n"), ("re", "m")):
        trial(job, model=model, source=job)
    write("r.csv", "model,task,passed\nm,t,1\n")
    found = board(("./one/", "Mine"), ("re", "Mine"), ("both", "Two"), ("r.csv", "Sheet"))
    names = {"Mine", "m (a)", "Two [name=m (a)]", "Two [name=n (a)]", "Sheet"}
    assert (set(rows(found)), rows(found)["Mine"]) == (names, (2, 2))
    assert "The runs of Mine differ in dataset" in notes(found)
    with pytest.raises(UsageError, match="--name absent=X: no run was read"):
        board(("absent", "X"))


@pytest.mark.parametrize(
    ("one", "other", "is_flagged"),
    [
        ("GPT-5", "gpt_5", True),
        ("gpt5", "gpt 5", True),
        ("opus-4.1", "opus-4-1", True),
        ("lab/gpt-5", "gpt-5", True),
        ("lab:gpt-5", "gpt\u20115\u200b", True),
        ("opus-4.1", "opus-41", False),
        ("one/x", "other/x", False),
    ],
)
def test_names_that_differ_only_in_spelling_are_flagged(write, board, one, other, is_flagged):
    for number, name in enumerate((one, other)):
        write(f"{number}.csv", f"model,task,passed\n{name},{name},1\n")
    for what in ("Models", "Tasks"):
        assert (f"{what} that differ only in spelling" in notes(board())) == is_flagged


def test_mixed_versions_of_a_task_are_named(trial, board):
    trial("old", task_checksum="aaaa", told="m")
    trial("old", task_checksum="aaaa", told="m")
    assert board().notes == ()
    trial("new", task_checksum="bbbb", told="m")
    assert notes(board()) == "The runs of t mix 2 versions of it, by checksum: aaaa (2), bbbb (1)."


def test_without_a_checksum_a_tasks_commit_is_its_version(trial, board):
    for commit in "ab":
        trial(commit, task_id={"git_commit_id": commit})
    assert "mix 2 versions of it, by git_commit_id" in notes(board())


@pytest.mark.parametrize(
    "files",
    [
        {"result.json": {"n_total_trials": 4, "stats": {}}},
        {"config.json": {"datasets": [{}]}, "lock.json": {"trials": [{}] * 4}},
        {"config.json": {"n_attempts": 2, "tasks": [{}, {}], "agents": [{}]}},
    ],
)
def test_a_job_with_fewer_trials_than_it_planned_is_named(trial, board, write, files):
    for name, document in files.items():
        write(f"job/{name}", document)
    for _ in range(3):
        trial("job")
    assert "job has 3 of 4" in notes(board())
    trial("job")
    assert "planned" not in notes(board())


def test_a_job_whose_own_result_is_cut_short_is_held_to_its_config(trial, write, board):
    trial("job")
    write("job/result.json", '{"n_total_tri')
    write("job/config.json", {"n_attempts": 3, "tasks": [{"path": "t"}]})
    assert "job has 1 of 3" in notes(board())


def test_two_models_stay_apart_under_an_agent_that_reports_one_name(trial, board):
    for model in ("small", "large"):
        trial(model, model=model, agent_info={"name": "a", "model_info": {"name": "unknown"}})
    assert len(rows(board())) == 2


def test_a_row_that_mixes_time_limits_or_skills_says_so(trial, board):
    agent = {"name": "a", "model_name": "m"}
    trial("plain")
    trial("usual", config={"agent": agent | {"skills": []}, "timeout_multiplier": 1.0})
    assert "differ" not in notes(board())
    trial("helped", config={"agent": agent | {"skills": ["x"]}, "timeout_multiplier": 4})
    assert "differ in skills, timeout_multiplier" in notes(board())


def test_models_that_ran_different_tasks_are_compared_on_the_common_ones(write, board):
    write("r.csv", "model,task,passed\na,easy,1\nb,easy,1\nb,hard,0\n")
    assert notes(board()).endswith("Of 2 tasks: a 1, b 2. On the 1 in common: a 100%, b 100%.")


def test_a_submission_that_hangs_the_verifier_has_failed(trial, board, write):
    late = [{"exception_info": {"exception_type": "AgentTimeoutError"}}]
    outage = [{"exception_info": {"exception_type": "ApiRateLimitError"}}]
    for steps in ([], late, outage):
        trial("job", None, error="VerifierTimeoutError", reward_valid=False, step_results=steps)
    write("r.csv", "model,task,passed,error\nn,t,,VerifierTimeoutError\nn,t,0,verifier timeout\n")
    found = board()
    assert (rows(found), found.counts["lost"]) == ({"m (a)": (0, 2), "n": (0, 2)}, 1)
    assert "in 4 of the runs, which count as failures. It did in every run of t" in notes(found)


def test_a_trajectory_among_the_artifacts_is_read_and_a_missing_one_noted(trial, board, write):
    write(f"{trial('job')}/artifacts/trajectory.json", {"steps": [{"source": "agent"}] * 2})
    trial("job")
    assert board().models[0].mean_steps == 2
    assert "1 of 2 graded runs have no trajectory" in notes(board())
