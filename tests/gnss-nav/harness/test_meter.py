"""Routines counted by hand from the Cortex-M4 Technical Reference Manual, with P = 2."""

import numpy as np
import pytest

from navharness.emulator import HANG_CYCLES, FailureKind, replay
from navharness.records import Kind

RETURN = 1 + 2  # bx lr
DISPATCH = 2 + 1 + 1 + 2 + (1 + 2)  # nav_wheel, below

# On entry r0 points to 8 readable bytes, and r1 to 36 writable ones. r2 is 0.
ROUTINES = {
    "nothing": ("", 0),
    "arithmetic": ("adds r3, #1; eor r3, r3, r0, lsl #3; movw r3, #9; clz r3, r3", 4),
    "multiplies": ("muls r3, r3; mla r3, r3, r3, r3; smlal r2, r3, r0, r0", 3),
    "divides at their worst": ("udiv r3, r0, r1; sdiv r3, r0, r1", 12 + 12),
    "a load": ("ldr r3, [r0]", 2),
    "two loads overlap": ("ldr r3, [r0]; ldrb r2, [r1]", 3),
    "three loads overlap": ("ldr r0, [r1, r2]; ldr r3, [r1]; ldr r2, [r1, #4]", 4),
    "a load of the next address": ("str r1, [r1]; ldr r3, [r1]; ldr r3, [r3]", 1 + 2 + 2),
    "a load and a store": ("ldr r0, [r1, r2]; str r0, [r1, #20]", 3),
    "a load and an indexed store": ("ldr r0, [r1, r2]; str r3, [r1, r2]", 3),
    "nothing overlaps a store": ("str r3, [r1, r2]; ldr r3, [r1]", 2 + 2),
    "doublewords": ("ldrd r2, r3, [r0]; strd r2, r3, [r1]", 3 + 3),
    "register lists": ("push {r4-r11}; stm r1, {r4-r6}; pop {r4-r11}", 9 + 4 + 9),
    "a branch not taken": ("cmp r2, #0; bne 1f; nop; 1:", 3),
    "a branch taken": ("cbz r2, 1f; nop; 1:", 1 + 2),
    "a loop": ("movs r3, #10; 1: subs r3, #1; bne 1b", 1 + 10 * 2 + 9 * 2),
    "a call": ("push {lr}; bl 1f; pop {pc}; 1:", 2 + 3 + (2 + 2)),
    "a table branch": ("tbb [pc, r2]; .byte 1, 0", 2 + 2),
    "IT folds onto a narrow instruction": ("cmp r2, #0; it eq; moveq r3, #1", 2),
    "IT after a wide one": ("cmp.w r2, #0; it eq; moveq r3, #1", 3),
    "independent floats": ("vadd.f32 s0, s1, s2; vmul.f32 s3, s4, s5; vneg.f32 s6, s7", 3),
    "dependent floats": ("vadd.f32 s1, s0, s2; vmul.f32 s3, s1, s5; vstr s3, [r1]", 2 + 2 + 2),
    "a chain of addends": ("vfma.f32 s0, s1, s2; vmla.f32 s0, s3, s4", 3 + 3),
    "a product into a factor": ("vfma.f32 s0, s1, s2; vfms.f32 s5, s3, s0", 4 + 3),
    "divide and root": ("vdiv.f32 s0, s1, s2; vsqrt.f32 s3, s4", 14 + 14),
    "float loads": ("vldr s0, [r1]; vldr d1, [r1]; vldm r1, {s4-s8}", 2 + 3 + 6),
    "float lists": ("vpush {d8-d11}; vpop {d8-d11}", 9 + 9),
    "conversion": ("vmov s0, r2; vcvt.f32.s32 s0, s0; vmov r2, s0", 2 + 2 + 2),
    "comparison": ("vcmpe.f32 s0, #0; vmrs APSR_nzcv, fpscr", 2),
    "overlap across QEMU's pages": (".rept 1500; ldr r3, [r1]; .endr", 1 + 1500),
}


@pytest.fixture(scope="module")
def routines(build):
    lines = [
        ".text; .global nav_wheel; .thumb_func; nav_wheel:",
        "ldrh r3, [r0, #4]; adr.w r12, table; movs r2, #0; ldr.w r3, [r12, r3, lsl #2]",
        "mov pc, r3",
        ".balign 4; table:",
        *(f".word routine{i}" for i in range(len(ROUTINES))),
        *(
            f".thumb_func; routine{i}: {code}; bx lr"
            for i, (code, _) in enumerate(ROUTINES.values())
        ),
    ]
    return build("\n".join(f'__asm__("{line}");' for line in lines))


@pytest.mark.parametrize("name", ROUTINES)
def test_a_routine_costs_what_was_counted_by_hand(routines, make_stream, tmp_path, name):
    stream = make_stream()
    stream.wheel["ticks"] = list(ROUTINES).index(name)
    result = replay(routines, stream, tmp_path)
    assert result.failure is None
    cycles = DISPATCH + ROUTINES[name][1] + RETURN
    assert result.longest_call_cycles == {Kind.IMU: RETURN, Kind.WHEEL: cycles, Kind.GNSS: RETURN}
    assert result.total_cycles == 25 * cycles + (1 + 100 + 1) * RETURN


def test_the_count_does_not_depend_on_the_run_or_on_what_is_reported(probe, make_stream, tmp_path):
    streams = [make_stream(10, report_every) for report_every in (1, 1, 1000)]
    assert len({replay(probe, stream, tmp_path).total_cycles for stream in streams}) == 1


def test_the_profile_adds_up_and_puts_the_dearest_first(probe, command, tmp_path):
    result = replay(probe, command("SPIN", 10_000), tmp_path, profile=True)
    assert next(iter(result.profile.items())) == ("spin", 10_000 * 2 + 9_999 * 2 + RETURN)
    assert sum(result.profile.values()) == result.total_cycles


def test_a_call_far_past_its_deadline_is_still_measured(probe, command, tmp_path):
    result = replay(probe, command("SPIN", 2_000_000), tmp_path)
    assert result.failure is None
    assert result.longest_call_cycles[Kind.GNSS] == pytest.approx(8_000_000, abs=200)


def test_an_endless_loop_is_stopped_at_the_same_cycle_every_time(probe, command, tmp_path):
    first, second = (replay(probe, command("LOOP"), tmp_path) for _ in range(2))
    assert first.failure.kind is FailureKind.HANG
    assert first.failure.message.startswith("hang in nav_gnss at 0.50 s")
    assert "in loop" in first.failure.message
    assert first.longest_call_cycles[Kind.GNSS] > HANG_CYCLES
    assert first.total_cycles == second.total_cycles
    assert len(first.solutions) == 6


def test_a_drive_is_stopped_once_it_passes_its_cap(probe, make_stream, tmp_path):
    stream = make_stream()
    whole = replay(probe, stream, tmp_path).total_cycles
    assert replay(probe, stream, tmp_path, cycle_cap=whole).failure is None
    result = replay(probe, stream, tmp_path, cycle_cap=whole // 2)
    assert result.failure.kind is FailureKind.OVER_BUDGET
    assert whole // 2 < result.total_cycles < whole // 2 + 100


def test_the_wall_clock_stops_what_the_caps_allow(probe, make_stream, command, tmp_path):
    stream = make_stream(600)
    stream.gnss[:] = command("SPIN", 3_900_000).gnss  # Nine billion cycles in all.
    result = replay(probe, stream, tmp_path, timeout_s=2)
    assert result.failure.kind is FailureKind.HANG
    assert "ran out of time" in result.failure.message
    assert result.total_cycles > 0


def test_random_code_ends_in_a_result_and_never_breaks_the_harness(build, make_stream, tmp_path):
    blobs = np.random.default_rng(1).integers(0, 2**16, (12, 32))
    table = ",".join(str(halfword) for halfword in blobs.flat)
    firmware = build(f"""
        static const uint16_t code[] = {{{table}}};
        void nav_wheel(const nav_wheel_t *s) {{
            ((void (*)(const void *))((uint32_t)&code[32 * s->ticks] | 1))(s);
        }}""")
    stream = make_stream()
    for index in range(len(blobs)):
        stream.wheel["ticks"] = index
        assert replay(firmware, stream, tmp_path, cycle_cap=100_000).total_cycles > 0
