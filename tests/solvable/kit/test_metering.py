"""The meter reads a container's counter, so it is tested in one."""

import json
import time

import pytest

from solvable.engine.container import Command, ContainerSpec, start_container
from solvable.engine.upload import Upload
from solvable.kit import measure_slowdown
from solvable.kit.metered import container_cpu_s

PREAMBLE = """
import os, signal, time
def burn(seconds):
    while time.process_time() < seconds: pass
"""
PROGRAM = """
import dataclasses, json, subprocess, sys
from solvable.kit import Sandbox, run_metered
helper = subprocess.Popen(Sandbox().command(["python3", "-c", sys.argv[2]]))
usage = run_metered(
    Sandbox(), ["python3", "-c", sys.argv[1]], helper_pids=[helper.pid], **json.loads(sys.argv[3])
)
print(json.dumps({**dataclasses.asdict(usage), "helper": helper.wait()}))
"""


@pytest.fixture
def metered(engine, base_image, repository, tmp_path):
    def run(script, helper="", cpu_limit_s=20, wall_limit_s=30):
        limits = json.dumps({"cpu_limit_s": cpu_limit_s, "wall_limit_s": wall_limit_s})
        argv = ["python", "-c", PROGRAM, PREAMBLE + script, PREAMBLE + helper, limits]
        with start_container(engine, ContainerSpec(base_image(engine))) as container:
            container.upload(Upload(repository / "src/solvable/kit", "/tests/solvable/kit"))
            ended = container.run(Command(argv, {"PYTHONPATH": "/tests"}), tmp_path / "log", 60)
        return json.loads(ended.last_lines(1))

    return run


def test_a_daemon_that_nobody_waits_for_is_charged(metered):
    usage = metered("""
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
done, working = os.pipe()
if not os.fork():
    os.setsid()
    os.fork() or burn(0.5)
    os._exit(0)
os.close(working)
os.read(done, 1)
""")
    assert usage["status"] == 0
    assert 0.5 <= usage["cpu_s"] < 0.9


def test_a_helper_of_another_user_is_neither_charged_nor_ended(metered):
    usage = metered("time.sleep(0.7); exit(4)", helper="burn(1)")
    assert (usage["status"], usage["helper"]) == (4, 0)
    assert usage["cpu_s"] < 0.25


def test_a_childs_work_counts_towards_the_cpu_limit(metered):
    usage = metered("time.sleep(99) if os.fork() else burn(99)", cpu_limit_s=0.3)
    assert usage["status"] is None
    assert 0.3 <= usage["cpu_s"] < 2


def test_a_sleeper_is_ended_at_the_wall_limit(metered):
    usage = metered("time.sleep(99)", wall_limit_s=0.3)
    assert usage["status"] is None
    assert 0.3 <= usage["wall_s"] < 5


def test_cgroup_v2_is_read_and_a_missing_counter_is_named(tmp_path):
    with pytest.raises(RuntimeError, match="no CPU counter"):
        container_cpu_s(tmp_path)
    (tmp_path / "cpu.stat").write_text("usage_usec 2500000\nuser_usec 7\n")
    assert container_cpu_s(tmp_path) == 2.5


def test_a_machine_whose_seconds_count_tenfold_is_ten_times_slower(monkeypatch):
    usual, clock = measure_slowdown(), time.thread_time
    monkeypatch.setattr(time, "thread_time", lambda: 10 * clock())
    assert 4 < measure_slowdown().cpu / usual.cpu < 25
