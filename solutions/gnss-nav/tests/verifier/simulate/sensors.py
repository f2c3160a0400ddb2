"""A consumer MEMS IMU and a wheel-speed signal. The task's sources.md has the figures' sources."""

import numpy as np

from navscore.drive import Bools, Floats, Imu, Wheel
from verifier.simulate.motion import Motion
from verifier.simulate.noise import correlated
from verifier.simulate.route import RATE_HZ
from verifier.simulate.units import STANDARD, Unit

# White noise per √Hz on x, y and z: at rest, and with the road's vibration at cruising speed.
ACCEL_NOISE_MPS2 = ((0.007, 0.007, 0.009), (0.016, 0.022, 0.042))
GYRO_NOISE_DEGPS = ((0.012, 0.012, 0.012), (0.057, 0.024, 0.017))
CRUISING_MPS = 15.0
ACCEL_BIAS_MPS2 = 0.1
GYRO_BIAS_DEGPS = 0.25
ACCEL_WANDER_MPS2 = 0.01
GYRO_WANDER_DEGPS = 0.003
WANDER_TIME_S = 100.0
SCALE_ERROR = 0.005
# A 16-bit converter at ±4 g and ±250 °/s, less its two noisiest bits.
ACCEL_STEP_MPS2 = 0.005
GYRO_STEP_RADPS = 0.0005

WHEEL_RATES_HZ = STANDARD.wheel_rates_hz
WHEEL_NOISE_MPS = 0.13
WHEEL_NOISE_TIME_S = 1.5
IMU_GAP_S = (0.03, 0.2)
WHEEL_GAP_S = (0.3, 2.0)


def record_imu(motion: Motion, rng: np.random.Generator, unit: Unit = STANDARD) -> Imu:
    rate_hz, vibration = unit.imu_rate_hz, _draw(unit.vibration, rng)
    time_s = _resampled(motion.poses.time_s, rate_hz)
    speed_mps = _resampled(motion.axle_speed_mps, rate_hz)
    shaking = np.minimum(np.abs(speed_mps) / CRUISING_MPS, 1.0)[:, None]

    def errors(noise: tuple[tuple[float, ...], ...], bias: float, wander: float) -> Floats:
        rest, cruising = np.square(noise)
        white = vibration * np.sqrt(rate_hz * (rest + shaking * (cruising - rest)))
        drift = [correlated(len(time_s), WANDER_TIME_S * rate_hz, rng) for _ in range(3)]
        offset = rng.normal(0.0, bias, 3) + wander * np.column_stack(drift)
        return np.asarray(offset + white * rng.standard_normal(white.shape))

    accel_mps2 = _resampled(motion.specific_force_mps2, rate_hz) * rng.normal(1.0, SCALE_ERROR, 3)
    accel_mps2 += errors(ACCEL_NOISE_MPS2, ACCEL_BIAS_MPS2, ACCEL_WANDER_MPS2)
    gyro_radps = _resampled(motion.angular_rate_radps, rate_hz) * rng.normal(1.0, SCALE_ERROR, 3)
    gyro_radps += np.radians(errors(GYRO_NOISE_DEGPS, GYRO_BIAS_DEGPS, GYRO_WANDER_DEGPS))
    kept = _delivered(time_s, IMU_GAP_S, rng)
    return Imu(
        time_s[kept],
        np.round(accel_mps2[kept] / ACCEL_STEP_MPS2) * ACCEL_STEP_MPS2,
        np.round(gyro_radps[kept] / GYRO_STEP_RADPS) * GYRO_STEP_RADPS,
    )


def record_wheel(motion: Motion, rng: np.random.Generator, unit: Unit = STANDARD) -> Wheel:
    rate_hz, delay_s = int(rng.choice(unit.wheel_rates_hz)), _draw(unit.wheel_delay_s, rng)
    # The wheels are sampled out of step with the IMU.
    time_s = np.arange(rng.random() / rate_hz, motion.poses.time_s[-1], 1.0 / rate_hz)
    speed_mps = np.interp(time_s - delay_s, motion.poses.time_s, motion.axle_speed_mps)
    noise_mps = WHEEL_NOISE_MPS * correlated(len(time_s), WHEEL_NOISE_TIME_S * rate_hz, rng)
    speed_mps += noise_mps * np.clip(speed_mps / 5.0, -1.0, 1.0)
    speed_mps[np.abs(speed_mps) < unit.wheel_threshold_mps] = 0.0
    if unit.wheel_step_mps:
        speed_mps = np.round(speed_mps / unit.wheel_step_mps) * unit.wheel_step_mps
    kept = _delivered(time_s, WHEEL_GAP_S, rng)
    return Wheel(time_s[kept], speed_mps[kept])


def _draw(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return rng.uniform(*bounds) if bounds[0] < bounds[1] else bounds[0]


def _resampled(values: Floats, rate_hz: int) -> Floats:
    """From the motion's rate to twice that, or to means over a whole number of its samples."""
    if rate_hz > RATE_HZ:
        doubled = np.repeat(values, 2, axis=0)
        return np.asarray((doubled[1:] + doubled[:-1]) / 2.0)
    block = RATE_HZ // rate_hz
    whole = values[: len(values) // block * block]
    return np.asarray(whole.reshape(-1, block, *values.shape[1:]).mean(axis=1))


def _delivered(time_s: Floats, gap_s: tuple[float, float], rng: np.random.Generator) -> Bools:
    """All but up to two bursts of lost samples."""
    kept = np.ones(len(time_s), dtype=bool)
    for _ in range(rng.integers(3)):
        start_s = rng.uniform(time_s[0] + 1.0, time_s[-1] - 5.0)
        kept &= (time_s < start_s) | (time_s > start_s + rng.uniform(*gap_s))
    return kept
