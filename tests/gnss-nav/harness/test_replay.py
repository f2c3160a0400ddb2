import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from navharness.emulator import TAPE_CAPACITY_BYTES, FailureKind, replay, tape_bytes
from navharness.errors import HarnessError
from navharness.records import GNSS, IMU, WHEEL, Kind, Stream
from navharness.tape import record_tape


def checksums(stream):
    """What probe.c must arrive at, at each IMU sample."""
    total, found = 12345, []
    pending = [iter(stream.records(kind)) for kind in Kind]
    arrivals = [(None, np.float32(stream.metres_per_tick))]
    for kind, record in arrivals + [(kind, next(pending[kind])) for kind in stream.order]:
        for word in np.frombuffer(record.tobytes(), "<u4").tolist():
            total = (total * 31 + word) % 2**32
        if kind == Kind.IMU:
            found.append(total)
    return np.array(found, np.uint32)


def silent_stream(imu_samples, wheel_samples, fixes):
    counts = imu_samples, wheel_samples, fixes
    records = (np.zeros(n, dtype) for n, dtype in zip(counts, (IMU, WHEEL, GNSS), strict=True))
    order = np.repeat(np.array(list(Kind), np.uint8), counts)[::-1]
    return Stream(0.02, *records, order, np.arange(imu_samples) == imu_samples - 1)


def test_the_engine_gets_every_byte_in_order_and_flagged_solutions_return(
    probe, make_stream, tmp_path
):
    stream = make_stream(5, report_every=7)
    result = replay(probe, stream, tmp_path)
    assert result.failure is None
    assert np.array_equal(result.solutions["lat_e7"].view("u4"), checksums(stream)[stream.report])
    assert np.array_equal(result.solutions["flags"], np.flatnonzero(stream.report) + 1)
    imu = stream.imu[stream.report]
    products = imu["accel_mps2"][:, 0] * imu["gyro_radps"][:, 2]
    assert np.array_equal(result.solutions["speed_mps"], products)


def test_an_empty_drive_only_initialises(probe, tmp_path):
    result = replay(probe, silent_stream(0, 0, 0), tmp_path)
    assert (result.failure, len(result.solutions)) == (None, 0)
    assert result.total_cycles > 0 == sum(result.longest_call_cycles.values())


def test_half_an_hour_at_the_highest_rates_fits_the_tape():
    stream = silent_stream(1800 * 200, 1800 * 100, 1800)
    assert tape_bytes(stream) <= TAPE_CAPACITY_BYTES
    assert len(record_tape(stream)) - tape_bytes(stream) == (16 << 20) - TAPE_CAPACITY_BYTES


@pytest.mark.nightly
def test_a_full_tape_plays_to_its_end(probe, tmp_path):
    stream = silent_stream(1, 0, (TAPE_CAPACITY_BYTES - 36) // 40)
    result = replay(probe, stream, tmp_path)
    assert (result.failure, len(result.solutions)) == (None, 1)


def test_a_drive_longer_than_the_tape_is_refused(probe, tmp_path):
    with pytest.raises(ValueError, match="the tape holds"):
        replay(probe, silent_stream(500_000, 0, 0), tmp_path)


def test_replays_can_share_a_folder_and_leave_it_empty(probe, make_stream, tmp_path):
    streams = [make_stream(seconds) for seconds in (1, 2, 3, 4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda stream: replay(probe, stream, tmp_path), streams))
    assert [len(result.solutions) for result in results] == [10, 20, 30, 40]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("word", "field"), [(3, "heading_rad"), (4, "speed_mps"), (8, "heading_sigma_rad")]
)
def test_a_nan_or_infinity_fails_even_in_an_unreported_solution(
    probe, command, tmp_path, word, field
):
    result = replay(probe, command("SPOIL_FIELD", word), tmp_path)
    assert result.failure.kind is FailureKind.NAN
    assert result.failure.message == f"NaN in nav_imu at 0.51 s: {field} is not finite"
    assert len(result.solutions) == 6


@pytest.mark.parametrize(
    ("act", "argument", "stack_bytes"),
    [
        ("RECURSE", 100, 800),
        ("RECURSE", 512, 4096),
        ("RESERVE", 3000, 3000),
        ("RESERVE", 4096, 4096),
    ],
)
def test_stack_depth_is_exact_up_to_the_limit(probe, command, tmp_path, act, argument, stack_bytes):
    result = replay(probe, command(act, argument), tmp_path)
    assert (result.failure, result.stack_bytes) == (None, stack_bytes)


@pytest.mark.parametrize(
    ("act", "argument", "stack_bytes"),
    [("RECURSE", 513, 4104), ("RESERVE", 4100, 4100), ("RESERVE", 1_000_000, 1_000_000)],
)
def test_an_overflow_fails_with_a_figure_above_the_limit(
    probe, command, tmp_path, act, argument, stack_bytes
):
    result = replay(probe, command(act, argument), tmp_path)
    assert (result.failure.kind, result.stack_bytes) == (FailureKind.STACK_OVERFLOW, stack_bytes)
    assert f"in {act.lower()}" in result.failure.message


def test_stack_depth_is_known_after_a_hang(probe, command, tmp_path):
    result = replay(probe, command("PUSH_THEN_LOOP", 100), tmp_path)
    assert (result.failure.kind, result.stack_bytes) == (FailureKind.HANG, 800)


@pytest.mark.parametrize("part", ["meter_plugin", "engine_bin"])
def test_a_broken_installation_is_not_blamed_on_the_engine(probe, make_stream, tmp_path, part):
    (tmp_path / "junk").write_bytes(b"junk")
    broken = dataclasses.replace(probe, **{part: tmp_path / "junk"})
    with pytest.raises(HarnessError):
        replay(broken, make_stream(), tmp_path)
