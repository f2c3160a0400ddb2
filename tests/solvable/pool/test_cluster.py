"""A real Ray cluster of two nodes on this machine, beside a head that runs no trial."""

import json
import subprocess
import sys
import time

import pytest

from model_server import ModelServer, bash, following

pytestmark = pytest.mark.nightly
SMALL = "[environment]\nallow_internet = false\ncpus = 1\nmemory_mb = 64"


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    from ray.cluster_utils import Cluster

    # Ray takes 127.0.0.1 to mean the machine's outward address.
    small = {"object_store_memory": 100 << 20, "node_ip_address": "127.0.0.2"}
    head = {"num_cpus": 0, "include_dashboard": False, **small}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    try:
        nodes = [cluster.add_node(num_cpus=1, **small) for _ in range(2)]
        yield cluster, nodes
    finally:
        cluster.shutdown()


def verdicts(document):
    return sorted((task["task"], task["verdict"]) for task in document["tasks"])


def test_losing_a_node_in_mid_run_changes_no_verdict(cluster, solvable, harbor_task, add, tmp_path):
    for index in range(6):
        test = f"echo {index % 2} >/logs/verifier/reward.txt"
        harbor_task(name=f"suite/t{index}", solve="sleep 4", test=test, toml=SMALL)
    tasks = [tmp_path / "suite", add]
    local = json.loads(solvable("verify", *tasks, "--json", "-").stdout)

    ray_cluster, nodes = cluster
    work = tmp_path / "driver"
    work.mkdir()
    argv = [sys.executable, "-m", "solvable", "verify", *tasks, "--ray", ray_cluster.address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*argv, "--json", "-"], cwd=work, **pipes) as driver:
        while len(list(work.glob("runs/*/*/trials/*/result.json"))) < 2 and driver.poll() is None:
            time.sleep(0.1)
        time.sleep(2)
        ray_cluster.remove_node(nodes[1], allow_graceful=False)
        output, progress = driver.communicate(timeout=600)
    assert "its worker was lost" in progress
    remote = json.loads(output)
    assert verdicts(remote) == verdicts(local)
    assert len(list(work.glob("runs/*/*/trials/*/result.json"))) == 7
    assert all((work / task["folder"] / "verify.log").is_file() for task in remote["tasks"])


def test_patches_shortcuts_and_timed_trials_travel(cluster, solvable, add):
    address = cluster[0].address
    audit = solvable("audit", add, "--ray", address, "--mutants", 2, "--repeats", 1, "--json", "-")
    statuses = {item["name"]: item["status"] for item in json.loads(audit.stdout)["items"]}
    assert (statuses["wrong/subtracts"], statuses["reward-from-code"]) == ("ok", "resisted")
    runs = ("--idle", 1, "--contended", 1)
    calibration = json.loads(
        solvable("calibrate", add, "--ray", address, *runs, "--json", "-").stdout
    )
    assert [sample["verdict"] for sample in calibration["samples"]] == ["pass"] * 4
    assert all(sample["slowdown"] > 0 for sample in calibration["samples"])


def test_an_attempt_on_a_node_is_shown_and_goes_on_from_its_checkpoint(
    cluster, solvable, add, monkeypatch, tmp_path
):
    model = following([bash("echo 'echo $(($1 + $2))' >src/add.sh"), bash("true")])
    monkeypatch.setenv("SOLVABLE_OUTAGE_PATIENCE_S", "2")
    with ModelServer(lambda request: "overload" if request.last_mark else model(request)) as server:
        for name, value in server.variables.items():  # The nodes started without them.
            monkeypatch.setenv(name, value)
        options = ("attempt", add, "--model", "openai:gpt-5.2", "--ray", cluster[0].address)
        lost = solvable(*options)
        assert lost.returncode == 3 and "add run 1  step" in lost.stderr, lost.stderr
        server.script = model
        resumed = solvable(*options, "--resume")
    assert resumed.returncode == 0, resumed.stdout + resumed.stderr
    assert [request.last_mark for request in server.requests].count(0) == 1
    [trajectory] = tmp_path.glob("runs/add/*/add__1/agent/trajectory.json")
    assert json.loads(trajectory.read_text())["final_metrics"]["extra"]["agent_steps"] == 4
