import contextlib
import json
import os
import subprocess
import sys

import pytest

from model_server import ModelServer


@pytest.fixture
def serve(monkeypatch):
    """Starts a scripted model, and turns every provider's client to it."""
    with contextlib.ExitStack() as servers:

        def start(script):
            server = servers.enter_context(ModelServer(script))
            monkeypatch.delenv("SOLVABLE_API_KEY", raising=False)
            for name, value in server.variables.items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def start_attempt(tmp_path):
    """Starts `solvable attempt` in the scratch folder, for a test that will kill it."""
    drivers = []

    def start(*arguments):
        argv = [sys.executable, "-m", "solvable", "attempt", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        drivers.append(subprocess.Popen(argv, cwd=tmp_path, text=True, env=os.environ, **pipes))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.kill()
        driver.wait()
        driver.stdout.close()


@pytest.fixture
def trajectory():
    def read(trial):
        return json.loads((trial / "agent/trajectory.json").read_text())

    return read
