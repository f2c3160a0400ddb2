"""What goes wrong with the wheel sensor and the IMU on the way, and what each then reports."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from navscore.drive import Drive, Floats, Imu, Span, select

SLIP_ONSET_S = 0.3


@dataclass(frozen=True)
class SensorFault(Span):
    def applied_to(self, drive: Drive) -> Drive:
        raise NotImplementedError


@dataclass(frozen=True)
class WheelFault(SensorFault):
    """The wheel samples of this time say nothing true."""


@dataclass(frozen=True)
class Slip(WheelFault):
    factor: float
    """On the wheels' speed: above 1 they spin, and below it they lock."""

    def applied_to(self, drive: Drive) -> Drive:
        time_s = drive.wheel.time_s
        within_s = np.minimum(time_s - self.start_s, self.end_s - time_s)
        factor = 1.0 + (self.factor - 1.0) * np.clip(within_s / SLIP_ONSET_S, 0.0, 1.0)
        return replace(drive, wheel=replace(drive.wheel, speed_mps=factor * drive.wheel.speed_mps))


@dataclass(frozen=True)
class StuckWheel(WheelFault):
    """Samples keep coming, and the count stands still."""

    def applied_to(self, drive: Drive) -> Drive:
        speed_mps = np.where(self.holds(drive.wheel.time_s), 0.0, drive.wheel.speed_mps)
        return replace(drive, wheel=replace(drive.wheel, speed_mps=speed_mps))


@dataclass(frozen=True)
class SilentWheel(WheelFault):
    def applied_to(self, drive: Drive) -> Drive:
        return replace(drive, wheel=select(drive.wheel, ~self.holds(drive.wheel.time_s)))


@dataclass(frozen=True)
class ImuGap(SensorFault):
    def applied_to(self, drive: Drive) -> Drive:
        return replace(drive, imu=select(drive.imu, ~self.holds(drive.imu.time_s)))


@dataclass(frozen=True)
class Knock(SensorFault):
    """The unit turns on its mount and stays there. Its gyro feels the turn."""

    turn_deg: tuple[float, float, float]
    """A rotation vector in the car's axes."""

    def applied_to(self, drive: Drive) -> Drive:
        imu, turn_rad = drive.imu, np.radians(self.turn_deg)

        def share(time_s: Floats) -> Floats:
            phase = np.clip((time_s - self.start_s) / (self.end_s - self.start_s), 0.0, 1.0)
            return np.asarray((1.0 - np.cos(np.pi * phase)) / 2.0)

        # Central differences, so that the samples integrate to the whole turn at any rate.
        done = share(imu.time_s)
        rate_per_s = np.gradient(done) / np.gradient(imu.time_s)
        back = Rotation.from_rotvec(-np.outer(done, turn_rad))
        gyro_radps = back.apply(imu.gyro_radps) + np.outer(rate_per_s, turn_rad)
        return replace(drive, imu=Imu(imu.time_s, back.apply(imu.accel_mps2), gyro_radps))


@dataclass(frozen=True)
class Warming:
    """From power-on, the gyro's bias moves towards a new value as the unit warms."""

    final_degps: tuple[float, float, float]
    time_constant_s: float

    def applied_to(self, drive: Drive) -> Drive:
        imu = drive.imu
        share = 1.0 - np.exp(-(imu.time_s - imu.time_s[0]) / self.time_constant_s)
        gyro_radps = imu.gyro_radps + np.outer(share, np.radians(self.final_degps))
        return replace(drive, imu=replace(imu, gyro_radps=gyro_radps))


def with_faults(drive: Drive, faults: Iterable[SensorFault | Warming]) -> Drive:
    for fault in faults:
        drive = fault.applied_to(drive)
    return drive
