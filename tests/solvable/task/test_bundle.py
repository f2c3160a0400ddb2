import codecs
import json
import os
from pathlib import Path

import pytest

from solvable.errors import UsageError
from solvable.support.folders import fingerprint
from solvable.task.bundle import assemble, export
from solvable.task.loading import load_task


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_the_solve_context_holds_only_starter_gates_and_toolchain(add, tmp_path):
    for junk in ("__pycache__/a.pyc", ".git/HEAD"):
        (add / "starter" / junk).parent.mkdir()
        (add / "starter" / junk).write_text("junk")
    bundle = assemble(load_task(add), tmp_path / "bundle")
    assert files_in(bundle / "environment") == [
        "Dockerfile",
        "starter/gates.json",
        "starter/public/notes.txt",
        "starter/src/add.sh",
        "toolchains/tiny/apt.txt",
    ]


def test_only_the_verifier_gets_the_verifiers_image(add, tmp_path):
    image = add.parents[1] / "images/oracle"
    image.mkdir()
    (image / "Dockerfile").write_text(
        "ARG BASE=localhost/solvable/tiny\nFROM ${BASE}\nRUN touch /oracle\n"
    )
    config = add / "task.toml"
    named = 'image = "tiny"\nverifier_image = "oracle"\n'
    config.write_text(config.read_text().replace('image = "tiny"\n', named, 1))
    bundle = assemble(load_task(add), tmp_path / "bundle")
    assert "/oracle" in (bundle / "tests/Dockerfile").read_text()
    assert "/oracle" not in (bundle / "environment/Dockerfile").read_text()
    assert "verifier_image" not in (bundle / "task.toml").read_text()


def test_limits_reach_instruction_starter_and_verifier(add, tmp_path):
    bundle = assemble(load_task(add), tmp_path / "bundle")
    instruction = (bundle / "instruction.md").read_text()
    for phrase in ("900 B (aim for 9)", "on 3 pairs, with 0 mistakes", "0.5 hours"):
        assert phrase in instruction
    for name in ("tests/gates.json", "environment/starter/gates.json"):
        assert json.loads((bundle / name).read_text()) == {
            "schema": 1,
            "gates": {
                "mistakes": {"limit": 0, "unit": "pairs", "target": None},
                "size": {"limit": 900, "unit": "B", "target": 9},
            },
            "parameters": {"pairs": 3},
            "score": {"check": "size"},
        }


def test_windows_line_ends_lost_run_bits_and_umask_give_the_same_bundle(add, tmp_path):
    clean = fingerprint(assemble(load_task(add), tmp_path / "clean"))
    for name in ("task.toml", "instruction.md", "solution/solve.sh", "tests/test.sh"):
        content = (add / name).read_bytes()
        (add / name).write_bytes(codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n"))
        (add / name).chmod(0o600)
    umask = os.umask(0o077)
    try:
        saved = assemble(load_task(add), tmp_path / "saved")
    finally:
        os.umask(umask)
    assert fingerprint(saved) == clean
    for name in ("solution/solve.sh", "environment/starter/src"):
        assert (saved / name).stat().st_mode & 0o777 == 0o755


def test_an_export_is_a_valid_task_with_the_chosen_base_and_no_seed(add, tmp_path):
    export(load_task(add), tmp_path / "out", base="mirror/python:3.12")
    assert load_task(tmp_path / "out").config.settings.seed is None
    for name in ("environment", "tests"):
        dockerfile = (tmp_path / "out" / name / "Dockerfile").read_text()
        assert dockerfile.startswith("ARG BASE=mirror/python:3.12\n")


def test_exporting_someone_elses_task_rewrites_its_base(harbor_task, tmp_path):
    export(load_task(harbor_task()), tmp_path / "out", base="mine")
    assert (tmp_path / "out/environment/Dockerfile").read_text() == "FROM mine\n"


def test_an_export_overwrites_nothing(add, tmp_path):
    with pytest.raises(UsageError, match="exists already"):
        export(load_task(add), tmp_path)


def test_an_export_fills_the_current_folder_instead_of_replacing_it(add, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    export(load_task(add), Path())
    assert sorted(os.listdir()) == [
        "environment",
        "instruction.md",
        "solution",
        "task.toml",
        "tests",
    ]


@pytest.mark.parametrize("destination", ["file/out", "file/deeper/out", "loop", "loop/out"])
def test_an_export_to_an_impossible_place_is_wrong_usage(add, tmp_path, destination):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(UsageError, match=destination):
        export(load_task(add), tmp_path / destination)
