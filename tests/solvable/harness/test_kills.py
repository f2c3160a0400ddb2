"""A long run on a real task, killed again and again."""

import os
import random
import secrets
import signal
import time
from pathlib import Path

import pytest
from PIL import Image

from model_server import bash, following

pytestmark = pytest.mark.nightly
KILLS = 10
PLOT = """python - <<'EOF'
import numpy as np
track = np.loadtxt("drives/hills-01/truth.csv.gz", delimiter=",", skiprows=1, usecols=(1, 2))
pixels = ((track - track.min(0)) / np.ptp(track, axis=0) * 299).astype(int)
picture = np.full((300, 300), 255, np.uint8)
picture[299 - pixels[:, 0], pixels[:, 1]] = 0
open("/tmp/track.pgm", "wb").write(b"P5 300 300 255\\n" + picture.tobytes())
EOF"""


def appending(sources):
    """A call that is lost, or run twice, leaves a file that differs from its source."""
    for source in sources:
        lines = source.read_text().splitlines(keepends=True)
        for first in range(0, len(lines), 15):
            piece = "".join(lines[first : first + 15])
            yield bash(f"cat >>engine/{source.name} <<'END OF PIECE'\n{piece}END OF PIECE")


def kill(driver, *, with_workers):
    workers = Path(f"/proc/{driver.pid}/task/{driver.pid}/children").read_text().split()
    for pid in (driver.pid, *(workers if with_workers else ())):
        os.kill(int(pid), signal.SIGKILL)
    driver.communicate()


def test_the_reference_is_written_through_ten_kills_and_passes(
    repository, serve, solvable, start_attempt, trajectory, tmp_path
):
    seed = int(os.environ.get("SOLVABLE_SEED") or secrets.randbits(30))
    print(f"SOLVABLE_SEED={seed}")
    draw, sources = random.Random(seed), sorted((repository / "firmware/nav/src").iterdir())
    calls = [bash("rm engine/*"), bash(PLOT), ("read", {"path": "/tmp/track.pgm"})]
    calls += appending(sources)
    server = serve(following(calls, counts_tokens=True))
    options = ("gnss-nav", "--model", "anthropic:claude-opus-4-6", "--context-tokens", 20_000)

    for number, step in enumerate(sorted(draw.sample(range(len(calls) - 20), KILLS))):
        interval = ("--checkpoint-minutes", draw.choice([0, 0.01]))
        driver = start_attempt(*options, *interval, *["--resume"] * (number > 0))
        seen = len(server.requests)
        while len(server.requests) == seen or server.requests[-1].last_mark < step:
            assert driver.poll() is None, driver.stdout.read()
            time.sleep(0.002)
        time.sleep(draw.uniform(0, 0.1 if interval[1] else 1))  # Into a tool or a checkpoint.
        kill(driver, with_workers=draw.random() < 0.5)
    done = solvable("attempt", *options, "--resume")

    assert done.returncode == 0 and "PASS gnss-nav" in done.stdout, done.stdout + done.stderr
    [trial] = tmp_path.glob("runs/gnss-nav/*/gnss-nav__1")
    written = {file.name: file.read_text() for file in trial.glob("artifacts/**/engine/*")}
    assert written == {source.name: source.read_text() for source in sources}
    document = trajectory(trial)
    steps = [step for step in document["steps"] if step["source"] == "agent"]
    assert [step["message"] for step in steps] == [f"Step {n + 1}." for n in range(len(calls) + 2)]
    totals = document["final_metrics"]
    compactions = totals["extra"]["compactions"]
    assert compactions and totals["total_completion_tokens"] == 50 * (len(steps) + compactions)
    assert any(step.get("extra", {}).get("resumed") for step in document["steps"])
    plot = steps[2]["observation"]["results"][0]["content"][1]["source"]["path"]
    assert Image.open(trial / "agent" / plot).convert("L").getextrema() == (0, 255)
