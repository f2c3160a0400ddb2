"""These tests run in the image haxe-lab."""

import shutil
import tempfile
from pathlib import Path

import pytest

from hxsuites.compiler import PRISTINE, with_compiler


@pytest.fixture(scope="session")
def task(repository):
    return repository / "solutions/haxe-coroutines"


@pytest.fixture
def unpatched():
    return with_compiler(PRISTINE)


@pytest.fixture
def open_folder():
    """Unlike tmp_path, one that other users can enter."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def fake_compiler(open_folder):
    """Makes a runner whose `haxe` is a shell script."""

    def make(script):
        (open_folder / "haxe").write_text(f"#!/bin/sh\n{script}\n")
        (open_folder / "haxe").chmod(0o755)
        return with_compiler(open_folder)

    return make
