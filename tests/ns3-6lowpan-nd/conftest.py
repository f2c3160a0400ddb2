"""These tests run in the image ns3-lab."""

import pytest


@pytest.fixture(scope="session")
def task(repository):
    return repository / "solutions/ns3-6lowpan-nd"
