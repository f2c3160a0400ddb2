"""The engine's other builds: under the sanitisers, and for the chip."""

import graphlib
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def sanitised(meson_build):
    checks = "-O0 -g1 -fsanitize=float-cast-overflow -fno-sanitize-recover=all"
    return meson_build("-Db_sanitize=address,undefined", "-Db_lundef=false", f"-Dc_args={checks}")


def test_native_tests_pass_under_the_sanitisers(sanitised):
    # The leak checker needs ptrace, which containers may deny. The engine allocates nothing.
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    command = ["meson", "test", "-C", sanitised, "--print-errorlogs"]
    assert subprocess.run(command, env=environment).returncode == 0


def test_behaviour_tests_pass_under_the_sanitisers(sanitised):
    runtimes = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    environment = os.environ | {
        "LD_PRELOAD": " ".join(runtimes),
        "ASAN_OPTIONS": "detect_leaks=0",
        "NAV_BUILD": str(sanitised),
    }
    tests = [Path(__file__).with_name(name) for name in ("test_engine.py", "test_streets.py")]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    assert subprocess.run(command, env=environment).returncode == 0


def test_meson_cross_builds_the_engine_and_the_harness(meson_build, repository):
    folder = meson_build("--cross-file", repository / "firmware/harness/cortex-m4.ini")
    for product in ("nav/libnav.a", "harness/harness.elf"):
        attributes = subprocess.check_output(["arm-none-eabi-readelf", "-A", folder / product])
        assert b"v7E-M" in attributes


def test_no_files_of_the_engine_call_each_other_in_a_circle(sanitised):
    def symbols(path, kind):
        listed = subprocess.check_output(["nm", "--extern-only", kind, "-j", path], text=True)
        return set(listed.split())

    objects = {path.name: path for path in sanitised.glob("nav/libnav.a.p/*.o")}
    defined = {name: symbols(path, "--defined-only") for name, path in objects.items()}
    used = {name: symbols(path, "--undefined-only") for name, path in objects.items()}
    calls = {name: {other for other in objects if used[name] & defined[other]} for name in objects}
    graphlib.TopologicalSorter(calls).prepare()  # Raises CycleError, and names the files.
    fusing = {name for name in objects if name.startswith("src_fuse_")}
    assert len(fusing) >= 4
    assert {name for name in objects if calls[name] & fusing} <= {"src_engine.c.o", "src_trust.c.o"}
