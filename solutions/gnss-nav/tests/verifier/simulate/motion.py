"""The exact motion of a unit in a sprung car with slipping tyres, on the turning ellipsoid.

Velocity and attitude are laid down first. Position is their integral and the inertial readings are
their derivatives, so the truth owes nothing to any navigation algorithm.
"""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid

from navscore.drive import Floats, Poses
from navscore.geodesy import radii_m, wrap_deg
from verifier.simulate.noise import undulation
from verifier.simulate.route import RATE_HZ, Route

EARTH_RATE_RADPS = 7.292115e-5
# Ordinary passenger cars, in degrees per m/s² of acceleration.
SIDESLIP_GRADIENT = (0.1, 0.35)
ROLL_GRADIENT = (0.3, 0.6)
PITCH_GRADIENT = (0.15, 0.3)
AHEAD_OF_REAR_AXLE_M = (0.0, 2.0)
RAMP_FOOT_S = 2.0
WHEELBASE_M = 2.7
HUMP_HEIGHT_M, HUMP_LENGTH_M, HUMP_EVERY_M = 0.08, 3.7, 150.0
MAX_HUMP_SPEED_MPS = 10.0


@dataclass(frozen=True)
class Motion:
    poses: Poses
    axle_speed_mps: Floats
    velocity_enu_mps: Floats
    vehicle_to_enu: Floats
    specific_force_mps2: Floats
    angular_rate_radps: Floats


def drive_along(route: Route, rng: np.random.Generator, lat_deg: float | None = None) -> Motion:
    """It starts at this latitude, or else at one that is drawn."""
    time_s = np.arange(len(route.speed_mps)) / RATE_HZ
    # Nobody holds a speed or a lane exactly.
    speed_mps = route.speed_mps * (1.0 + 0.012 * undulation(time_s, (8.0, 40.0), rng))
    along_m = _integral(speed_mps)
    curvature_per_m = route.curvature_per_m + 2e-4 * undulation(along_m, (60.0, 300.0), rng)
    lateral_mps2 = speed_mps**2 * curvature_per_m

    course_rad = rng.uniform(-np.pi, np.pi) + _integral(speed_mps * curvature_per_m)
    slope = route.grade * undulation(along_m, (400.0, 2500.0), rng)
    for span, ramp_slope in route.ramps:
        within_s = np.minimum(time_s - span.start_s, span.end_s - time_s)
        slope += ramp_slope * np.sin(np.pi / 2 * np.clip(within_s / RAMP_FOOT_S, 0.0, 1.0)) ** 2
    climb_rad = np.arctan(slope)
    axle_mps = speed_mps[:, None] * _rotation(course_rad, -climb_rad, 0.0 * climb_rad)[:, :, 0]
    hump_m, hump_pitch_rad = (
        _humps(along_m, speed_mps, rng) if route.has_humps else (0 * along_m, 0)
    )
    axle_mps[:, 2] += _rate(hump_m)

    def lean_rad(gradient: tuple[float, float], accel_mps2: Floats) -> Floats:
        return np.asarray(np.radians(rng.uniform(*gradient)) * accel_mps2)

    def bumps_rad() -> Floats:
        return np.asarray(np.radians(0.1) * undulation(along_m, (12.0, 60.0), rng))

    yaw_rad = course_rad + lean_rad(SIDESLIP_GRADIENT, lateral_mps2)
    camber_rad = np.radians(1.2) * undulation(along_m, (200.0, 1500.0), rng)
    vehicle_to_enu = _rotation(
        yaw_rad,
        -climb_rad
        - hump_pitch_rad
        - lean_rad(PITCH_GRADIENT, _rate(_smooth(speed_mps)))
        + bumps_rad(),
        camber_rad + lean_rad(ROLL_GRADIENT, lateral_mps2) + bumps_rad(),
    )
    lever_m = np.array([rng.uniform(*AHEAD_OF_REAR_AXLE_M), rng.uniform(-0.4, 0.4), 0.4])
    velocity_mps = axle_mps + _rate(vehicle_to_enu @ lever_m)

    poses = Poses(
        time_s, *_positions(velocity_mps, lat_deg, rng), (90.0 - np.degrees(yaw_rad)) % 360.0
    )
    force_mps2, rate_radps = _inertial_readings(poses, velocity_mps, vehicle_to_enu)
    return Motion(poses, speed_mps, velocity_mps, vehicle_to_enu, force_mps2, rate_radps)


def _humps(along_m: Floats, speed_mps: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The rear axle's height and the nose-up pitch. The front axle meets each hump first."""
    slow_m = along_m[(speed_mps > 1.0) & (speed_mps < MAX_HUMP_SPEED_MPS)]
    centres_m = rng.choice(slow_m, int(np.ptp(along_m) * len(slow_m) / len(along_m) / HUMP_EVERY_M))

    def height_m(where_m: Floats) -> Floats:
        phase = np.clip((where_m[:, None] - centres_m) / HUMP_LENGTH_M, -0.5, 0.5)
        return np.asarray(HUMP_HEIGHT_M * (np.cos(np.pi * phase) ** 2).max(axis=1, initial=0.0))

    rear_m = height_m(along_m)
    return rear_m, (height_m(along_m + WHEELBASE_M) - rear_m) / WHEELBASE_M


def _integral(rate: Floats) -> Floats:
    return np.asarray(cumulative_trapezoid(rate, dx=1.0 / RATE_HZ, initial=0))


def _rate(value: Floats) -> Floats:
    return np.asarray(np.gradient(value, 1.0 / RATE_HZ, axis=0, edge_order=2))


def _smooth(value: Floats) -> Floats:
    """The springs take about half a second to follow."""
    window = np.hanning(RATE_HZ // 2 + 1)
    padded = np.pad(value, len(window) // 2, mode="reflect", reflect_type="odd")
    return np.convolve(padded, window / window.sum(), mode="valid")


def _rotation(yaw_rad: Floats, pitch_rad: Floats, roll_rad: Floats) -> Floats:
    """Rz(yaw) Ry(pitch) Rx(roll), written out because SciPy takes ten times as long."""
    cy, cp, cr = np.cos([yaw_rad, pitch_rad, roll_rad])
    sy, sp, sr = np.sin([yaw_rad, pitch_rad, roll_rad])
    rows = [
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ]
    return np.ascontiguousarray(np.moveaxis(np.array(rows), 2, 0))


def _positions(
    velocity_mps: Floats, start_lat_deg: float | None, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    drawn_deg = rng.uniform(-55.0, 70.0)
    start_lat_deg = drawn_deg if start_lat_deg is None else start_lat_deg
    # One drive in ten starts on the date line.
    start_lon_deg = 180.0 if rng.random() < 0.1 else rng.uniform(-180.0, 180.0)
    alt_m = rng.uniform(100.0, 1200.0) + _integral(velocity_mps[:, 2])
    lat_deg = np.full_like(alt_m, start_lat_deg)
    for _ in range(2):  # The radii depend a little on the latitude being found.
        east_m, north_m = radii_m(lat_deg)
        lat_deg = start_lat_deg + np.degrees(_integral(velocity_mps[:, 1] / (north_m + alt_m)))
    parallel_m = (east_m + alt_m) * np.cos(np.radians(lat_deg))
    lon_deg = start_lon_deg + np.degrees(_integral(velocity_mps[:, 0] / parallel_m))
    return lat_deg, wrap_deg(lon_deg), alt_m


def _inertial_readings(
    poses: Poses, velocity_mps: Floats, vehicle_to_enu: Floats
) -> tuple[Floats, Floats]:
    """The navigation equations in the local level frame, solved for what the sensors feel."""
    lat_rad = np.radians(poses.lat_deg)
    east_m, north_m = (radius_m + poses.alt_m for radius_m in radii_m(poses.lat_deg))
    east_mps, north_mps, _ = velocity_mps.T
    earth_radps = EARTH_RATE_RADPS * np.column_stack(
        [0.0 * lat_rad, np.cos(lat_rad), np.sin(lat_rad)]
    )
    transport_radps = np.column_stack(
        [-north_mps / north_m, east_mps / east_m, east_mps / east_m * np.tan(lat_rad)]
    )
    force_mps2 = _rate(velocity_mps) + np.cross(2.0 * earth_radps + transport_radps, velocity_mps)
    force_mps2[:, 2] += _normal_gravity_mps2(lat_rad, poses.alt_m)

    spin = vehicle_to_enu.transpose(0, 2, 1) @ _rate(vehicle_to_enu)
    turning_radps = (spin[:, [2, 0, 1], [1, 2, 0]] - spin[:, [1, 2, 0], [2, 0, 1]]) / 2.0

    def in_vehicle_axes(enu: Floats) -> Floats:
        return np.asarray(np.einsum("nij,ni->nj", vehicle_to_enu, enu))

    frame_radps = in_vehicle_axes(earth_radps + transport_radps)
    return in_vehicle_axes(force_mps2), turning_radps + frame_radps


def _normal_gravity_mps2(lat_rad: Floats, alt_m: Floats) -> Floats:
    """Somigliana's formula with the free-air gradient."""
    sin2 = np.sin(lat_rad) ** 2
    at_sea_level = 9.7803253359 * (1 + 1.931853e-3 * sin2) / np.sqrt(1 - 6.69438e-3 * sin2)
    return np.asarray(at_sea_level - 3.086e-6 * alt_m)
