"""Simulated drives: a route, the car's motion along it, and what its sensors record."""

from navscore.drive import Drive, select
from navscore.scenario import random_for
from verifier.simulate.motion import drive_along
from verifier.simulate.route import RATE_HZ
from verifier.simulate.routes import ROUTES
from verifier.simulate.sensors import record_imu, record_wheel

TRUTH_RATE_HZ = 2


def simulate_drive(index: int, seed: int) -> Drive:
    """The kinds of route take turns, and every third drive also has ramped multipath."""
    kind = list(ROUTES)[index % len(ROUTES)]
    name = f"{kind}-{index // len(ROUTES) + 1:02}"
    rng = random_for(seed, "simulate", name)
    route = ROUTES[kind](rng)
    motion = drive_along(route, rng)
    epochs = slice(1, -1, RATE_HZ // TRUTH_RATE_HZ)
    return Drive(
        name,
        record_imu(motion, rng),
        record_wheel(motion, rng),
        select(motion.poses, epochs),
        simulated=True,
        tunnels=tuple(route.tunnels),
        ramped_multipath=index % 3 == 0,
    )
