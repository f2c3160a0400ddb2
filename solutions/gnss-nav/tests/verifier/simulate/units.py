"""The kinds of unit, and of the car's speed signal, that a fleet has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    imu_rate_hz: int = 100
    """Below 100 Hz, each sample is the mean over its period."""
    vibration: tuple[float, float] = (1.0, 1.0)
    """The range of a factor on the IMU's noise."""
    wheel_rates_hz: tuple[int, ...] = (10, 20, 50)
    wheel_step_mps: float = 0.0
    wheel_delay_s: tuple[float, float] = (0.0, 0.0)
    wheel_threshold_mps: float = 0.0
    """A passive sensor gives no signal below some speed."""


OBD_STEP_MPS = 1 / 3.6
STANDARD = Unit()
UNITS = (
    STANDARD,
    Unit(200, vibration=(1.5, 3.0), wheel_rates_hz=(50, 100), wheel_threshold_mps=0.6),
    Unit(50, wheel_rates_hz=(2, 5), wheel_step_mps=OBD_STEP_MPS, wheel_delay_s=(0.05, 0.3)),
    Unit(25, vibration=(0.6, 2.0), wheel_rates_hz=(5, 10), wheel_delay_s=(0.0, 0.1)),
    Unit(10, (0.6, 1.5), (1, 2), wheel_step_mps=OBD_STEP_MPS, wheel_delay_s=(0.05, 0.3)),
)
