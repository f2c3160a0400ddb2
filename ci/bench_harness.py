"""Benchmarks of the harness. The model is a script on loopback, which answers at once."""

import asyncio
import itertools
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import SOLVABLE, Measured, base_image, measure, tenth, trivial_task
from model_server import ModelServer, bash, following
from repository import ROOT
from run_harbor import run
from solvable.engine.container import ContainerSpec, start_container
from solvable.engine.detect import find_engine
from solvable.errors import InfrastructureError
from solvable.harness.channel import Channel
from solvable.harness.tools import Bash, Tools
from solvable.kit.bench import Figure

_Step = dict[str, Any]
COMMAND, SHORT_RUN_STEPS = "echo step", 200
LONG_RUN_STEPS, RUNS_AT_ONCE, CONTEXT_TOKENS = 5000, 16, 8000
PEER = ROOT / "build/mini-swe-agent"
# Its Docker environment needs none of its model libraries.
PEER_PACKAGES = ("mini-swe-agent==2.4.6", "python-dotenv", "platformdirs")
_TIME_PEER = """
import json, sys, time
from minisweagent.environments.docker import DockerEnvironment

image, command, steps, out = sys.argv[1:]
environment, times_s = DockerEnvironment(image=image), []
try:
    for _ in range(int(steps)):
        started = time.perf_counter()
        assert environment.execute({"command": command})["output"] == "step\\n"
        times_s.append(time.perf_counter() - started)
finally:
    environment.cleanup()
open(out, "w").write(json.dumps(times_s))
"""


def _peer_times_s(folder: Path, container_image: str) -> list[float]:
    if not PEER.is_dir():
        run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", PEER, *PEER_PACKAGES)
    env = {**os.environ, "PYTHONPATH": str(PEER), "MSWEA_GLOBAL_CONFIG_DIR": str(folder)}
    out = folder / "peer.json"
    arguments = (container_image, COMMAND, SHORT_RUN_STEPS, out)
    measure(folder, sys.executable, "-c", _TIME_PEER, *arguments, env=env)
    return list(json.loads(out.read_text()))


async def _tool_times_s(image: str) -> list[float]:
    times_s = []
    with start_container(find_engine("docker"), ContainerSpec(image)) as container:
        channel = Channel(container, None, "/")
        tools = Tools(channel, shown_bytes=30_000, image_side_px=1)
        for _ in range(SHORT_RUN_STEPS):
            started = time.perf_counter()
            output = await tools.run(Bash(command=COMMAND), left_s=60)
            times_s.append(time.perf_counter() - started)
            if not output.text.startswith("step\n"):
                raise InfrastructureError(f"the command printed {output.text!r}")
        await channel.close()
    return times_s


def _attempt(folder: Path, steps: int, *options: object) -> tuple[Measured, list[list[_Step]]]:
    """Also returns the model's steps in each run's trajectory."""
    calls = [*[bash(COMMAND)] * steps, bash("touch /done")]
    with ModelServer(following(calls, counts_tokens=True), keeps_requests=False) as server:
        model = ("--model", "script", "--base-url", f"{server.url}/v1")
        measured = measure(folder, SOLVABLE, "attempt", trivial_task(folder), *model, *options)
    runs = [
        [each for each in json.loads(file.read_text())["steps"] if each["source"] == "agent"]
        for file in folder.glob("runs/*/*/*/agent/trajectory.json")
    ]
    return measured, runs


def step(folder: Path) -> Iterator[Figure]:
    image = base_image(folder)
    tool_ms = 1000 * statistics.median(asyncio.run(_tool_times_s(image)))
    _, [steps] = _attempt(folder, SHORT_RUN_STEPS)
    ends_s = [each["extra"]["time_used_s"] for each in steps]
    step_ms = 1000 * statistics.median(b - a for a, b in itertools.pairwise(ends_s))
    peer_ms = 1000 * statistics.median(_peer_times_s(folder, image))
    note = "beside mini-swe-agent's Docker environment"
    yield Figure("a trivial command", tool_ms, "ms", peer_ms, peer_ms / 5, note=note)
    note = "beside the same, which asks no model"
    yield Figure("with its request and log", step_ms, "ms", peer_ms, peer_ms / 5, note=note)


def endurance(folder: Path) -> Iterator[Figure]:
    """The first and the last tenth are left out: there, some runs have not begun or are over."""
    crowd = ("-k", RUNS_AT_ONCE, "--overcommit", RUNS_AT_ONCE, "--context-tokens", CONTEXT_TOKENS)
    measured, runs = _attempt(folder, LONG_RUN_STEPS, *crowd)
    last_start = max(steps[0]["timestamp"] for steps in runs)
    at_once = sum(steps[-1]["timestamp"] > last_start for steps in runs)
    yield Figure("runs at once", at_once, target=RUNS_AT_ONCE, bound="lower")
    early_ms, late_ms = (statistics.mean(_step_ms(steps, n) for steps in runs) for n in (1, 8))
    name, note = f"time of a step near {LONG_RUN_STEPS:,}", "beside the second tenth of the run"
    yield Figure(name, late_ms, "ms", early_ms, 1.1 * early_ms, note=note)
    early_mb, late_mb = tenth(measured.resident_mb, 1), tenth(measured.resident_mb, 8)
    yield Figure("memory of them all", late_mb, "MB", early_mb, 1.1 * early_mb, note=note)


def _step_ms(steps: list[_Step], tenth_index: int) -> float:
    """The mean, so that compactions count."""
    count = len(steps) // 10
    first, last = (steps[n * count]["extra"]["time_used_s"] for n in (tenth_index, tenth_index + 1))
    return float(1000 * (last - first) / count)
