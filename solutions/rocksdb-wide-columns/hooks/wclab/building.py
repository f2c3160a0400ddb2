"""Builds the reference in this container, and links programs against it and its rivals."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from wcverifier.playing import DRIVER_SOURCE, Drivers

TASK = Path(__file__).parents[2]
TREE, PRISTINE = Path("/app/rocksdb"), Path("/opt/rocksdb")
UNPATCHED, PEER = Path("/opt/unpatched"), Path("/opt/peer")
RELEASE = ("-O2", "-DNDEBUG")
SANITIZED = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-DROCKSDB_UBSAN_RUN")
_PROJECT = "/opt/toolchains/rocksdb/project"


def run(*argv: str | Path, library: Path = TREE) -> str:
    env = {**os.environ, "ROCKSDB": str(library)}
    done = subprocess.run(argv, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{argv[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def apply_reference() -> None:
    if not (TREE / "db/wide/stored_entity.h").exists():
        run("sh", TASK / "solution/solve.sh")


def build(tree: Path, folder: Path = TREE, flags: Sequence[str] = ()) -> Path:
    """The library of `tree`, laid out in `folder` as rocksdb-link takes it."""
    print(f"Building {tree} {' '.join(flags)}", file=sys.stderr, flush=True)
    if folder != tree:
        folder.mkdir()
        (folder / "include").symlink_to(tree / "include")
        settings = {"TREE": tree, "CMAKE_CXX_COMPILER": "clang++-19"}
        settings["CMAKE_CXX_FLAGS"] = " ".join(flags)
        defined = (f"-D{name}={value}" for name, value in settings.items())
        run("cmake", "-S", _PROJECT, "-B", folder / "build", "-G", "Ninja", *defined)
    run("ninja", "-C", folder / "build", "-j", str(len(os.sched_getaffinity(0))), "rocksdb")
    return folder


def link(source: Path, library: Path, program: Path, flags: Sequence[str] = ()) -> Path:
    standard = "-std=c++20" if library == PEER else "-std=c++17"
    options = (standard, "-Wall", "-Wextra", "-Werror", *flags)
    run("rocksdb-link", *options, source, "-lz", "-o", program, library=library)
    return program


def drivers_for(library: Path, folder: Path, flags: Sequence[str] = ()) -> Drivers:
    """`library` is the patched one, and `flags` are those that it was built with."""
    links = {
        "patched": (library, ("-DWITH_V4", *flags)),
        "unpatched": (UNPATCHED, ()),
        "peer": (PEER, ()),
    }
    programs = {
        name: link(DRIVER_SOURCE, tree, folder / f"{name}-driver", options)
        for name, (tree, options) in links.items()
    }
    return Drivers.in_folder(folder, programs)
