"""Compose files with sidecars, on each engine."""

import json
import signal
import subprocess
import sys
import time

import pytest

from solvable.engine.compose import resolve
from solvable.engine.container import ContainerSpec, start_container
from solvable.support.folders import fingerprint

OFFLINE = "\n[environment]\nallow_internet = false\n"
BASE = "python:3.12-slim-bookworm"
REDIS_IMAGE = f"""FROM {BASE}
RUN apt-get update && apt-get install -y --no-install-recommends redis-server"""
REDIS = """
services:
  main:
    depends_on: { cache: { condition: service_healthy } }
    environment: { CACHE: "${CACHE_HOST:-cache}", PRICE: "$$5" }
    volumes: ["./notes:/notes"]
  cache:
    build: ./cache
    container_name: the-cache
    command: sh -c "sleep 2; exec redis-server --protected-mode no"
    ports: ["6379:6379"]
    volumes: ["kept:/data"]
    healthcheck: { test: ["CMD", "redis-cli", "ping"], interval: 1s, retries: 60 }
volumes: { kept: {} }
"""


def redis(host, words):
    return f"exec 3<>/dev/tcp/{host}/6379; printf '{words}\\r\\n' >&3; read -r reply <&3"


def reward_if(condition):
    return f"if {condition}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt"


@pytest.fixture
def task(harbor_task):
    def write(compose, more=None, **files):
        more = {
            "environment/docker-compose.yaml": compose,
            "environment/cache/Dockerfile": REDIS_IMAGE,
            "environment/notes/given": "x",
            **(more or {}),
        }
        return harbor_task(more=more, **files)

    return write


@pytest.fixture
def way_out(each_engine, base_image):
    """A command that reaches a server outside the stack, on the engine's own network."""
    with start_container(each_engine, ContainerSpec(base_image(each_engine), network=True)) as peer:
        peer.start("python", "-m", "http.server")
        address = peer.output("hostname", "-I").split()[0]
        peer.output("bash", "-c", "until : </dev/tcp/localhost/8000; do sleep 0.1; done")
        yield f"timeout 1 bash -c '</dev/tcp/{address}/8000'"


@pytest.fixture
def verify(solvable, each_engine):
    def run(folder):
        done = solvable("verify", folder, "--engine", each_engine.name, "--json", "-")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run


def parts(engine, pid):
    """The containers, networks and volumes that a driver has made."""
    listings = [engine.call(kind, "ls", "--format", "{{.Name}}") for kind in ("network", "volume")]
    names = [*engine.container_names(), *" ".join(listings).split()]
    return [name for name in names if f"-{pid}-" in name]


def test_a_task_with_a_redis_sidecar_passes_offline_and_keeps_its_files(task, verify, way_out):
    folder = task(
        REDIS,
        toml=OFFLINE,
        solve=f"{redis('$CACHE', 'INCRBY n 41')}; echo changed >/notes/given",
        test=f"{redis('the-cache', 'INCR n')}\n"
        + reward_if(f"[[ $reply = :42* && $PRICE = '$5' ]] && ! {way_out}"),
    )
    before = fingerprint(folder)
    result = verify(folder)
    assert result["verdict"] == "pass", result
    assert fingerprint(folder) == before


@pytest.mark.nightly
def test_the_way_out_comes_and_goes_while_sidecars_stay_in_reach(task, verify, way_out):
    folder = task(
        REDIS,
        toml='agent.network_mode = "no-network"',
        solve=f"{way_out} || {{ {redis('cache', 'INCR n')}; }}",
        test=f"{redis('cache', 'INCR n')}\n" + reward_if(f"[[ $reply = :2* ]] && {way_out}"),
    )
    assert verify(folder)["verdict"] == "pass"


@pytest.mark.nightly
def test_a_verifier_apart_gets_what_is_collected_from_a_sidecar(task, verify):
    toml = f"""artifacts = [{{ source = "/data/n", service = "cache" }}]
    verifier.collect = [{{ command = "redis-cli get n >/data/n", service = "cache" }}]
    verifier.environment_mode = "separate"{OFFLINE}"""
    folder = task(
        REDIS,
        {"tests/Dockerfile": f"FROM {BASE}\nCOPY test.sh /tests/"},
        toml=toml,
        solve=redis("cache", "INCRBY n 42"),
        test=reward_if("grep -qx 42 /data/n"),
    )
    assert verify(folder)["verdict"] == "pass"


@pytest.mark.nightly
def test_a_solution_that_stops_a_sidecar_has_failed(task, verify):
    test = f"set -e; {redis('cache', 'PING')}\n{reward_if('false')}"
    result = verify(task(REDIS, toml=OFFLINE, solve=redis("cache", "SHUTDOWN NOSAVE"), test=test))
    assert (result["verdict"], result["attempts"]) == ("fail", 1)
    assert "the service cache has stopped" in result["checks"][0]["detail"]


@pytest.mark.nightly
def test_extra_hosts_are_kept_and_a_service_of_a_profile_does_not_start(task, verify):
    compose = """
    services:
      main: { extra_hosts: ["other:127.0.0.9"] }
      debug: { image: no/such, privileged: true, profiles: [debug] }
    """
    test = reward_if("getent hosts other | grep -q 127.0.0.9")
    assert verify(task(compose, toml=OFFLINE, test=test))["verdict"] == "pass"


def test_compose_gets_no_secret_that_the_task_has_not_named(tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "hidden")
    (tmp_path / "more.env").write_text("MODEL_KEY\n")
    (tmp_path / "task.yaml").write_text("services: {main: {image: any, env_file: more.env}}")
    assert "hidden" not in json.dumps(resolve([tmp_path / "task.yaml"], tmp_path, {}))


@pytest.mark.nightly
def test_jobs_end_first_and_harbors_variables_are_given(task, verify):
    compose = f"""
    services:
      main:
        build: {{ context: "${{CONTEXT_DIR}}", args: {{ WORD: given }} }}
        image: ${{MAIN_IMAGE_NAME}}
        deploy: {{ resources: {{ limits: {{ cpus: "${{CPUS}}", memory: "${{MEMORY}}" }} }} }}
        depends_on: {{ seed: {{ condition: service_completed_successfully }} }}
      seed:
        image: {BASE}
        command: sh -c "sleep 1; echo seeded >/out/word"
        volumes: ["${{HOST_AGENT_LOGS_PATH}}:/out"]
      beside:
        image: {BASE}
        network_mode: service:main
        command: python -m http.server 8000
        healthcheck: {{ test: "bash -c '</dev/tcp/localhost/8000'", interval: 1s, retries: 60 }}
    """
    limit = "cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>&-"
    folder = task(
        compose,
        {"environment/Dockerfile": f"FROM {BASE}\nARG WORD\nRUN echo $WORD >/word"},
        toml=f"{OFFLINE}cpus = 64\nmemory_mb = 128",
        test=reward_if(
            f'[ "$(echo $(cat /word /logs/agent/word; {limit}))" = "given seeded {128 << 20}" ]'
            " && : </dev/tcp/localhost/8000"
        ),
    )
    assert verify(folder)["verdict"] == "pass"


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("service", "complaint"),
    [
        (
            'command: sh -c "echo no config; exit 4", healthcheck: { test: "false" }',
            "the service db exited with 4\nno config",
        ),
        (
            'command: sleep 9d, healthcheck: { test: "false", interval: 1s, retries: 1 }',
            "the service db never passed its health check",
        ),
    ],
)
def test_a_sidecar_that_does_not_come_up_is_an_error_with_its_cause(
    task, verify, service, complaint
):
    result = verify(task(f"services: {{ db: {{ image: '{BASE}', {service} }} }}", toml=OFFLINE))
    assert (result["verdict"], result["reason"][: len(complaint)]) == ("error", complaint)


@pytest.mark.nightly
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_after_a_kill(task, each_engine, tmp_path, stop):
    folder = task(REDIS, toml=OFFLINE, solve="sleep 600")
    argv = [sys.executable, "-m", "solvable", "verify", folder, "--engine", each_engine.name]
    with subprocess.Popen(argv, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as driver:
        assert any(line.startswith("Solving") for line in driver.stderr)
        assert len(parts(each_engine, driver.pid)) == 4
        driver.send_signal(stop)
        driver.communicate()
    deadline = time.monotonic() + 120
    while parts(each_engine, driver.pid) and time.monotonic() < deadline:
        time.sleep(0.5)
    assert parts(each_engine, driver.pid) == []
