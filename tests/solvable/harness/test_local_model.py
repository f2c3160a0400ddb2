"""A real model behind a real server."""

import pytest

import solvable as package

pytestmark = pytest.mark.nightly


def test_a_real_models_call_changes_a_file_and_the_run_is_graded(harbor_task, tmp_path, trajectory):
    serving = pytest.importorskip("local_model", reason="needs the extra solvable[local-model]")
    task = harbor_task(
        test="grep -qx hello /tmp/greeting; echo $((!$?)) >/logs/verifier/reward.txt",
        more={"instruction.md": "Write the word hello to the file /tmp/greeting."},
    )
    limits = {"hours": 0.04, "context_tokens": serving.CONTEXT_TOKENS}  # It seldom submits.
    with serving.local_model(tmp_path / "server.log") as url:
        attempts = package.attempt_task(task, "small", base_url=url, runs_dir=tmp_path, **limits)
    [run] = attempts.runs
    assert run.result.outcome.rewards == {"reward": 1} and run.totals.output_tokens > 0
    first = trajectory(attempts.folder / "theirs__1")["steps"][1]
    assert first["tool_calls"][0]["function_name"] == "bash"
