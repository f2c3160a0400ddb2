"""Fixtures for every suite, on the host and in the lab."""

from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared(repository):
    """Finds a folder of outside data beside the checkout, or skips the test."""

    def find(name):
        folder = repository.parent / "shared" / name
        if not folder.is_dir():
            pytest.skip(f"needs the data in ../shared/{name}")
        return folder

    return find
