"""Benchmarks of the drivers. Run them on an idle machine; a missed target is only printed."""

import json
import random
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench_harness import endurance, step
from measuring import SOLVABLE, measure, tenth, trivial_task
from repository import ROOT
from run_harbor import harbor_environment, install_harbor, reward_in
from solvable.cli.main import guarded
from solvable.errors import InfrastructureError, UsageError, suggest
from solvable.kit.bench import FIGURES_FILE, Figure, report_figures
from solvable.report.summary import Summary
from solvable.report.task_summaries import figure_table
from solvable.report.text import to_text

OUT = ROOT / "build/bench-drivers"
REPEATS, POOL_TRIALS, SERIAL_TRIALS = 5, 500, 50


def overhead(folder: Path) -> Iterator[Figure]:
    task, harbor, env = trivial_task(folder), install_harbor(), harbor_environment()
    ours_s, theirs_s = [], []
    for number in range(REPEATS + 1):
        ours_s.append(measure(folder, SOLVABLE, "verify", task).wall_s)
        job = ("--jobs-dir", folder / "jobs", "--job-name", number, "--no-delete")
        argv = (harbor, "run", "--path", task, "-a", "oracle", "--yes", "-q", *job)
        theirs_s.append(measure(folder, *argv, env=env).wall_s)
        if reward_in(folder / "jobs" / str(number)) != 1:
            raise InfrastructureError("Harbor did not pass the trivial task")
    ours, theirs = (statistics.median(times_s[1:]) for times_s in (ours_s, theirs_s))  # Built.
    yield Figure("one trivial trial", ours, "s", theirs, theirs / 5, note="beside Harbor")


def pool(folder: Path) -> Iterator[Figure]:
    task = trivial_task(folder)
    measure(folder, SOLVABLE, "verify", task)
    argv = (SOLVABLE, "calibrate", task, "--contended", 0, "--idle")
    serial = measure(folder, *argv, SERIAL_TRIALS, "--jobs", 1)
    pooled = measure(folder, *argv, POOL_TRIALS)
    rates = (SERIAL_TRIALS / serial.wall_s, POOL_TRIALS / pooled.wall_s)
    note = "beside one at a time"
    yield Figure("trials through the pool", rates[1], "/s", rates[0], 1.8 * rates[0], "lower", note)
    early, late = tenth(pooled.resident_mb, 1), tenth(pooled.resident_mb, 9)
    note = "beside what they held at the start"
    yield Figure(f"memory after {POOL_TRIALS} trials", late, "MB", early, 1.1 * early, note=note)


def write_job(folder: Path, trials: int) -> None:
    """Simulated: 10 models on 100 tasks, each trial with a trajectory of 20 steps."""
    draw = random.Random(0)
    for index in range(trials):
        seconds = min(3599, int(draw.lognormvariate(6.5, 0.8)))
        finished = f"2026-01-01T00:{seconds // 60:02}:{seconds % 60:02}Z"
        result = {
            "id": f"{folder.name}-{index}",
            "task_name": f"task-{index % 100}",
            "config": {"agent": {"override_timeout_sec": 3599}, "padding": "x" * 2000},
            "agent_info": {"name": "agent", "model_info": {"name": f"m{index // 100 % 10}"}},
            "agent_result": {"n_input_tokens": 9000, "n_output_tokens": 900, "cost_usd": 0.1},
            "verifier_result": {"rewards": {"reward": int(draw.random() < 0.6 and seconds < 3599)}},
            "exception_info": {"exception_type": "AgentTimeoutError"} if seconds == 3599 else None,
            "agent_execution": {"started_at": "2026-01-01T00:00:00Z", "finished_at": finished},
        }
        calls = ({"function_name": "sh", "arguments": {"run": f"ls {n % 15}"}} for n in range(20))
        steps = [{"source": "agent", "message": "x" * 200, "tool_calls": [call]} for call in calls]
        (folder / f"t{index}/agent").mkdir(parents=True)
        (folder / f"t{index}/result.json").write_text(json.dumps(result))
        (folder / f"t{index}/agent/trajectory.json").write_text(json.dumps({"steps": steps}))


def score(folder: Path) -> Iterator[Figure]:
    write_job(folder / "jobs/first", 10_000)
    write_job(folder / "jobs/rest", 90_000)
    small, large = (measure(folder, SOLVABLE, "score", path) for path in ("jobs/first", "jobs"))
    yield Figure("scoring 100,000 trials", large.wall_s, "s", target=30)
    yield Figure("its largest process", large.peak_mb, "MB", target=500)
    yield Figure("its time over that of 10,000", large.wall_s / small.wall_s, target=11)


def start(folder: Path) -> Iterator[Figure]:
    help_ms = 1000 * statistics.median(
        measure(folder, SOLVABLE, "--help").wall_s for _ in range(21)
    )
    yield Figure("solvable --help", help_ms, "ms", target=150)


def main() -> int:
    benchmarks = {each.__name__: each for each in (overhead, pool, score, start, step, endurance)}
    figures: list[Figure] = []
    for name in sys.argv[1:] or benchmarks:
        if name not in benchmarks:
            raise UsageError(f"no benchmark is called {name}; {suggest(name, benchmarks)}")
        with tempfile.TemporaryDirectory() as folder:
            figures += benchmarks[name](Path(folder))
    OUT.mkdir(parents=True, exist_ok=True)
    report_figures(figures, OUT)
    closing = f"Figures: {OUT / FIGURES_FILE}"
    print(to_text(Summary("bench", "drivers", "", closing, [figure_table(figures)])))
    return 0


if __name__ == "__main__":
    sys.exit(guarded(main))
