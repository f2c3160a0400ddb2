"""What is wrong with the way the unit sits in this car. The engine is told none of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from navscore.drive import Floats, Imu, Wheel

MAX_MOUNT_YAW_PITCH_ROLL_DEG = (15.0, 10.0, 10.0)
MAX_GYRO_BIAS_DEGPS = 0.5
SCALE_ERROR = (0.01, 0.03)
METRES_PER_TICK = (0.02, 0.045)
MAX_FIX_DELAY_S = 0.2
CLEARLY_REVERSING_MPS = 0.5


@dataclass(frozen=True)
class Installation:
    sensor_to_vehicle: Floats
    gyro_bias_radps: Floats
    metres_per_tick: float
    """The stale figure that the engine is given."""
    true_metres_per_tick: float
    has_direction_signal: bool = True

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        mount_deg = rng.uniform(-1.0, 1.0, 3) * MAX_MOUNT_YAW_PITCH_ROLL_DEG
        stale_m = rng.uniform(*METRES_PER_TICK)
        return cls(
            Rotation.from_euler("ZYX", mount_deg, degrees=True).as_matrix(),
            np.radians(rng.uniform(-MAX_GYRO_BIAS_DEGPS, MAX_GYRO_BIAS_DEGPS, 3)),
            stale_m,
            stale_m * (1.0 + float(rng.choice([-1.0, 1.0])) * rng.uniform(*SCALE_ERROR)),
        )

    def sensed(self, imu: Imu) -> Imu:
        return Imu(
            imu.time_s,
            imu.accel_mps2 @ self.sensor_to_vehicle,
            imu.gyro_radps @ self.sensor_to_vehicle + self.gyro_bias_radps,
        )

    def ticks(self, wheel: Wheel) -> Floats:
        """The whole ticks counted up to each sample, in either direction."""
        rolled_m = cumulative_trapezoid(np.abs(wheel.speed_mps), wheel.time_s, initial=0)
        return np.asarray(np.floor(rolled_m / self.true_metres_per_tick))


def directions(wheel: Wheel) -> Floats:
    """The direction signal. A log that never clearly reverses may be unsigned, so it gives none."""
    if wheel.speed_mps.min() > -CLEARLY_REVERSING_MPS:
        return np.zeros_like(wheel.speed_mps)
    since_previous_mps = wheel.speed_mps + np.roll(wheel.speed_mps, 1)
    return np.where(since_previous_mps < 0, -1.0, 1.0)
