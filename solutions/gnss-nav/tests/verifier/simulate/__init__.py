"""Simulated drives: a route, the car's motion along it, and what its sensors record."""

from dataclasses import replace

from navscore.drive import Drive, select
from navscore.scenario import random_for
from verifier.simulate.motion import drive_along
from verifier.simulate.route import RATE_HZ
from verifier.simulate.routes import ROUTES
from verifier.simulate.sensors import record_imu, record_wheel
from verifier.simulate.sky import fixes_between_buildings
from verifier.simulate.units import UNITS

TRUTH_RATE_HZ = 2
WITH_HUMPS = ("city", "reversing", "car-park")
BETWEEN_BUILDINGS = ("downtown", "reversing")


def simulate_drive(index: int, seed: int) -> Drive:
    """Routes and units take turns, and every third drive also has ramped multipath."""
    kind = list(ROUTES)[index % len(ROUTES)]
    name = f"{kind}-{index // len(ROUTES) + 1:02}"
    rng = random_for(seed, "simulate", name)
    route = ROUTES[kind](rng)
    route.has_humps = kind in WITH_HUMPS
    unit = UNITS[index % len(UNITS)]
    motion = drive_along(route, rng)
    epochs = slice(1, -1, RATE_HZ // TRUTH_RATE_HZ)
    drive = Drive(
        name,
        record_imu(motion, rng, unit),
        record_wheel(motion, rng, unit),
        select(motion.poses, epochs),
        simulated=True,
        tunnels=tuple(route.tunnels),
        ramped_multipath=index % 3 == 0,
    )
    if kind in BETWEEN_BUILDINGS:
        return replace(drive, fixes=fixes_between_buildings(drive, rng))
    return drive
