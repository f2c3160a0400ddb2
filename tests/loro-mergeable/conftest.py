"""These tests run in the image loro-lab, whose tree is the unpatched one."""

import pytest

from loroverifier.driver import build_model


@pytest.fixture(scope="session")
def task(repository):
    return repository / "solutions/loro-mergeable"


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return build_model(tmp_path_factory.mktemp("model"))
