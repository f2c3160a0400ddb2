"""Harbor reads what an attempt leaves, and runs the loop as an agent of its own."""

import json
import subprocess

import pytest

from model_server import bash, following
from run_harbor import harbor_environment, install_harbor_with_our_agent
from solvable import attempt_task, score_runs
from solvable.task.bundle import export
from solvable.task.loading import load_task

pytestmark = pytest.mark.nightly
CALLS = [
    bash("printf 'P2 2 1 255 0 255\\n' >/plot.pgm; sleep 7000 &"),
    ("read", {"path": "/plot.pgm"}),
    bash(f"cat >/done <<<{'x' * 200_000}"),
    bash("sleep 600", timeout_s=1),
]
TEST = "[ $(wc -c </done) = 200001 ]; echo $((!$?)) >/logs/verifier/reward.txt"
READ_JOB = """
import pathlib, sys
from harbor.models.job.config import JobConfig
from harbor.models.job.result import JobResult
from harbor.models.trial.config import TrialConfig
from harbor.models.trial.result import TrialResult
from harbor.utils.trajectory_validator import TrajectoryValidator

job = pathlib.Path(sys.argv[1])
[trial] = job.glob("*__*")
for folder, models in ((job, (JobConfig, JobResult)), (trial, (TrialConfig, TrialResult))):
    for name, model in zip(("config.json", "result.json"), models):
        read = model.model_validate_json((folder / name).read_text())
validator = TrajectoryValidator()
assert validator.validate(trial / "agent/trajectory.json"), validator.get_errors()
print(read.verifier_result.rewards["reward"], read.agent_result.n_cache_tokens)
"""


@pytest.fixture(scope="module")
def harbor():
    return install_harbor_with_our_agent()


@pytest.fixture
def run_harbor(harbor, harbor_task, engine, base_image, tmp_path):
    export(load_task(harbor_task(test=TEST)), tmp_path / "set/theirs", base_image(engine))

    def run(name, *options):
        argv = [harbor, "run", "--path", "set/theirs", "-q"]
        argv += ["--agent", "solvable.harness.harbor:Agent"]
        argv += ["--model", "anthropic/claude-opus-4-6", "--yes", "--job-name", name, *options]
        subprocess.run(argv, cwd=tmp_path, env=harbor_environment(), check=True)
        [result] = tmp_path.glob(f"jobs/{name}/*/result.json")
        return result.parent, json.loads(result.read_text())

    return run


def with_one_overflow(model):
    faults = ["too long"]
    return lambda request: faults.pop() if faults and request.last_mark == 3 else model(request)


def read_by_harbor(harbor, job):
    argv = [harbor.with_name("python"), "-W", "ignore", "-c", READ_JOB, job]
    return [float(word) for word in subprocess.check_output(argv).split()]


def test_harbor_reads_our_job_and_runs_our_agent(harbor, run_harbor, serve, tmp_path, trajectory):
    serve(with_one_overflow(following(CALLS)))
    ours = attempt_task(tmp_path / "set/theirs", "anthropic:claude-opus-4-6", runs_dir=tmp_path)
    serve(with_one_overflow(following(CALLS)))
    trial, _ = run_harbor("job")

    for job in (ours.folder, trial.parent):
        assert read_by_harbor(harbor, job) == [1, 7 * 400]  # Six steps and a summary.
    document = json.dumps(trajectory(trial))
    assert "Time left: unknown" in document and "Timed out after 1 s" in document
    assert '"compaction"' in document and list(trial.glob("agent/images/*.png"))
    assert len(score_runs(ours.folder, trial.parent).document()["models"]) == 1


@pytest.mark.parametrize(
    ("fault", "name"), [("rate limit", "ApiRateLimitError"), ("key", "AgentAuthenticationError")]
)
def test_a_providers_failure_is_not_scored_under_harbor(run_harbor, serve, fault, name):
    serve(lambda request: fault)
    _, result = run_harbor("job", "--ak", "patience_s=1", "--max-retries", "0")
    assert result["exception_info"]["exception_type"] == name
    assert not result["reward_valid"]
