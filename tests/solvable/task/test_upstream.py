import hashlib
import io
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from solvable.errors import InvalidTaskError
from solvable.support.folders import fingerprint
from solvable.task import sources
from solvable.task.bundle import assemble
from solvable.task.loading import load_task
from solvable.task.toolchain import load_toolchain

PIN = "f409856e5920c18d0c2fb85276e24ee607d2a09b5e7d5f0a371368903c275da2"
ARCHIVE = "libjsoncpp_1.9.5.orig.tar.gz"


@pytest.fixture
def task(tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "fixtures/upstream", tmp_path / "repo")
    return tmp_path / "repo/solutions/hash-comments"


@pytest.fixture
def kit(tmp_path, monkeypatch):
    """A copy that assembly takes for the kit."""
    monkeypatch.setattr(sources, "KIT", shutil.copytree(sources.KIT, tmp_path / "kit"))
    return sources.KIT


def archive_of(name, content):
    packed, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def test_an_edit_to_the_kit_reaches_no_step_that_runs_anything(task, kit, tmp_path):
    before = assemble(load_task(task), tmp_path / "before")
    for file in kit.rglob("*.py"):
        file.write_text(f"{file.read_text()}# edited\n")
    after = assemble(load_task(task), tmp_path / "after")
    assert fingerprint(before) != fingerprint(after)
    for context in ("environment", "tests"):
        dockerfile = (after / context / "Dockerfile").read_text()
        assert dockerfile == (before / context / "Dockerfile").read_text()
        earlier, _, later = dockerfile.partition("COPY solvable/kit")
        copied = [line.split()[1] for line in earlier.splitlines() if line.startswith("COPY")]
        assert all(source.startswith("toolchains/") for source in copied)
        assert fingerprint(before / context / "toolchains") == fingerprint(
            after / context / "toolchains"
        )
        assert {line for line in later.splitlines() if "RUN" in line} <= {"RUN mkdir -m 700 /tests"}


def test_what_no_verifier_uses_is_not_in_the_fingerprint(task, kit, tmp_path):
    before = assemble(load_task(task), tmp_path / "before")
    (kit / "bench.py").write_text("# edited\n")
    with (task / "task.toml").open("a") as file:
        file.write("[metadata.solvable.development]\ncold_minutes = 1\n")
    assert fingerprint(assemble(load_task(task), tmp_path / "after")) == fingerprint(before)


@pytest.mark.parametrize("folder", ["source", "../../toolchains/ninja/source"])
def test_a_supplied_archive_is_checked_carried_once_and_unpacked(task, edit, tmp_path, folder):
    content = archive_of("release-1/src/a.c", b"mine")
    (task / folder).mkdir(parents=True)
    (task / folder / ARCHIVE).write_bytes(content)
    with pytest.raises(InvalidTaskError, match=rf"{ARCHIVE}: has the SHA-256"):
        load_task(task)
    digest = hashlib.sha256(content).hexdigest()
    edit(task / "task.toml", PIN, digest)
    context = assemble(load_task(task), tmp_path / "bundle") / "environment"
    [carried] = context.rglob(ARCHIVE)
    fetch = ["sh", carried.parent.with_name("fetch.sh"), "debian", "libjsoncpp", "1.9.5", ARCHIVE]
    subprocess.run([*fetch, digest, tmp_path / "tree"], check=True)
    assert (tmp_path / "tree/src/a.c").read_text() == "mine"
    refused = subprocess.run([*fetch, PIN, tmp_path / "other"], capture_output=True, text=True)
    assert (refused.returncode, (tmp_path / "other").exists()) == (1, False)
    assert "has another checksum" in refused.stderr


def test_an_image_on_top_of_the_tasks_shares_its_steps_with_the_tree(task, edit):
    root = task.parent.parent
    (root / "images/lab").mkdir()
    (root / "images/lab/Dockerfile").write_text(
        "ARG BASE=localhost/solvable/ninja\nFROM ${BASE}\nRUN x"
    )
    own = load_toolchain(root, "ninja", load_task(task)).steps
    assert load_toolchain(root, "lab", load_task(task)).steps == f"{own}RUN x\n"
    assert load_toolchain(root, "lab").upstream is None
    with (root / "images/ninja/Dockerfile").open("a") as file:
        file.write("# UPSTREAM hash-comments\n")
    assert load_toolchain(root, "lab").steps == f"{own}RUN x\n"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (', "/app/jsoncpp/include"]', "]", "artifacts: must be the folders of"),
        ("build-time = {", "compile-time = {", "needs build-time"),
        ('build_folders = ["build"]', 'build_folders = ["src"]', "overlaps"),
        (PIN, "f409", "must be 64 hex digits"),
        ('registry = "debian"', 'registry = "npm"', "'debian', 'pypi' or 'cargo'"),
        ('include = ["*.h"]', 'include = ["json/*.h"]', "must match a file's name"),
        ('folder = "test/data"', 'folder = "."', "would test the pristine copy"),
        ("tests = 56", "test = 56", "did you mean tests?"),
        ("target = 1,", "target = 0.5,", "target 0.5 must not be under limit 0.95"),
    ],
)
def test_a_wrong_declaration_names_its_key_and_the_fix(task, edit, old, new, complaint):
    edit(task / "task.toml", old, new)
    with pytest.raises(InvalidTaskError) as refusal:
        load_task(task)
    assert complaint in str(refusal.value)


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("registry", "package", "version", "file", "sha256", "member"),
    [
        (
            "pypi",
            "six",
            "1.16.0",
            "six-1.16.0.tar.gz",
            "1e61c37477a1626458e36f7b1d82aa5c9b094fa4802892072e49de9c60c4c926",
            "six.py",
        ),
        (
            "cargo",
            "itoa",
            "1.0.11",
            "itoa-1.0.11.crate",
            "49f1f14873335454500d59611f1cf4a4b0f786f9ac11f4312a78e4cf2566695b",
            "src/lib.rs",
        ),
    ],
)
def test_each_registry_gives_its_pinned_source(
    repository, tmp_path, registry, package, version, file, sha256, member
):
    if registry == "cargo" and not shutil.which("cargo"):
        pytest.skip("needs cargo")
    script = repository / "toolchains/upstream/fetch.sh"
    subprocess.run(["sh", script, registry, package, version, file, sha256, tmp_path], check=True)
    assert (tmp_path / member).is_file()
