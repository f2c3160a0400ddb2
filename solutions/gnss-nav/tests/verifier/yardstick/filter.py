"""Loosely coupled inertial navigation with the classical attitude-error model, in dense matrices.

Errors are true minus estimated, and the level frame is east, north, up.
"""

import math

import numpy as np

from navscore.drive import Floats
from verifier.yardstick.briefing import STEP_S, Briefing, Fix

POSITION, VELOCITY, ATTITUDE = slice(0, 2), slice(2, 5), slice(5, 8)
GYRO_BIAS, ACCEL_BIAS, MOUNT = slice(8, 11), slice(11, 14), slice(14, 16)
DRIFT, CANYON_BIAS = slice(16, 18), slice(18, 20)
GYRO_SCALE, WARMING, WHEEL_SCALE, LEVER_ARM, SIDESLIP, STATES = range(20, 26)
YAW, YAW_BIAS = ATTITUDE.stop - 1, GYRO_BIAS.stop - 1

GRAVITY_MPS2, EARTH_RATE_RADPS = 9.8, 7.292115e-5
DRIFT_M, DRIFT_S, WARMING_S = 1.5, 60.0, 300.0
# Per state, its standard deviation at the start and its random walk in one second.
PRIORS: list[tuple[slice | int, float, float | list[float]]] = [
    (POSITION, 300.0, 0.0),
    (VELOCITY, 1.5, [0.025, 0.025, 0.045]),
    (ATTITUDE, 0.1, [8e-4, 8e-4, 3e-4]),
    (GYRO_BIAS, 0.007, 1e-5),
    (ACCEL_BIAS, 0.1, 1.5e-3),
    (MOUNT, 0.1, 1e-5),
    (DRIFT, DRIFT_M, DRIFT_M * math.sqrt(2.0 / DRIFT_S)),
    (CANYON_BIAS, 3.5, 0.0),
    (GYRO_SCALE, 0.005, 0.0),
    (WARMING, 2.5e-6, 0.0),
    (WHEEL_SCALE, 0.022, 1e-5),
    (LEVER_ARM, 0.7, 0.0),
    (SIDESLIP, 0.002, 0.0),
]
START_YAW_RAD = 0.3
KNOCK_RAD, KNOCK_GYRO_RADPS, KNOCK_ACCEL_MPS2 = 0.08, 2e-4, 0.01
UNSEEN_TURN_RAD, UNSEEN_TILT_RAD, UNSEEN_PUSH_MPS = 0.06, 0.01, 0.6
# Noise of one step's measurements: forward, sideways and up, as a floor and per m/s of speed.
BODY_MPS, BODY_PER_SPEED = np.array([0.45, 0.07, 0.1]), np.array([0.0, 0.003, 0.01])
HUMP_SIGMAS = 1.5
STILL_MPS, STILL_RADPS, STILL_AFTER_STEPS = 0.04, 6e-4, 5
FIX_M, FIX_MPS = 0.55, 0.12
# In a canyon: Student's t with these degrees of freedom, a scale of this share of the median error,
# and so many fixes for each independent one.
CANYON_DEGREES, CANYON_SCALE, CANYON_FIXES = 3.0, 0.6, 10.0

_IDENTITY, _IDENTITY_3 = np.eye(STATES), np.eye(3)


def _skew(x: float, y: float, z: float) -> Floats:
    return np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])


def _rotation(x: float, y: float, z: float) -> Floats:
    """Rodrigues's formula."""
    angle, skew = math.hypot(x, y, z) + 1e-12, _skew(x, y, z)
    bend = 2.0 * (math.sin(angle / 2.0) / angle) ** 2
    return np.asarray(_IDENTITY_3 + math.sin(angle) / angle * skew + bend * skew @ skew)


class Filter:
    def __init__(self, briefing: Briefing) -> None:
        self.attitude, self.mount = briefing.start_attitude, _IDENTITY_3
        self.state = np.zeros(STATES)
        self.state[VELOCITY] = briefing.start_speed_mps * self.attitude[:, 0]
        self.state[[LEVER_ARM, SIDESLIP]] = 1.0, 0.003
        sigma, walk = np.zeros(STATES), np.zeros(STATES)
        for states, start, growth in PRIORS:
            sigma[states], walk[states] = start, growth
        walk[VELOCITY.start : ATTITUDE.stop] *= briefing.vibration
        self.briefing = briefing
        self.covariance, self.noise = np.diag(sigma**2), np.diag(STEP_S * walk**2)
        self.turn_unseen(START_YAW_RAD)
        lat_rad = briefing.lat_rad
        self.spin_radps = EARTH_RATE_RADPS * np.array([0.0, math.cos(lat_rad), math.sin(lat_rad)])
        self.coriolis = _IDENTITY_3 - 2.0 * STEP_S * _skew(*self.spin_radps)
        self.transition = _IDENTITY.copy()
        self.transition[POSITION, VELOCITY] = STEP_S * np.eye(2, 3)
        self.transition[DRIFT, DRIFT] *= math.exp(-STEP_S / DRIFT_S)
        self.transition[WARMING, WARMING] = math.exp(-STEP_S / WARMING_S)
        self.transition[YAW_BIAS, WARMING] = STEP_S
        self.accel_mps2 = np.zeros(3)

    def loosen(self, states: slice, sigma: float) -> None:
        self.covariance[states, states] += sigma**2 * np.eye(states.stop - states.start)

    def turn_unseen(self, sigma_rad: float) -> None:
        """The car and its velocity may have turned together."""
        effect = _IDENTITY[YAW].copy()
        effect[VELOCITY] = _skew(0.0, 0.0, 1.0) @ self.state[VELOCITY]
        self.covariance += sigma_rad**2 * np.outer(effect, effect)

    def predict(self, turn_rad: Floats, push_mps: Floats) -> None:
        state, before = self.state, self.attitude
        resting_rad = STEP_S * (state[GYRO_BIAS] + self.spin_radps @ before)
        turn_rad = (turn_rad - resting_rad) * (1.0 - state[GYRO_SCALE])
        self.attitude = before @ _rotation(*turn_rad.tolist())
        halfway_s = (before + self.attitude) * (STEP_S / 2.0)
        # The push was summed in axes that the gyro's bias had turned.
        push_mps = before @ (push_mps - _skew(*(resting_rad / 2.0).tolist()) @ push_mps)
        push_mps -= halfway_s @ state[ACCEL_BIAS]
        self._advance(push_mps, halfway_s, before @ turn_rad)

    def coast(self) -> None:
        self.turn_unseen(UNSEEN_TURN_RAD)
        self.loosen(ATTITUDE, UNSEEN_TILT_RAD)
        self.loosen(VELOCITY, UNSEEN_PUSH_MPS)
        self._advance(np.array([0.0, 0.0, GRAVITY_MPS2 * STEP_S]), np.zeros((3, 3)), np.zeros(3))

    def _advance(self, push_mps: Floats, halfway_s: Floats, turn_rad: Floats) -> None:
        state, transition = self.state, self.transition
        velocity_mps = self.coriolis @ state[VELOCITY] + push_mps
        velocity_mps[2] -= GRAVITY_MPS2 * STEP_S
        self.accel_mps2 = (velocity_mps - state[VELOCITY]) / STEP_S
        state[POSITION] += (state[VELOCITY] + velocity_mps)[:2] * (STEP_S / 2.0)
        state[VELOCITY] = velocity_mps
        state[DRIFT.start :] *= transition.diagonal()[DRIFT.start :]
        state[YAW_BIAS] += STEP_S * state[WARMING]
        transition[VELOCITY, ATTITUDE] = -_skew(*push_mps.tolist())
        transition[VELOCITY, ACCEL_BIAS] = transition[ATTITUDE, GYRO_BIAS] = -halfway_s
        transition[ATTITUDE, GYRO_SCALE] = -turn_rad
        self.covariance = transition @ self.covariance @ transition.T + self.noise

    def update(self, jacobian: Floats, residual: Floats, variance: Floats) -> None:
        cross = self.covariance @ jacobian.T
        gain = cross @ np.linalg.inv(jacobian @ cross + np.diag(variance))
        self.covariance -= gain @ cross.T
        self.covariance = (self.covariance + self.covariance.T) / 2.0
        error = gain @ residual
        self.state += error
        self.attitude = _rotation(*error[ATTITUDE].tolist()) @ self.attitude
        self.mount = _rotation(0.0, *error[MOUNT].tolist()) @ self.mount

    def fuse_body_velocity(self, wheel_mps: float, rate_radps: Floats, still: bool) -> None:
        """The wheels' speed, and no motion sideways or up at the rear axle."""
        state, to_vehicle = self.state, self.mount @ self.attitude.T
        body_mps = to_vehicle @ state[VELOCITY]
        speed_mps = float(body_mps[0])
        yaw_radps = float(self.mount[2] @ (rate_radps - state[GYRO_BIAS]))
        slip = -abs(speed_mps) * speed_mps * yaw_radps
        jacobian = np.zeros((3, STATES))
        jacobian[:, VELOCITY] = to_vehicle
        jacobian[:, ATTITUDE] = to_vehicle @ _skew(*state[VELOCITY].tolist())
        jacobian[1, MOUNT.start + 1], jacobian[2, MOUNT.start] = speed_mps, -speed_mps
        jacobian[0, WHEEL_SCALE] = -speed_mps
        jacobian[1, LEVER_ARM], jacobian[1, SIDESLIP] = -yaw_radps, -slip
        sideways_mps = state[LEVER_ARM] * yaw_radps + state[SIDESLIP] * slip
        residual = np.array([wheel_mps * (1.0 + state[WHEEL_SCALE]), sideways_mps, 0.0]) - body_mps
        variance = BODY_MPS**2 + (BODY_PER_SPEED * speed_mps) ** 2
        rows = slice(1 if math.isnan(wheel_mps) else 0, 3)
        if still:
            variance[:] = STILL_MPS**2
        # A heave that is far out is a hump, and loses weight.
        spread = variance[2] + jacobian[2] @ self.covariance @ jacobian[2]
        variance[2] *= max(1.0, residual[2] ** 2 / spread / HUMP_SIGMAS**2)
        self.update(jacobian[rows], residual[rows], variance[rows])

    def fuse_no_turn(self, turn_rad: Floats) -> None:
        jacobian = np.zeros((1, STATES))
        jacobian[0, GYRO_BIAS] = up = self.attitude[2]
        residual = up @ (turn_rad / STEP_S - self.state[GYRO_BIAS]) - self.spin_radps[2]
        self.update(
            jacobian, np.array([residual]), np.array([STILL_RADPS * self.briefing.vibration]) ** 2
        )

    def fuse_fix(self, fix: Fix, in_canyon: bool) -> None:
        state = self.state
        if not np.isnan(fix.velocity_mps).any():
            residual = fix.velocity_mps - (state[VELOCITY] - fix.age_s * self.accel_mps2)[:2]
            scale_mps = FIX_MPS + CANYON_SCALE * self.briefing.canyon_mps
            jacobian = _IDENTITY[VELOCITY][:2]
            self._fuse(jacobian, residual, scale_mps if in_canyon else FIX_MPS, in_canyon)
        if not np.isnan(fix.position_m).any():
            jacobian = _IDENTITY[POSITION] + _IDENTITY[DRIFT] - fix.age_s * _IDENTITY[VELOCITY][:2]
            jacobian += in_canyon * _IDENTITY[CANYON_BIAS]
            residual = fix.position_m - jacobian @ state
            scale_m = FIX_M + CANYON_SCALE * self.briefing.canyon_m
            self._fuse(jacobian, residual, scale_m if in_canyon else FIX_M, in_canyon)

    def _fuse(self, jacobian: Floats, residual: Floats, scale: float, heavy_tails: bool) -> None:
        variance = scale**2
        if heavy_tails:
            spread = variance + np.trace(jacobian @ self.covariance @ jacobian.T) / 2.0
            misfit = residual @ residual / spread
            variance *= CANYON_FIXES * (CANYON_DEGREES + misfit) / (CANYON_DEGREES + 2.0)
        self.update(jacobian, residual, np.full(2, variance))

    def output(self) -> list[float]:
        east, north, _ = (self.attitude @ self.mount[0]).tolist()
        (east_m2, both_m2), (_, north_m2) = self.covariance[POSITION, POSITION].tolist()
        return [*self.state[POSITION], math.atan2(east, north), east_m2, north_m2, both_m2]


def navigate(briefing: Briefing) -> Floats:
    """Per step: east, north, heading, and the covariance as `Errors` has it."""
    kalman, track = Filter(briefing), []
    # A step is still only if those around it are too, as a slow wheel does not tick in each.
    window = np.ones(2 * STILL_AFTER_STEPS + 1)
    still = np.convolve(briefing.wheel_mps != 0.0, window, "same") == 0
    for step, wheel_mps in enumerate(briefing.wheel_mps.tolist()):
        if briefing.imu_lost[step]:
            kalman.coast()
        else:
            kalman.predict(briefing.turn_rad[step], briefing.push_mps[step])
        if briefing.knocked[step]:
            kalman.loosen(MOUNT, KNOCK_RAD)
            kalman.loosen(GYRO_BIAS, KNOCK_GYRO_RADPS)
            kalman.loosen(ACCEL_BIAS, KNOCK_ACCEL_MPS2)
        else:
            kalman.fuse_body_velocity(wheel_mps, briefing.rate_radps[step], bool(still[step]))
        if still[step] and not briefing.imu_lost[step]:
            kalman.fuse_no_turn(briefing.turn_rad[step])
        if fix := briefing.fixes.get(step):
            kalman.fuse_fix(fix, bool(briefing.in_canyon[step]))
        track.append(kalman.output())
    return np.array(track)
