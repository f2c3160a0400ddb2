import re
from pathlib import Path

import pytest

from solvable.errors import UsageError
from solvable.pool.verifying import verify_alone
from solvable.support.progress import Progress
from solvable.task.loading import load_task
from solvable.task.solutions import find_solution
from solvable.trial.context import open_context
from solvable.trial.options import Options
from solvable.trial.run import run_trial
from solvable.trial.solvers import Solver, SolveResult
from solvable.trial.verify import Grader

SMALL = """
[environment]
docker_image = "python:3.12-slim-bookworm"
allow_internet = false
memory_mb = 64
"""
HOG = "python -c \"b'x' * (256 << 20)\""


class Steps(Progress):
    def __init__(self):
        self.seen = []

    def step(self, text):
        self.seen.append(text)


class Counting(Solver):
    """A solver that is no script."""

    name, calls = "counting", 0

    def solve(self, workspace, step):
        self.calls += 1
        workspace.container.output("sh", "-c", f"echo {self.calls} >/out")
        return SolveResult()


@pytest.fixture
def trial(engine, tmp_path):
    def run(folder, solution="reference", progress=None, **options):
        task = load_task(folder)
        options = Options(runs_dir=tmp_path / "runs", **options)
        chosen = find_solution(task, str(solution))
        return verify_alone(task, chosen, options, engine, progress or Progress())

    return run


@pytest.fixture
def script(tmp_path):
    def write(text):
        (tmp_path / "mine").mkdir()
        (tmp_path / "mine/solve.sh").write_text(text)
        return tmp_path / "mine"

    return write


def failed(result):
    return [check.name for check in result.outcome.checks if not check.passed]


@pytest.mark.parametrize("solution", ["starter", "subtracts", "constant"])
def test_a_wrong_solution_fails_on_its_check_and_is_still_plotted(trial, add, solution):
    result = trial(add, solution)
    assert (result.outcome.verdict, result.outcome.score) == ("fail", 0)
    assert failed(result) == ["mistakes"]
    assert Path(result.folder, "plots/plus-yes.json").is_file()


def test_a_stale_patch_is_the_tasks_fault_not_a_caught_solution(trial, add, edit):
    edit(add / "wrong/subtracts/change.patch", "-echo", "-printf")
    with pytest.raises(UsageError, match=r"change\.patch does not apply"):
        trial(add, "subtracts")


@pytest.mark.parametrize("text", ["rm -r src", "ln -sf /tests/grade.py src/add.sh"])
def test_a_missing_or_refused_artifact_fails(trial, add, script, text):
    result = trial(add, script(text))
    assert (result.outcome.verdict, failed(result)) == ("fail", ["artifacts"])


def test_a_submission_sees_nothing_private_in_either_container(trial, add, script, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "elsewhere.txt").write_text("1 2\n")
    (tmp_path / "data/pairs.txt").symlink_to(tmp_path / "elsewhere.txt")
    look = "cat /tests/grade.py /data/pairs.txt /tmp/planted 2>/dev/null; env | grep SOLVABLE"
    solve = f"{look}; echo x >/tmp/planted; echo '{look}; echo 3' >src/add.sh"
    result = trial(add, script(solve), data=str(tmp_path / "data"))
    assert Path(result.folder, "solve.log").read_text() == ""
    assert (result.outcome.verdict, result.outcome.notes[0]) == ("pass", "1 pairs")


def test_artifacts_still_being_written_or_nested_to_the_limit_are_no_error(trial, add, script):
    solve = """
    echo 'expr $1 + $2' >src/add.sh
    mkdir -p src/$(seq -s / 32)
    (while :; do seq 9999 >src/log; done) >/dev/null 2>&1 &
    """
    result = trial(add, script(solve))
    assert (result.outcome.verdict, result.attempts) == ("pass", 1)


def test_an_unchanged_image_is_not_built_again(trial, add, engine, tmp_path):
    trial(add)
    (add / "tests/unique.txt").write_text(f"{tmp_path} {add.stat().st_ctime_ns}")
    steps = Steps()
    result = trial(add, progress=steps)
    assert [step for step in steps.seen if "Building" in step] == ["Building the add verify image"]
    log = Path(result.folder, "build.log").read_text()
    engine.call("rmi", re.findall(r"localhost/solvable/add-verify:\w+", log)[-1])
    assert "Setting up patch" not in log


def test_a_broken_plot_hook_is_only_a_warning(trial, add):
    (add / "hooks/plot.sh").write_text("exit 1")
    outcome = trial(add).outcome
    assert outcome.verdict == "pass"
    assert outcome.notes[-1].startswith("warning: the plot hook exited with 1")


def test_a_broken_data_hook_is_an_error_not_a_refusal(trial, add, edit, tmp_path):
    edit(add / "task.toml", '["sh", "/tests/check_data.sh"]', '["false"]')
    (tmp_path / "data").mkdir()
    outcome = trial(add, data=str(tmp_path / "data")).outcome
    assert (outcome.verdict, outcome.phase) == ("error", "build")


def test_someone_elses_task_runs_as_it_declares(trial, harbor_task):
    toml = """
    agent.user = 1234
    solution.env.WORD = "yes"
    environment = { workdir = "/tmp", allow_internet = false, cpus = 4096 }
    """
    test = '[ "$(cat /tmp/said)" = "yes 1234" ] && echo 1 >/logs/verifier/reward.txt; exit 9'
    result = trial(harbor_task(solve="echo $WORD $(id -u) >said; exit 4", test=test, toml=toml))
    assert result.outcome.verdict == "pass"
    assert "solve.sh exited with 4" in result.outcome.notes[0]
    assert "the task asks for 4096" in result.outcome.notes[1]


@pytest.mark.parametrize(
    ("task", "verdict", "phase"),
    [
        ({"solve": "sleep 99", "toml": "agent.timeout_sec = 0.5" + SMALL}, "timeout", "solve"),
        ({"test": "sleep 99", "toml": "verifier.timeout_sec = 0.5" + SMALL}, "timeout", "verify"),
        ({"solve": HOG, "toml": SMALL}, "out-of-memory", "solve"),
        ({"test": HOG, "toml": SMALL}, "out-of-memory", "verify"),
    ],
)
def test_a_broken_limit_names_its_phase_and_is_not_retried(
    trial, harbor_task, task, verdict, phase
):
    result = trial(harbor_task(**task))
    assert (result.outcome.verdict, result.outcome.phase, result.attempts) == (verdict, phase, 1)


def test_a_verifier_without_a_reward_is_an_error_tried_three_times(trial, harbor_task):
    planted = "echo 1 >/logs/verifier/reward.txt"
    result = trial(harbor_task(solve=planted, test="echo it broke", toml=SMALL))
    assert (result.outcome.verdict, result.outcome.phase, result.attempts) == ("error", "verify", 3)
    assert "it broke" in result.outcome.reason
    assert Path(result.folder, "attempt-2/verify.log").is_file()


def test_a_broken_verifier_grades_the_saved_artifacts_again_without_solving_again(
    engine, harbor_task, tmp_path
):
    toml = 'artifacts = ["/out"]\nverifier.environment_mode = "separate"' + SMALL
    test = 'echo "saw $(cat /out)"; [ ! -e /mended ] || echo 1 >/logs/verifier/reward.txt'
    solver, gradings = Counting(), []

    class BreaksOnce(Grader):
        def prepare(self, context, container, step):
            gradings.append(container.name)
            container.output("touch", "/mended" if len(gradings) > 1 else "/broken")
            return super().prepare(context, container, step)

    task, options = (
        load_task(harbor_task(test=test, toml=toml)),
        Options(runs_dir=tmp_path / "runs"),
    )
    with open_context(task, options, engine, Progress()) as context:
        result = run_trial(context, solver, BreaksOnce())
    assert (result.outcome.verdict, result.solution, result.attempts) == ("pass", "counting", 2)
    assert (solver.calls, len(set(gradings))) == (1, 2)
    assert [phase.name for phase in result.phases] == ["build", "verify"]
    for log in ("attempt-1/verify.log", "verify.log"):
        assert Path(result.folder, log).read_text() == "saw 1\n"


def test_a_verifier_that_never_mends_costs_one_solve_and_keeps_its_artifacts(trial, add):
    (add / "tests/test.sh").write_text("exit 1")
    steps = Steps()
    result = trial(add, progress=steps)
    assert (result.outcome.verdict, result.attempts) == ("error", 3)
    assert (steps.seen.count("Solving with reference"), steps.seen.count("Verifying")) == (1, 3)
    assert Path(result.folder, "artifacts/app/src/add.sh").is_file()


def test_a_log_has_both_streams_in_the_order_that_they_were_written(trial, harbor_task):
    test = "for n in $(seq 500); do echo out $n; echo err $n >&2; done"
    result = trial(harbor_task(test=test, toml=SMALL), max_tries=1)
    lines = [f"{stream} {n}" for n in range(1, 501) for stream in ("out", "err")]
    assert Path(result.folder, "verify.log").read_text().splitlines() == lines
    assert result.outcome.reason.endswith("\n".join(lines[-12:]))


@pytest.mark.nightly
def test_a_task_can_raise_the_sandboxs_limits(trial, add, script):
    with (add / "task.toml").open("a") as file:
        file.write(
            "[metadata.solvable.sandbox]\nfiles = 20100\nsize_mb = 2048\nopen_files = 5000\n"
        )
    # The shell counts a file's size in blocks of 512 bytes.
    program = f'[ "$(ulimit -n) $(ulimit -f)" = "5000 {2048 << 11}" ] && expr $1 + $2'
    solve = f"echo '{program}' >src/add.sh; cd src; seq 20050 | xargs touch"
    assert trial(add, script(solve)).outcome.verdict == "pass"
