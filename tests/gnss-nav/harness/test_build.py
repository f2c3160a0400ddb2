import os
import shutil
import struct
import tempfile
from pathlib import Path

import numpy as np
import pytest

from navharness import sources
from navharness.build import BuildError, HarnessError, build_firmware
from navharness.emulator import replay
from navharness.image import read_image
from navharness.linkage import double_symbols, heap_symbols, linked_members
from navharness.symbols import SymbolTable

IMU = "void nav_imu(const nav_imu_t *s, nav_solution_t *o)"


def test_sizes_count_initialised_data_in_both_and_may_exceed_the_gates(
    build, make_stream, tmp_path
):
    firmware = build(f"""
        const volatile char table[70000] = {{[69999] = 1}};
        const char constants[3000] = {{[2999] = 4}};
        volatile char zeroed[20000];
        {IMU} {{
            volatile int last = 2999;
            o->flags = table[69999] + constants[last] + ++zeroed[19999];
        }}""")
    assert firmware.ram_bytes == 70000 + 20000  # A volatile constant lives in RAM.
    assert 73000 < firmware.flash_bytes < 73200
    assert replay(firmware, make_stream(), tmp_path).solutions["flags"][0] == 1 + 4 + 1


def test_float_maths_and_64_bit_integers_are_clean_and_metered(build, make_stream, tmp_path):
    firmware = build(f"""
        #include <math.h>
        #include <stdlib.h>
        #include <string.h>
        static int compare(const void *a, const void *b) {{
            return (*(float *)a > *(float *)b) - (*(float *)a < *(float *)b);
        }}
        {IMU} {{
            float v[3];
            volatile int64_t big = 1LL << 40, bytes = sizeof v;
            memcpy(v, s->accel_mps2, bytes);
            qsort(v, 3, sizeof *v, compare);
            o->lat_e7 = big / (bytes * 1000);
            o->speed_mps = sinf(v[0]) + cosf(v[1]) + atan2f(v[0], v[2]) + expf(v[1])
                + sqrtf(fabsf(v[2])) + (float)M_PI + (float)bytes;
        }}""")
    assert (firmware.heap_symbols, firmware.double_symbols, firmware.warnings) == ((), (), "")
    stream = make_stream(report_every=1)
    result = replay(firmware, stream, tmp_path, profile=True)
    a, b, c = np.sort(stream.imu["accel_mps2"].astype(float)).T
    expected = np.sin(a) + np.cos(b) + np.arctan2(a, c) + np.exp(b) + np.sqrt(abs(c)) + np.pi + 12
    assert result.solutions["speed_mps"] == pytest.approx(expected, rel=1e-6)
    assert set(result.solutions["lat_e7"]) == {2**40 // 12000}
    assert {"qsort", "__ieee754_expf"} <= set(result.profile)


def test_malloc_and_doubles_run_but_are_named(build, make_stream, tmp_path):
    firmware = build(f"""
        #include <math.h>
        #include <stdlib.h>
        static double *state;
        void nav_init(const nav_config_t *c) {{
            state = malloc(30000);
            state[3000] = c->metres_per_tick;
        }}
        {IMU} {{ (void)s; o->speed_mps = 2 * sin(state[3000]); }}""")
    assert "malloc" in firmware.heap_symbols
    assert "__aeabi_dmul" in firmware.double_symbols
    speeds = replay(firmware, make_stream(), tmp_path).solutions["speed_mps"]
    assert speeds == pytest.approx([2 * np.sin(0.025)] * 10)

    members = linked_members(firmware.engine_elf.with_suffix(".map").read_text())
    assert heap_symbols(SymbolTable([]), members), "the map shows it without any symbol"
    assert double_symbols(SymbolTable([]), members)


def test_nested_sources_build_against_our_header_and_unused_code_is_free(build):
    firmware = build(
        f'#include "part.h"\n{IMU} {{ int unused; o->flags = part(s->time_us); }}',
        {
            "nav.h": "#error theirs",
            "include/part.h": "int part(int);",
            "a b/nav.h": "#error theirs",
            "a b/-engine.c": """
                #include "nav.h"
                #include <stdlib.h>
                int part(int x) { return x; }
                void *dead(double x) { return malloc(x * 3); }
                void sandbox_trap(void) {}
                int main(void) { return 0; }""",
        },
    )
    assert (firmware.heap_symbols, firmware.double_symbols) == ((), ())
    assert "unused variable" in firmware.warnings
    assert firmware.flash_bytes < 100


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int x = ;", r"engine/engine\.c:2:9: error"),
        ("/* nav_gnss */", "nav_gnss"),
        (f"void board_init(void); {IMU} {{ board_init(); }}", "undefined reference to `board_init"),
        ('__asm__(".global nav_gnss; .set nav_gnss, 0x101");', "outside the engine's code"),
        ("int x; __attribute__((constructor)) void f(void) { x = 1; }", "never run"),
        (f"char big[2 << 20]; {IMU} {{ big[s->time_us]++; }}", "ENGINE_RAM"),
        ("#warning noise\n" * 500 + "#error the cause", "the cause"),
        ("".join(f"int x{i} = ;\n" for i in range(2000)), "error"),
    ],
    ids=range(8),
)
def test_a_bad_engine_gets_a_short_message_with_the_cause(build, source, words):
    with pytest.raises(BuildError, match=words) as raised:
        build(source)
    assert len(str(raised.value)) < 4100


def test_a_compiler_that_hangs_is_stopped(build, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BuildError, match="took too long"):
        build(f'#include "{tmp_path}/pipe"', timeout_s=0.5)
    with pytest.raises(OSError, match="No such device"):  # No reader is left.
        os.open(tmp_path / "pipe", os.O_WRONLY | os.O_NONBLOCK)


def test_a_segment_in_the_harnesss_memory_is_refused(probe):
    elf = bytearray(probe.engine_elf.read_bytes())
    (first_segment,) = struct.unpack_from("<I", elf, 28)
    struct.pack_into("<I", elf, first_segment + 8, 0x20000000)
    with pytest.raises(BuildError, match="at 0x20000000, outside"):
        read_image(bytes(elf), probe.engine_symbols)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (shutil.rmtree, "not a folder"),
        (lambda d: (d / "engine.c").unlink(), r"no \.c file"),
        (lambda d: (d / "link.h").symlink_to(d / "engine.c"), "no plain file"),
        (lambda d: os.mkfifo(d / "pipe.c"), "no plain file"),
        (lambda d: [(d / f"{i}.h").touch() for i in range(200)], "201 .c and .h files"),
        (lambda d: os.truncate(d / "engine.c", sources.MAX_SOURCE_BYTES + 1), "bytes of source"),
        (lambda d: d.joinpath(*"x" * 20).mkdir(parents=True), "nest deeper"),
    ],
)
def test_a_folder_beyond_the_limits_is_refused(write_engine, tmp_path, spoil, words):
    engine = write_engine("")
    spoil(engine)
    with pytest.raises(BuildError, match=words):
        build_firmware(engine, tmp_path, stack_limit_bytes=4096)


def test_a_missing_or_broken_tool_is_not_blamed_on_the_engine(build, monkeypatch, tmp_path):
    with pytest.raises(HarnessError):
        build("", wrap=lambda argv: ["false", *argv])
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarnessError, match="arm-none-eabi-gcc"):
        build("")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_every_tool_can_run_as_a_user_who_cannot_read_our_files(write_engine, make_stream):
    nobody, wrapped = 65534, set()

    def wrap(argv):
        wrapped.update(argv)
        return ["setpriv", f"--reuid={nobody}", f"--regid={nobody}", "--clear-groups", *argv]

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        os.chown(work, nobody, nobody)
        firmware = build_firmware(write_engine(""), work, stack_limit_bytes=4096, wrap=wrap)
        assert len(replay(firmware, make_stream(), work, wrap=wrap).solutions) == 10

        secret = write_engine("") / "engine.c"  # pytest's folders are root's alone.
        with pytest.raises(BuildError, match="Permission denied"):
            engine = write_engine(f'#include "{secret}"')
            build_firmware(engine, work, stack_limit_bytes=4096, wrap=wrap)
    assert {"arm-none-eabi-gcc", "arm-none-eabi-nm", "qemu-system-arm"} <= wrapped
