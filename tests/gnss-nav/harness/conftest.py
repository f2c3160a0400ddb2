import subprocess
from pathlib import Path

import numpy as np
import pytest

from navharness.build import build_firmware
from navharness.records import GNSS, IMU, WHEEL, Kind, Stream

HERE = Path(__file__).parent
ENTRY_POINTS = {
    "nav_init": "void nav_init(const nav_config_t *c) { (void)c; }",
    "nav_imu": "void nav_imu(const nav_imu_t *s, nav_solution_t *o) { (void)s, (void)o; }",
    "nav_wheel": "void nav_wheel(const nav_wheel_t *s) { (void)s; }",
    "nav_gnss": "void nav_gnss(const nav_gnss_t *s) { (void)s; }",
}


@pytest.fixture(scope="session")
def write_engine(tmp_path_factory):
    """Writes an engine's folder; the entry points that `source` lacks do nothing."""

    def write(source, files=None):
        folder = tmp_path_factory.mktemp("engine")
        rest = [code for name, code in ENTRY_POINTS.items() if name not in source]
        main = "\n".join(['#include "nav.h"', source, *rest, ""])
        for name, text in {"engine.c": main, **(files or {})}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return write


@pytest.fixture(scope="session")
def build(write_engine, tmp_path_factory):
    def build(source, files=None, **options):
        engine, work = write_engine(source, files), tmp_path_factory.mktemp("work")
        return build_firmware(engine, work, stack_limit_bytes=4096, **options)

    return build


@pytest.fixture(scope="session")
def probe(tmp_path_factory):
    """An engine that sums what it is given, and does as a GNSS fix tells it: see probe.c."""
    # QEMU's options are separated by commas.
    work = tmp_path_factory.mktemp("work") / "a, b"
    return build_firmware(HERE / "probe", work, stack_limit_bytes=4096)


@pytest.fixture(scope="session")
def make_stream():
    """Random samples at 100 Hz, 25 Hz and 1 Hz. The timer wraps after 0.3 s."""

    def make(seconds=1, report_every=10):
        random = np.random.default_rng(1)
        second = ([Kind.IMU] * 4 + [Kind.WHEEL]) * 25
        second.insert(63, Kind.GNSS)  # After the IMU sample of 0.5 s.
        order = np.tile(np.array(second, np.uint8), seconds)
        times_us = ((np.cumsum(order == Kind.IMU) - 31) * 10_000).astype(np.uint32)
        imu, wheel, gnss = (
            np.zeros(np.count_nonzero(order == kind), dtype)
            for kind, dtype in zip(Kind, (IMU, WHEEL, GNSS), strict=True)
        )
        for kind, records in zip(Kind, (imu, wheel, gnss), strict=True):
            records["time_us"] = times_us[order == kind]
        imu["accel_mps2"], imu["gyro_radps"] = random.normal(size=(2, len(imu), 3))
        wheel["ticks"] = random.integers(0, 2**16, len(wheel))
        gnss["alt_m"] = random.normal(size=len(gnss))
        return Stream(0.025, imu, wheel, gnss, order, np.arange(len(imu)) % report_every == 0)

    return make


@pytest.fixture(scope="session")
def command(make_stream):
    """A drive of 1 s whose fix, at 0.5 s, makes the probe perform one of its acts."""
    source = (HERE / "probe" / "probe.c").read_text()
    acts = source.partition("enum {")[2].partition("}")[0].replace(",", " ").split()

    def make(act, argument=0):
        stream = make_stream()
        stream.gnss["flags"] = acts.index(act)
        stream.gnss["lat_e7"] = np.uint32(argument).view(np.int32)
        return stream

    return make


@pytest.fixture(scope="session")
def host_program(tmp_path_factory):
    """Builds host/<name>.c with `source` under ASan and UBSan, as a filter of bytes."""

    def build(name, source):
        program = tmp_path_factory.mktemp("host") / name
        flags = ["-O1", "-Wall", "-Wextra", "-Werror", f"-I{source.parent}"]
        flags += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        sources = [HERE / "host" / f"{name}.c", source]
        subprocess.run(["gcc", *flags, *sources, "-o", program], check=True)

        def run(data, *arguments):
            argv = [program, *arguments]
            # Neither allocates, and the leak checker needs ptrace, which containers may deny.
            env = {"ASAN_OPTIONS": "detect_leaks=0"}
            return subprocess.run(
                argv, input=data, stdout=subprocess.PIPE, check=True, env=env
            ).stdout

        return run

    return build
