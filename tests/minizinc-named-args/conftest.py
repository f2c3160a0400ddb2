"""These tests run in the image minizinc-lab."""

import pytest

from mzverifier.compiler import UNPATCHED, Compiler
from solvable.kit.upstream import Runner


@pytest.fixture(scope="session")
def task(repository):
    return repository / "solutions/minizinc-named-args"


@pytest.fixture
def unpatched():
    return Compiler(Runner(), UNPATCHED)
