"""Rebuilds the compiler from the submitted sources and the image's own build files."""

import os
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

from hxsuites.workspace import PRISTINE
from solvable.kit import ArtifactError, Check, Sandbox, Verifier, measure_slowdown, run_metered

SUBMITTED = Path("/app/haxe")

_BUILD_FILES = ("Makefile", "dune", "dune-project", "dune-workspace.dev", "haxe.opam")
_BUILD_FOLDERS = ("libs", "src-prebuild")
# Dune recompiles what differs from the starter, whose build this is.
_BUILD_CACHE = "_build"


def build(verifier: Verifier) -> tuple[Path | None, list[Check]]:
    """A folder with `haxe` and `std` that the submission can read but not change, if it builds."""
    keeper = Sandbox()
    folder = keeper.make_dir("compiler")
    _take(keeper, "std", (".hx",), folder)
    for path in (PRISTINE / "std").rglob("*"):
        if path.suffix != ".hx" and path.is_file():
            _copy(path, folder / path.relative_to(PRISTINE))
    tree = assemble(verifier.sandbox, keeper)
    hide_secrets()

    slowdown = measure_slowdown().wall
    limit_s = verifier.gates["build-time"].limit * slowdown
    log = verifier.logs_dir / "build.log"
    with tempfile.TemporaryFile() as output:
        usage = run_metered(
            verifier.sandbox,
            [
                "env",
                "DUNE_CACHE=disabled",
                f"DUNE_JOBS={verifier.cpus}",
                "make",
                "-C",
                tree,
                "haxe",
            ],
            cpu_limit_s=limit_s * verifier.cpus,
            wall_limit_s=limit_s,
            stdout=output,
            stderr=output,
        )
        output.seek(max(0, output.seek(0, os.SEEK_END) - 6000))
        log.write_bytes(output.read())
    is_built = usage.status == 0 and _is_plain_file(tree / "haxe")
    checks = [
        Check("build", is_built, detail="" if is_built else log.read_text(errors="replace")),
        verifier.measure("build-time", round(usage.wall_s / slowdown, 1)),
    ]
    if not is_built:
        return None, checks
    shutil.copyfile(tree / "haxe", folder / "haxe")
    (folder / "haxe").chmod(0o755)
    return folder, checks


def hide_secrets() -> None:
    """Closes the unpatched compiler, the suites' expected outputs and the rest of the starter."""
    for folder in (PRISTINE, SUBMITTED.parent):
        folder.chmod(0o700)


def assemble(sandbox: Sandbox, keeper: Sandbox) -> Path:
    """A tree for `sandbox` to build in. `keeper` is a user that runs nothing."""
    tree = sandbox.make_dir("haxe")
    _take(keeper, "src", (".ml", ".mli", ".mly"), tree)
    _take(keeper, "src-json", (".json",), tree)
    for path in [*(PRISTINE / name for name in _BUILD_FILES), *(PRISTINE / "src").rglob("dune")]:
        _copy(path, tree / path.relative_to(PRISTINE))
    folders = [*(PRISTINE / name for name in _BUILD_FOLDERS), SUBMITTED / _BUILD_CACHE]
    subprocess.run(["cp", "-a", *folders, tree], check=True)
    subprocess.run(["chown", "-R", f"--reference={tree}", tree], check=True)
    return tree


def _take(keeper: Sandbox, name: str, suffixes: tuple[str, ...], tree: Path) -> None:
    """Sources alone, so that no build file and no binary comes along."""
    sources = keeper.copy_in(SUBMITTED / name, name)
    for path in sources.rglob("*"):
        if path.suffix in suffixes and path.is_file():
            _copy(path, tree / name / path.relative_to(sources))


def _copy(source: Path, destination: Path) -> None:
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, destination)
    except OSError as error:
        raise ArtifactError(f"{destination.name} is in the way of the build: {error}") from error


def _is_plain_file(path: Path) -> bool:
    return os.path.lexists(path) and stat.S_ISREG(path.lstat().st_mode)
