"""These tests run in the image rocksdb-lab."""

import pytest

from solvable.kit.upstream import Runner
from wclab.building import TREE, apply_reference, build, drivers_for
from wcverifier.planner import plan
from wcverifier.playing import play


@pytest.fixture(scope="session")
def task(repository):
    return repository / "solutions/rocksdb-wide-columns"


@pytest.fixture(scope="session")
def drivers(tmp_path_factory):
    apply_reference()
    return drivers_for(build(TREE), tmp_path_factory.mktemp("drivers"))


@pytest.fixture(scope="session")
def replay(drivers):
    return lambda history: play(Runner(command_limit_s=60), drivers, plan(history))
