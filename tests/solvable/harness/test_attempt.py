"""`solvable attempt`, as a user runs it."""

import contextlib
import json
import os
import pty
import re
import signal
import subprocess
import sys
import threading

import pytest

import solvable as package
from model_server import KEY, Raw, bash, following
from solvable.pool.attempting import Attempts
from solvable.score.reading import read_runs
from solvable.trial.options import PassRule

MODEL = "anthropic:claude-opus-4-6"
SOLVE = bash("echo 'echo $(($1 + $2))' >src/add.sh")


def own(server):
    return "--base-url", f"{server.url}/v1", "--model", "mine"


def scored(folder):
    return read_runs([folder], [], PassRule()).runs


def kill_when(reached, driver):
    while not reached.wait(0.05):
        assert driver.poll() is None, driver.stdout.read()
    driver.kill()


def files_with(folder, text):
    return [p for p in folder.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


def test_a_killed_job_resumes_and_is_scored(
    add, serve, solvable, start_attempt, trajectory, tmp_path
):
    look = bash("cat count; cat /proc/[0-9]*/{environ,cmdline} | tr '\\0' ' '")
    count = bash("echo once >>count; sleep 7000 &")
    model, reached = following([count, SOLVE, look]), threading.Event()

    def script(request):
        if request.last_mark == 2 and not reached.is_set():
            reached.set()
            return Raw(429, {"error": {"message": f"Slow down, {KEY}"}}, {"retry-after": "600"})
        return model(request)

    server = serve(script)
    options = (add, "--model", MODEL, "--checkpoint-minutes", 0)
    driver = start_attempt(*options)
    kill_when(reached, driver)
    assert KEY not in driver.communicate()[0]
    [trial] = tmp_path.glob("runs/add/*/add__1")
    assert (trial / "checkpoints/checkpoint.db").exists() and not files_with(tmp_path, KEY)
    [unfinished] = scored(trial.parent)

    resumed = solvable("attempt", *options, "--resume", "--json", "out.json")
    assert resumed.returncode == 0 and "PASS add (anthropic:" in resumed.stdout, resumed.stderr
    assert "your processes are gone" in server.requests[3].raw
    steps = trajectory(trial)["steps"]
    sources = ["user", "agent", "agent", "system", "agent", "agent", "agent"]
    assert [step["source"] for step in steps] == sources
    seen = steps[4]["observation"]["results"][0]["content"]
    assert seen.count("once") == 1 and "sleep 7000" not in seen and "HOME=" in seen
    assert not (trial / "checkpoints").exists() and not files_with(tmp_path, KEY)
    written = json.loads((tmp_path / "out.json").read_text())
    assert (written["verdict"], written["solution"]) == ("pass", MODEL)
    [run] = scored(trial.parent)
    assert (run.model, run.task) == ("anthropic/claude-opus-4-6 (solvable)", "solvable/add")
    assert (unfinished.state, unfinished.model) == ("unfinished", run.model)
    assert (run.passed, run.steps, run.tokens, run.limit_s) == (True, 5, 5250, 1800)
    assert run.cost_usd == pytest.approx(5 * 0.00445)


@pytest.mark.nightly
def test_a_broken_verifier_repeats_no_work_and_a_silent_task_is_offline(
    harbor_task, serve, tmp_path, trajectory
):
    server = serve(following([bash("ls /sys/class/net >/done; cat /done")]))
    task = harbor_task(test="grep -x lo /done")  # It writes no reward.
    (task / "instruction.md").write_text("<!-- Canary GUID 26b5 -->\n\nDo it.\n# Feed the canary\n")
    runs_dir = tmp_path / "runs"
    [run] = package.attempt_task(task, "mine", base_url=f"{server.url}/v1", runs_dir=runs_dir).runs
    assert (run.result.outcome.verdict, run.result.attempts) == ("error", 3)
    [trial] = runs_dir.glob("theirs/*/theirs__1")
    assert len(server.requests) == 3 and (trial / "verify.log").read_text() == "lo\n"
    assert "as it stands.\\n\\nDo it.\\n# Feed the canary" in server.requests[0].raw
    assert "eth" not in trajectory(trial)["steps"][1]["observation"]["results"][0]["content"]
    [read] = scored(trial.parent)
    assert read.state == "lost"


@pytest.mark.nightly
def test_a_run_that_goes_on_knows_what_its_server_takes(harbor_task, serve, tmp_path):
    model = following([bash("echo P1 1 1 0 >dot"), ("read", {"path": "dot"}), bash("true")])
    rejections = [Raw(400, {"error": {"message": "This conversation was flagged."}})] * 2

    def script(request):
        if "image_url" in request.raw:
            return Raw(400, {"error": "Bad request"})
        return rejections.pop() if request.last_mark == 3 and rejections else model(request)

    server = serve(script)
    options = {"base_url": f"{server.url}/v1", "runs_dir": tmp_path / "runs"}
    [run] = package.attempt_task(harbor_task(), "mine", **options).runs
    assert (run.result.outcome.verdict, run.result.attempts) == ("pass", 3)
    assert server.requests[-1].body["reasoning_effort"] == "high"
    assert "refused an image" in " ".join(run.result.outcome.notes)


@pytest.mark.nightly
def test_a_terminal_shows_each_run_until_ctrl_c(harbor_task, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    server = serve(following([bash("true"), bash("sleep 600 # [red]\x1b]0;\nnext line")]))
    argv = [sys.executable, "-m", "solvable", "attempt", harbor_task(), *own(server), "--hours=2"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        argv,
        cwd=tmp_path,
        stdin=terminal,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Ignored under `&`.
    ) as driver:
        os.close(terminal)
        shown, is_stopping = b"", False
        with open(screen, "rb", buffering=0) as output, contextlib.suppress(OSError):
            while chunk := output.read(4096):
                shown += chunk
                if b"sleep 600" in shown and not is_stopping:
                    is_stopping = True
                    driver.send_signal(signal.SIGINT)
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())
    row = r"theirs run 1 +step 1 +1:59:\d\d left +2,100 tokens +sleep 600 # \[red\]\\x1b\]0; next"
    assert re.search(row, text), text
    assert driver.returncode == 130 and "--resume" in text
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l")  # The cursor is back.


def test_a_wrong_key_stops_every_run(add, serve, solvable):
    server = serve(lambda request: "key")
    done = solvable("attempt", add, "--model", MODEL, "-k", 20, "--jobs", 1)
    assert done.returncode == 2 and "check ANTHROPIC_API_KEY" in done.stderr
    assert len(server.requests) == 1 and KEY not in done.stderr


def test_a_task_that_asks_for_the_key_is_refused(harbor_task, serve, tmp_path):
    serve(following([]))
    name = "ANTHROPIC_API_KEY"
    compose = {"environment/docker-compose.yaml": f"services:\n main:\n  environment: [{name}]"}
    for asks in ({"toml": f'[environment.env]\nTHEIRS = "${{{name}}}"'}, {"more": compose}):
        with pytest.raises(package.UsageError, match="a key of its own in SOLVABLE_API_KEY"):
            package.attempt_task(harbor_task(**asks), MODEL, runs_dir=tmp_path / "runs")
    with pytest.raises(package.UsageError, match="no price is known"):
        package.attempt_task(harbor_task(), "anthropic:unheard-of", max_cost=1)


def test_the_json_names_each_run_that_the_budget_left_out(tmp_path):
    document = Attempts("add", MODEL, [], 2, tmp_path, "tasks/add").document()
    assert [(t["task"], t["verdict"]) for t in document["tasks"]] == [("add", "left out")] * 2


def test_without_the_extra_it_says_what_to_install(add):
    program = "import sys; sys.modules['pydantic_ai'] = None; import solvable.__main__"
    argv = [sys.executable, "-c", program, "attempt", add, "--model", MODEL]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 2 and "pip install 'solvable[harness]'" in done.stderr


@pytest.mark.nightly
def test_finished_runs_are_kept_and_a_timeout_is_graded(add, harbor_task, serve, solvable):
    server = serve(following([SOLVE, bash("sleep 600")]))
    options = ("attempt", add, harbor_task(), *own(server), "--hours", 0.001, "--json", "-")
    assert solvable(*options).returncode == 0
    assert len(server.requests) == 4
    more = json.loads(solvable(*options, "-k", 2, "--resume").stdout)
    assert [task["verdict"] for task in more["tasks"]] == ["pass"] * 4
    assert len(server.requests) == 8
    assert "time limit" in " ".join(more["tasks"][0]["notes"])
    assert solvable(*options).returncode == 0
    assert "Would remove 0 runs" in solvable("clean", add, "--dry-run").stdout


@pytest.mark.nightly
def test_a_run_lost_to_an_outage_is_not_scored_and_goes_on_later(
    add, serve, solvable, monkeypatch, tmp_path
):
    monkeypatch.setenv("SOLVABLE_OUTAGE_PATIENCE_S", "1")
    model = following([SOLVE])
    server = serve(lambda request: "overload" if request.last_mark else model(request))
    lost = solvable("attempt", add, *own(server))
    assert lost.returncode == 3 and "overload for over 1 s" in lost.stdout
    [run] = scored(tmp_path / "runs")
    assert run.state == "lost"
    server.script = model
    assert solvable("attempt", add, *own(server), "--resume").returncode == 0
    assert [request.last_mark for request in server.requests].count(0) == 1


@pytest.mark.nightly
def test_a_task_of_steps_resumes_in_its_second(harbor_task, serve, solvable, start_attempt):
    check = "[ $(wc -l </log) = {} ]; echo $((!$?)) >/logs/verifier/reward.txt"
    task = harbor_task(
        toml='[agent]\nuser = "root"\n[[steps]]\nname = "one"\n[[steps]]\nname = "two"',
        more={
            "steps/one/instruction.md": "The first.",
            "steps/two/instruction.md": "The second.",
            "steps/one/tests/test.sh": check.format(1),
            "steps/two/tests/test.sh": check.format(2),
        },
    )
    model, reached = following([bash("echo >>/log")]), threading.Event()

    def script(request):
        if "The second" in request.raw and request.last_mark == 1 and not reached.is_set():
            reached.set()
            return Raw(429, "Wait", {"retry-after": "600"})
        return model(request)

    server = serve(script)
    options = (task, *own(server), "--checkpoint-minutes", 0)
    driver = start_attempt(*options)
    kill_when(reached, driver)
    assert solvable("attempt", *options, "--resume").returncode == 0
    assert len(server.requests) == 7
    [run] = scored(task.parent / "runs")
    assert (run.passed, run.steps) == (True, 6)


@pytest.mark.nightly
def test_a_server_that_is_not_there_is_named(add, serve, solvable):
    server = serve(following([]))
    server.server_close()
    done = solvable("attempt", add, *own(server))
    assert done.returncode == 3 and "nothing answers at 127.0.0.1" in done.stderr


@pytest.mark.nightly
def test_a_run_graded_again_after_its_limit_says_that_its_jobs_are_gone(
    harbor_task, serve, tmp_path
):
    server = serve(following([bash("sleep 7000 &"), bash("sleep 600")]))
    options = {"base_url": f"{server.url}/v1", "runs_dir": tmp_path / "runs", "hours": 0.002}
    [run] = package.attempt_task(harbor_task(test="true"), "mine", **options).runs
    assert "without the background jobs" in " ".join(run.result.outcome.notes)
    assert len(server.requests) == 2
