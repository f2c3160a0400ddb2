import ast
import subprocess
import sys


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


def test_help_loads_none_of_the_commands():
    argv = [sys.executable, "-X", "importtime", "-m", "solvable", "--help"]
    run = subprocess.run(argv, capture_output=True, text=True, check=True)
    assert "verify" in run.stdout
    for slow in ("pydantic", "rich", "jinja2", "scipy", "tomlkit", "solvable.engine"):
        assert slow not in run.stderr
