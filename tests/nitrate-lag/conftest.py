import shutil
from pathlib import Path

import pytest

PRACTICE = Path(__file__).parents[2] / "solutions/nitrate-lag/starter/practice"


@pytest.fixture(scope="session")
def practice():
    return PRACTICE


@pytest.fixture
def folder(tmp_path):
    """A copy of a practice site."""
    return Path(shutil.copytree(PRACTICE / "site-1", tmp_path / "site"))
