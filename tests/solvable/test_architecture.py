import ast
import subprocess
import sys

import pytest


def imports_of(folder):
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_kit_imports_only_the_standard_library(repository):
    names = {name.split(".")[0] for name in imports_of(repository / "src/solvable/kit")}
    assert names <= sys.stdlib_module_names


@pytest.mark.parametrize(
    ("package", "out_of_reach"),
    [
        ("task", "engine trial pool calibrate audit score report cli"),
        ("engine", "task trial pool calibrate audit score report cli"),
        ("trial", "pool calibrate audit score report cli"),
        ("pool", "calibrate audit score report cli"),
        *((package, "report cli") for package in ("calibrate", "audit", "score")),
        ("report", "cli"),
    ],
)
def test_imports_point_one_way(repository, package, out_of_reach):
    prefixes = tuple(f"solvable.{name}" for name in out_of_reach.split())
    names = imports_of(repository / "src/solvable" / package)
    assert [name for name in names if name.startswith(prefixes)] == []


def test_help_loads_none_of_the_commands():
    argv = [sys.executable, "-X", "importtime", "-m", "solvable", "--help"]
    run = subprocess.run(argv, capture_output=True, text=True, check=True)
    assert "verify" in run.stdout
    assert "pydantic" not in run.stderr
    assert "solvable.engine" not in run.stderr
