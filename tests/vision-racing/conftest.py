import pytest

from racegame.tracks import make_track
from vrverifier.circuits import Circuit


@pytest.fixture(scope="session")
def circuit(tmp_path_factory):
    return Circuit("one", *make_track(tmp_path_factory.mktemp("tracks") / "one", 1))
