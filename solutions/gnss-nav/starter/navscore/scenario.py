"""A drive plus a seed: what the engine is fed, and what it is judged against."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from navharness.records import GNSS, IMU, WHEEL, Kind, Stream
from navharness.tape import TAPE_CAPACITY_BYTES, tape_bytes
from navscore.canyon import in_canyon
from navscore.drive import Bools, Drive, DriveError, Fixes, Floats, Imu, select
from navscore.episodes import Episodes, draw_episodes
from navscore.installation import MAX_FIX_DELAY_S, Installation, directions
from navscore.receiver import clean_fixes, with_episodes
from navscore.sensor_faults import with_faults
from navscore.streets import draw_streets
from navscore.truth import Truth

TIMER_RANGE_US = 1 << 32
TICK_RANGE = 1 << 16
HAS_VELOCITY, HAS_ALTITUDE = 1, 2
# The engine answers only when an IMU sample comes, so it is not judged inside a longer gap.
MAX_IMU_GAP_S = 0.5
DIRECTION_SIGNAL_CHANCE = 2 / 3


@dataclass(frozen=True)
class Scenario:
    drive: Drive
    """With the faults of its wheels and its IMU, but not yet those of the installation."""
    truth: Truth
    episodes: Episodes
    installation: Installation
    fixes: Fixes
    stream: Stream

    @property
    def duration_s(self) -> float:
        return float(np.ptp(self.drive.imu.time_s))


def random_for(seed: int, *purpose: str) -> np.random.Generator:
    """A generator of its own, so that one drive's draws never depend on the others'."""
    digest = hashlib.sha256(repr((seed, *purpose)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def make_scenario(drive: Drive, seed: int) -> Scenario:
    rng = random_for(seed, "faults", drive.name)
    truth = judged_truth(drive)
    episodes = draw_episodes(drive, truth, rng)
    installation = Installation.draw(rng)
    fixes = clean_fixes(drive, truth, rng)
    episodes = draw_streets(drive, truth, episodes, rng)
    has_signal = rng.random() < DIRECTION_SIGNAL_CHANCE
    installation = replace(installation, has_direction_signal=has_signal)
    scenario = play_out(drive, episodes, installation, fixes, rng)
    if tape_bytes(scenario.stream) > TAPE_CAPACITY_BYTES:
        raise DriveError(f"{drive.label}: more samples than the harness can hold; split the drive")
    return scenario


def play_out(
    drive: Drive,
    episodes: Episodes,
    installation: Installation,
    fixes: Fixes,
    rng: np.random.Generator,
    max_fix_delay_s: float = MAX_FIX_DELAY_S,
) -> Scenario:
    """Lets these episodes happen to a drive and its clean fixes."""
    warming = [episodes.warming] if episodes.warming else []
    drive = with_faults(drive, [*episodes.sensor_faults, *warming])
    truth = judged_truth(drive)
    for canyon in episodes.canyons:
        fixes = in_canyon(fixes, canyon, truth, rng)
    fixes = with_episodes(fixes, episodes)
    stream = make_stream(drive, installation, fixes, truth.time_s, rng, max_fix_delay_s)
    return Scenario(drive, truth, episodes, installation, fixes, stream)


def judged_truth(drive: Drive) -> Truth:
    imu_s = np.concatenate([[-np.inf], drive.imu.time_s, [np.inf]])
    after = np.searchsorted(imu_s, drive.truth.time_s)
    covered = imu_s[after] - imu_s[after - 1] <= MAX_IMU_GAP_S
    if covered.mean() < 0.5:
        raise DriveError(f"{drive.label}: imu.csv has gaps over most of the truth; fill them")
    return Truth.from_poses(select(drive.truth, covered))


def make_stream(
    drive: Drive,
    installation: Installation,
    fixes: Fixes,
    judged_s: Floats,
    rng: np.random.Generator,
    max_fix_delay_s: float = MAX_FIX_DELAY_S,
) -> Stream:
    # The timer wraps in about half of all drives.
    wrap_s = drive.imu.time_s[0] + rng.uniform(0.0, 2.0) * np.ptp(drive.imu.time_s)

    def stamps_us(time_s: Floats) -> NDArray[np.int64]:
        return np.asarray(np.round((time_s - wrap_s) * 1e6), np.int64) % TIMER_RANGE_US

    sensed = installation.sensed(drive.imu)
    imu = np.zeros(len(sensed.time_s), IMU)
    imu["time_us"] = stamps_us(sensed.time_s)
    imu["accel_mps2"] = sensed.accel_mps2
    imu["gyro_radps"] = sensed.gyro_radps

    wheel = np.zeros(len(drive.wheel.time_s), WHEEL)
    wheel["time_us"] = stamps_us(drive.wheel.time_s)
    wheel["ticks"] = (installation.ticks(drive.wheel) + rng.integers(TICK_RANGE)) % TICK_RANGE
    wheel["direction"] = directions(drive.wheel) * installation.has_direction_signal

    gnss = _gnss_records(fixes)
    gnss["time_us"] = stamps_us(fixes.time_s)
    fix_arrival_s = fixes.time_s + rng.uniform(0.0, max_fix_delay_s, len(gnss))

    arrival_s = np.concatenate([sensed.time_s, drive.wheel.time_s, fix_arrival_s])
    kinds = np.repeat([Kind.IMU, Kind.WHEEL, Kind.GNSS], [len(imu), len(wheel), len(gnss)])
    order = kinds[np.argsort(arrival_s, kind="stable")].astype(np.uint8)
    return Stream(
        installation.metres_per_tick, imu, wheel, gnss, order, _bracketing(sensed, judged_s)
    )


def _gnss_records(fixes: Fixes) -> NDArray[np.void]:
    gnss = np.zeros(len(fixes.time_s), GNSS)
    has_velocity = ~np.isnan(fixes.velocity_en_mps).any(axis=1)
    gnss["flags"] = HAS_VELOCITY * has_velocity + HAS_ALTITUDE * ~np.isnan(fixes.alt_m)
    gnss["lat_e7"] = np.round(fixes.lat_deg * 1e7)
    gnss["lon_e7"] = np.round(fixes.lon_deg * 1e7)
    gnss["alt_m"] = np.nan_to_num(fixes.alt_m)
    gnss["vel_east_mps"], gnss["vel_north_mps"] = np.nan_to_num(fixes.velocity_en_mps).T
    gnss["h_acc_m"] = np.nan_to_num(fixes.h_acc_m)
    return gnss


def _bracketing(imu: Imu, judged_s: Floats) -> Bools:
    report = np.zeros(len(imu.time_s), dtype=bool)
    after = np.searchsorted(imu.time_s, judged_s)
    report[after] = report[np.maximum(after - 1, 0)] = True
    return report
