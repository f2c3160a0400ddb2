"""What the engine's tests share: a route, the flags, and ways to tamper with samples."""

from dataclasses import replace

import numpy as np

from navscore.drive import select
from verifier.simulate.route import Route

POSITION_VALID, HEADING_VALID, DEAD_RECKONING, STANDSTILL = 1, 2, 4, 8
GNSS_FAULT, WHEEL_FAULT, IMU_FAULT = 16, 32, 64
# The receiver's drift is 1.5 m per axis, so a sound engine strays this far once in 3,000 epochs.
OPEN_SKY_M = 6.0


def town(until_s=200, start_mps=0.0):
    route = Route(start_mps, grade=0.02)
    route.hold(5)
    side = 1
    while route.elapsed_s < until_s:
        route.change_speed(14)
        route.hold(8, 10 * side)
        route.change_speed(5)
        route.turn(90 * side, radius_m=12)
        side = -side
    return route


def without(span):
    return lambda samples: select(samples, ~span.holds(samples.time_s))


def wheel_speed(span, change):
    def tamper(wheel):
        inside = span.holds(wheel.time_s)
        return replace(wheel, speed_mps=np.where(inside, change(wheel.speed_mps), wheel.speed_mps))

    return tamper


def unsigned(wheel):
    return replace(wheel, speed_mps=np.abs(wheel.speed_mps))


def position_only(fixes):
    unknown = np.nan * fixes.alt_m
    return replace(
        fixes, velocity_en_mps=np.nan * fixes.velocity_en_mps, alt_m=unknown, h_acc_m=unknown
    )
