"""These tests run in the image supercollider-lab."""

import pytest

from sclab.builds import Builds


@pytest.fixture(scope="session")
def task(repository):
    return repository / "solutions/supercollider-resampling"


@pytest.fixture(scope="session")
def builds():
    """Until test_reference.py has built the reference, both of its builds are unpatched."""
    return Builds.prepare()
