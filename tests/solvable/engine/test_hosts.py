"""Hosts unlike this one. A script answers in the engine's place, as the engine's docs say."""

import json
import os

import pytest

from solvable.engine.client import call
from solvable.engine.container import ContainerSpec, start_container
from solvable.engine.detect import find_engine
from solvable.engine.images import ImageBuilder
from solvable.engine.stand_in import StandIn
from solvable.errors import SilentEngineError
from solvable.support.progress import Progress

ROOTLESS_PODMAN = {
    "version": {"Version": "5.4.2"},
    "host": {
        "cgroupVersion": "v2",
        "cgroupControllers": ["memory", "pids"],
        "security": {"rootless": True},
        "cpus": 4,
        "memTotal": 8 << 30,
    },
}
DOCKER = {"ServerVersion": "29.0.0", "NCPU": 4, "MemTotal": 8 << 30}


@pytest.fixture
def scripted(tmp_path, monkeypatch):
    """Gives the engine, and a function for the commands that it has had."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def install(name, info):
        (tmp_path / name).write_text(
            f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\n'
            f"case $1 in info) echo '{json.dumps(info)}';; image) exit 1;; esac\n"
        )
        (tmp_path / name).chmod(0o755)
        return find_engine(name), (tmp_path / "calls").read_text

    return install


def test_rootless_podman_gets_the_limits_that_hold_and_a_network_that_switches(scripted):
    engine, calls = scripted("podman", ROOTLESS_PODMAN)
    with start_container(engine, ContainerSpec("a", cpus=1, memory_mb=64, network=True, gpus=1)):
        pass
    assert engine.unenforced == ("cpu",)
    assert "--cpus" not in calls()
    assert {"--memory=64m", "--network=podman", "--device=nvidia.com/gpu=0"} <= {*calls().split()}


def test_podman_pulls_by_the_full_name(scripted, tmp_path):
    engine, calls = scripted("podman", ROOTLESS_PODMAN)
    assert ImageBuilder(engine, tmp_path / "log", Progress()).obtain("redis:7") == "redis:7"
    assert "pull -- docker.io/library/redis:7\n" in calls()


def test_docker_without_cgroups_enforces_nothing(scripted):
    engine, _ = scripted("docker", {**DOCKER, "CgroupDriver": "none", "MemoryLimit": True})
    assert engine.unenforced == ("cpu", "memory", "pids")


def test_docker_passes_gpus_through_its_runtime(scripted):
    engine, calls = scripted("docker", {**DOCKER, "Runtimes": {"runc": {}, "nvidia": {}}})
    with start_container(engine, ContainerSpec("a", gpus=2)):
        assert engine.has_gpus
    assert "--gpus=2" in calls()


@pytest.mark.parametrize(
    "complaint",
    [
        "Cannot connect to the Docker daemon at unix:///a.sock. Is the docker daemon running?",
        "failed to connect to the docker API at unix:///a.sock; check if the path is correct",
        "Error: unable to connect to Podman socket",
    ],
)
def test_each_engines_words_for_an_outage_are_known(complaint):
    with pytest.raises(SilentEngineError):
        call(["sh", "-c", 'echo "$0" >&2; exit 1', complaint])


@pytest.mark.parametrize(
    ("base", "stand_in"),
    [
        ("python:3.13-slim-bookworm", StandIn("bookworm", "3.13")),
        ("docker.io/library/python:3.11.9-slim@sha256:0f", StandIn("trixie", "3.11")),
        ("python:3.8-slim", StandIn("bookworm", "3.8")),
        ("debian", StandIn("trixie", None)),
        ("debian:12.5-slim", StandIn("bookworm", None)),
        ("debian:bullseye-20250811-slim", StandIn("bullseye", None)),
        ("python:3.13-alpine", None),
        ("someone/debian:12", None),
        ("ubuntu:24.04", None),
    ],
)
def test_which_images_have_a_stand_in(base, stand_in):
    assert StandIn.of(base) == stand_in
