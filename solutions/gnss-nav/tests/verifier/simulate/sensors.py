"""A consumer MEMS IMU and a wheel-speed signal. The task's README has the figures' sources."""

import numpy as np

from navscore.drive import Bools, Floats, Imu, Wheel
from verifier.simulate.motion import Motion
from verifier.simulate.noise import correlated
from verifier.simulate.route import RATE_HZ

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

WHEEL_RATES_HZ = (10, 20, 50)
WHEEL_NOISE_MPS = 0.13
WHEEL_NOISE_TIME_S = 1.5
IMU_GAP_S = (0.03, 0.2)
WHEEL_GAP_S = (0.3, 2.0)


def record_imu(motion: Motion, rng: np.random.Generator) -> Imu:
    time_s = motion.poses.time_s
    shaking = np.minimum(np.abs(motion.axle_speed_mps) / CRUISING_MPS, 1.0)[:, None]

    def errors(noise: tuple[tuple[float, ...], ...], bias: float, wander: float) -> Floats:
        rest, cruising = np.square(noise)
        white = np.sqrt(RATE_HZ * (rest + shaking * (cruising - rest)))
        drift = [correlated(len(time_s), WANDER_TIME_S * RATE_HZ, rng) for _ in range(3)]
        offset = rng.normal(0.0, bias, 3) + wander * np.column_stack(drift)
        return np.asarray(offset + white * rng.standard_normal(white.shape))

    accel_mps2 = motion.specific_force_mps2 * rng.normal(1.0, SCALE_ERROR, 3)
    accel_mps2 += errors(ACCEL_NOISE_MPS2, ACCEL_BIAS_MPS2, ACCEL_WANDER_MPS2)
    gyro_radps = motion.angular_rate_radps * rng.normal(1.0, SCALE_ERROR, 3)
    gyro_radps += np.radians(errors(GYRO_NOISE_DEGPS, GYRO_BIAS_DEGPS, GYRO_WANDER_DEGPS))
    kept = _delivered(time_s, IMU_GAP_S, rng)
    return Imu(
        time_s[kept],
        np.round(accel_mps2[kept] / ACCEL_STEP_MPS2) * ACCEL_STEP_MPS2,
        np.round(gyro_radps[kept] / GYRO_STEP_RADPS) * GYRO_STEP_RADPS,
    )


def record_wheel(motion: Motion, rng: np.random.Generator) -> Wheel:
    rate_hz = int(rng.choice(WHEEL_RATES_HZ))
    # The wheels are sampled out of step with the IMU.
    time_s = np.arange(rng.random() / rate_hz, motion.poses.time_s[-1], 1.0 / rate_hz)
    speed_mps = np.interp(time_s, motion.poses.time_s, motion.axle_speed_mps)
    noise_mps = WHEEL_NOISE_MPS * correlated(len(time_s), WHEEL_NOISE_TIME_S * rate_hz, rng)
    speed_mps += noise_mps * np.clip(speed_mps / 5.0, -1.0, 1.0)
    kept = _delivered(time_s, WHEEL_GAP_S, rng)
    return Wheel(time_s[kept], speed_mps[kept])


def _delivered(time_s: Floats, gap_s: tuple[float, float], rng: np.random.Generator) -> Bools:
    """All but up to two bursts of lost samples."""
    kept = np.ones(len(time_s), dtype=bool)
    for _ in range(rng.integers(3)):
        start_s = rng.uniform(time_s[0] + 1.0, time_s[-1] - 5.0)
        kept &= (time_s < start_s) | (time_s > start_s + rng.uniform(*gap_s))
    return kept
