"""The kinds of drive."""

import math
from collections.abc import Callable, Mapping

from numpy.random import Generator

from verifier.simulate.route import Route

DURATION_S = 210.0
"""Routes run on to the end of the manoeuvre that passes this."""


def city(rng: Generator) -> Route:
    route = _start(rng, rng.uniform(8, 14), grade=0.015)
    while route.elapsed_s < DURATION_S:
        _block(route, rng)
        if rng.random() < 0.5 or route.speed_mps.min() > 0:
            route.stop(rng.uniform(3, 15))
        _corner(route, rng)
    return route


def motorway(rng: Generator) -> Route:
    route = _start(rng, rng.uniform(22, 33), grade=0.015)
    while route.elapsed_s < DURATION_S:
        route.change_speed(rng.uniform(22, 34), peak_accel_mps2=1.2)
        _bend(route, rng, rng.uniform(8, 25), lateral_mps2=rng.uniform(0.1, 1.0))
        if rng.random() < 0.5:
            lane_change_deg = _either_way(rng) * 2.5
            route.hold(3.0, lane_change_deg)
            route.hold(3.0, -lane_change_deg)
    return route


def hills(rng: Generator) -> Route:
    route = _start(rng, rng.uniform(10, 18), grade=0.06)
    while route.elapsed_s < DURATION_S:
        route.change_speed(rng.uniform(11, 20))
        for _ in range(2):
            _bend(route, rng, rng.uniform(5, 10), lateral_mps2=rng.uniform(0.5, 2.5))
        if rng.random() < 0.4:
            route.change_speed(rng.uniform(5, 7))
            route.turn(_either_way(rng) * rng.uniform(140, 180), radius_m=rng.uniform(14, 22))
    return route


def reversing(rng: Generator) -> Route:
    # The unit may wake when the car is already backing out.
    route = Route(0.0 if rng.random() < 0.7 else -rng.uniform(1.5, 2.5), grade=0.015)
    route.hold(rng.uniform(2, 8))
    while route.elapsed_s < DURATION_S:
        # Out of a parking space, or a long way back down a lane.
        if route.present_speed_mps == 0.0:
            route.change_speed(-rng.uniform(1.5, 3.8))
        route.hold(rng.uniform(1, 10))
        route.turn(_either_way(rng) * rng.uniform(40, 90), radius_m=rng.uniform(6, 9))
        route.stop(rng.uniform(1, 3))
        _block(route, rng)
        _corner(route, rng)
        _block(route, rng)
        route.stop(rng.uniform(1, 4))
    return route


def tunnel(rng: Generator) -> Route:
    route = _start(rng, rng.uniform(14, 22), grade=0.03)
    _wind_until(route, rng, rng.uniform(95, 115))
    for _ in range(rng.integers(1, 3)):
        with route.tunnel():
            duration_s = rng.uniform(30, 60)
            for share in (0.6, 0.4):
                _bend(route, rng, share * duration_s, lateral_mps2=rng.uniform(0.5, 1.5))
        _wind_until(route, rng, route.elapsed_s + 20)
    _wind_until(route, rng, DURATION_S)
    return route


def downtown(rng: Generator) -> Route:
    """Slow, with long waits at the lights."""
    route = _start(rng, rng.uniform(5, 10), grade=0.01)
    while route.elapsed_s < DURATION_S + 40:
        for _ in range(2):
            route.change_speed(rng.uniform(5, 11), peak_accel_mps2=rng.uniform(1.0, 2.0))
            _bend(route, rng, rng.uniform(8, 16), lateral_mps2=rng.uniform(0.0, 0.2))
        route.stop(rng.uniform(5, 30))
        _corner(route, rng)
    return route


def long_tunnel(rng: Generator) -> Route:
    route = _start(rng, rng.uniform(14, 22), grade=0.02)
    _wind_until(route, rng, rng.uniform(110, 140))
    with route.tunnel():
        # The last bend and change of speed take up to 35 s more.
        end_s = route.elapsed_s + rng.uniform(90, 265)
        while route.elapsed_s < end_s:
            route.change_speed(rng.uniform(14, 24), peak_accel_mps2=1.0)
            _bend(route, rng, rng.uniform(10, 19), lateral_mps2=rng.uniform(0.0, 0.7))
    _wind_until(route, rng, route.elapsed_s + 35)
    return route


def car_park(rng: Generator) -> Route:
    """Up or down by straight or spiral ramps, backwards into a bay, and out again."""
    route = _start(rng, rng.uniform(8, 14), grade=0.005)
    while route.elapsed_s < 100:
        _block(route, rng)
        _corner(route, rng)
    slope, side = _either_way(rng) * rng.uniform(0.1, 0.16), _either_way(rng)
    spiral, floors = rng.random() < 0.5, rng.integers(1, 4)

    def change_floors(way: float) -> None:
        route.change_speed(rng.uniform(3.2, 4.2))
        for _ in range(floors):
            with route.ramp(way * slope):
                if spiral:
                    route.turn(way * side * 180, radius_m=9)
                else:
                    route.hold(8)
            route.turn(way * side * 180, radius_m=7)
            route.hold(rng.uniform(2, 5))

    with route.tunnel():
        change_floors(1.0)
        route.stop(rng.uniform(1, 3))
        route.change_speed(-rng.uniform(1.0, 1.8))
        route.turn(side * 90, radius_m=5)
        route.stop(rng.uniform(5, 30))
        change_floors(-1.0)
    end_s = route.elapsed_s + 35
    while route.elapsed_s < end_s:
        _block(route, rng)
    return route


ROUTES: Mapping[str, Callable[[Generator], Route]] = {
    kind.__name__.replace("_", "-"): kind
    for kind in (city, motorway, hills, reversing, tunnel, downtown, long_tunnel, car_park)
}


def _either_way(rng: Generator) -> float:
    return 1.0 if rng.random() < 0.5 else -1.0


def _start(rng: Generator, cruise_mps: float, grade: float) -> Route:
    """Half of the drives begin parked, and half at speed."""
    route = Route(0.0 if rng.random() < 0.5 else cruise_mps, grade)
    route.hold(rng.uniform(2, 12))
    return route


def _bend(route: Route, rng: Generator, duration_s: float, lateral_mps2: float) -> None:
    turn_rad = 0.7 * duration_s * lateral_mps2 / route.present_speed_mps
    route.hold(duration_s, _either_way(rng) * math.degrees(turn_rad))


def _wind_until(route: Route, rng: Generator, end_s: float) -> None:
    while route.elapsed_s < end_s:
        route.change_speed(rng.uniform(13, 23), peak_accel_mps2=1.5)
        _bend(route, rng, rng.uniform(6, 10), lateral_mps2=rng.uniform(0.3, 1.8))


def _block(route: Route, rng: Generator) -> None:
    route.change_speed(rng.uniform(8, 15), peak_accel_mps2=rng.uniform(1.5, 2.5))
    _bend(route, rng, rng.uniform(5, 16), lateral_mps2=rng.uniform(0.0, 0.4))


def _corner(route: Route, rng: Generator) -> None:
    route.change_speed(rng.uniform(3.5, 5.5))
    route.turn(_either_way(rng) * rng.uniform(70, 110), radius_m=rng.uniform(9, 15))
