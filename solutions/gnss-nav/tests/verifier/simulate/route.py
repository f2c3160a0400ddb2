"""A driver's actions, one after another, as speed and path curvature over time."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from navscore.drive import Floats, Span

RATE_HZ = 100


class Route:
    def __init__(self, speed_mps: float, grade: float) -> None:
        self.grade = grade
        """RMS slope of the road."""
        self.tunnels: list[Span] = []
        self.has_humps = False
        self.ramps: list[tuple[Span, float]] = []
        """Each with its slope, on top of the road's."""
        self._speed_mps = [np.array([speed_mps])]
        self._curvature_per_m = [np.zeros(1)]

    @property
    def speed_mps(self) -> Floats:
        """Of the rear axle; negative in reverse."""
        return np.concatenate(self._speed_mps)

    @property
    def curvature_per_m(self) -> Floats:
        """Positive when steering left."""
        return np.concatenate(self._curvature_per_m)

    @property
    def elapsed_s(self) -> float:
        return sum(map(len, self._speed_mps)) / RATE_HZ

    @property
    def present_speed_mps(self) -> float:
        return float(self._speed_mps[-1][-1])

    def change_speed(self, to_mps: float, peak_accel_mps2: float = 2.0) -> None:
        from_mps = self.present_speed_mps
        phase = _phase(max(1.5, np.pi / 2 * abs(to_mps - from_mps) / peak_accel_mps2))
        self._speed_mps.append(to_mps + (from_mps - to_mps) * (1 + np.cos(np.pi * phase)) / 2)
        self._curvature_per_m.append(np.zeros_like(phase))

    def hold(self, duration_s: float, turn_deg: float = 0.0) -> None:
        """Keeps the speed, and turns by this much with the wheel wound smoothly on and off."""
        phase = _phase(duration_s)
        speed_mps = np.full_like(phase, self.present_speed_mps)
        steering = np.sin(np.pi / 2 * np.minimum(1.0, np.minimum(phase, 1 - phase) / 0.3)) ** 2
        yaw_rate_radps = np.radians(turn_deg) * RATE_HZ * steering / steering.sum()
        self._speed_mps.append(speed_mps)
        self._curvature_per_m.append(yaw_rate_radps / speed_mps if turn_deg else 0.0 * phase)

    def turn(self, turn_deg: float, radius_m: float) -> None:
        arc_m = abs(np.radians(turn_deg)) * radius_m
        # Winding the wheel on and off takes 30% of the turning away.
        self.hold(max(3.0, arc_m / abs(self.present_speed_mps) / 0.7), turn_deg)

    def stop(self, duration_s: float) -> None:
        self.change_speed(0.0, peak_accel_mps2=2.5)
        self.hold(duration_s)

    @contextmanager
    def tunnel(self) -> Iterator[None]:
        start_s = self.elapsed_s
        yield
        self.tunnels.append(Span(start_s, self.elapsed_s))

    @contextmanager
    def ramp(self, slope: float) -> Iterator[None]:
        start_s = self.elapsed_s
        yield
        self.ramps.append((Span(start_s, self.elapsed_s), slope))


def _phase(duration_s: float) -> Floats:
    count = round(duration_s * RATE_HZ)
    return np.arange(1.0, count + 1.0) / count
