"""These tests run in the image ocaml-lab, whose tree is the unpatched one."""

import pytest

from mlverifier.compiler import UNPATCHED, Compiler
from solvable.kit.upstream import Runner


@pytest.fixture(scope="session")
def unpatched():
    return Compiler(Runner(command_limit_s=5), UNPATCHED)
