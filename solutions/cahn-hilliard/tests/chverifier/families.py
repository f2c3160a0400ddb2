"""The families of manufactured solutions.

Each gives the definitions of `shape`, in xx = x / R, yy = y / R and s = t / T. No shape is a rigid
motion or a multiple of its initial state, and each gains a wave that is absent at t = 0, so
neither the initial state nor the forcing at one time gives the final state.
"""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Setting:
    """In outer radii. With `bursts`, an interface creeps and leaps forward that many times."""

    hole: complex
    hole_radius: float
    epsilon: float
    bursts: int = 0

    @property
    def width(self) -> float:
        """Of the equilibrium profile, tanh(distance / width)."""
        return math.sqrt(2) * self.epsilon


Family = Callable[[Setting, Random], dict[str, str]]


def front(setting: Setting, draw: Random) -> dict[str, str]:
    """A wavy front crosses the ring from edge to edge, and its waves travel along it."""
    heading, travel = _angle(draw), _travel(setting, draw)
    wavenumber = draw.uniform(2.5, 4)
    bend = f"{draw.uniform(0.25, 0.4) / wavenumber} * sin({wavenumber} * across + {_phase(draw)})"
    return {
        "across": _along(heading + math.pi / 2),
        "distance": f"{_along(heading)} - {draw.uniform(-0.25, 0.25) - travel / 2} + {bend}"
        f" - {travel} * progress",
        **_interface(setting, draw),
    }


def drop(setting: Setting, draw: Random) -> dict[str, str]:
    """An oval drop on the wide side grows, drifts and meets the edges."""
    wide_side = cmath.phase(-setting.hole) + draw.uniform(-0.8, 0.8)
    centre = cmath.rect(draw.uniform(0.45, 0.7), wide_side)
    drift = cmath.rect(0.3 * setting.width, _angle(draw))
    axis, stretch = _angle(draw), draw.uniform(0.75, 0.9)
    # Rounding the cone's tip off at this scale keeps the distance analytic.
    core = 0.25
    radius = math.hypot(draw.uniform(0.3, 0.4), core)
    return {
        "u": f"xx - {centre.real} - {drift.real} * s",
        "v": f"yy - {centre.imag} - {drift.imag} * s",
        "distance": f"sqrt(({_along(axis, 'u', 'v')})^2 + {core**2}"
        f" + ({stretch} * ({_along(axis + math.pi / 2, 'u', 'v')}))^2)"
        f" - {radius} - {_travel(setting, draw)} * progress",
        **_interface(setting, draw),
    }


def collar(setting: Setting, draw: Random) -> dict[str, str]:
    """A lobed collar round the hole turns as it spreads outwards."""
    lobes = draw.randint(2, 4)
    radius = setting.hole_radius + draw.uniform(0.05, 0.12)
    return {
        **_about(setting.hole),
        "distance": f"rho * (1 + {draw.uniform(0.15, 0.25) / lobes}"
        f" * cos({lobes} * phi + {_phase(draw)})) - {radius} - {_travel(setting, draw)} * progress",
        **_interface(setting, draw),
    }


def waves(_: Setting, draw: Random) -> dict[str, str]:
    """Three crossing waves modulate one another, in one phase and out of the spinodal range."""
    first, second, third = (_wave(draw, 4, 9) for _ in range(3))
    mixture = f"0.14 * {first} * exp(0.5 * {second}) + 0.08 * {third}"
    return {"shape": f"{draw.choice((-1, 1))} * ({draw.uniform(0.85, 1)} + {mixture})"}


def source(setting: Setting, draw: Random) -> dict[str, str]:
    """A pole and a logarithm inside the hole make a layer at its edge."""
    pole = setting.hole + cmath.rect(draw.uniform(0.2, 0.4) * setting.hole_radius, _angle(draw))
    near = f"({setting.hole_radius} / rho)"
    layer = f"0.12 * {near}^2 * cos(2 * phi + {_phase(draw)})"
    halo = f"0.06 * log({near}) * sin({_phase(draw)})"
    mean = draw.choice((-1, 1)) * draw.uniform(0.9, 1.05)
    return {**_about(pole), "shape": f"{mean} + {layer} + {halo} + 0.1 * {_wave(draw, 3, 6)}"}


def solution_fields(family: Family, setting: Setting, draw: Random) -> dict[str, object]:
    """The `solution` and `define` of an instance file."""
    return {
        "solution": f"shape + {draw.uniform(0.02, 0.04)} * s * {_wave(draw, 2, 5)}",
        "define": {
            "xx": "x / outer_radius",
            "yy": "y / outer_radius",
            "s": "t / final_time",
            **family(setting, draw),
        },
    }


def _interface(setting: Setting, draw: Random) -> dict[str, str]:
    """The profile is a little off equilibrium; at equilibrium f would be nearly dc/dt."""
    width = draw.uniform(0.93, 0.99) * setting.width
    return {
        "progress": _leaps(setting.bursts, draw) if setting.bursts else _glide(draw),
        "shape": f"{draw.choice((-1, 1))} * (1 + 0.03 * {_wave(draw, 1, 3)})"
        f" * tanh(distance / {width})",
    }


def _glide(draw: Random) -> str:
    return f"s + {draw.uniform(-0.25, 0.25)} * s * (1 - s)"


def _leaps(count: int, draw: Random) -> str:
    """From 0 to 1, nearly all of it in leaps. The last ends too late for its errors to decay."""
    times = [(k + draw.uniform(0.3, 0.7)) / count for k in range(count - 1)]
    times.append(draw.uniform(0.93, 0.96))
    leaps = (f"tanh((s - {time}) / {draw.uniform(0.014, 0.017)})" for time in times)
    return f"0.45 + 0.1 * s + {0.45 / count} * ({' + '.join(leaps)})"


def _travel(setting: Setting, draw: Random) -> float:
    return draw.uniform(3.7, 4) * setting.width * max(1, 0.8 * setting.bursts)


def _wave(draw: Random, least_wavenumber: float, most: float) -> str:
    wavenumber = draw.uniform(least_wavenumber, most)
    return f"sin({wavenumber} * ({_along(_angle(draw))}) + {_phase(draw)})"


def _phase(draw: Random) -> str:
    return f"{_angle(draw)} + {draw.choice((-1, 1)) * draw.uniform(0.8, 1.6)} * s"


def _about(centre: complex) -> dict[str, str]:
    u, v = f"xx - {centre.real}", f"yy - {centre.imag}"
    return {"rho": f"hypot({u}, {v})", "phi": f"atan2({v}, {u})"}


def _along(angle: float, x: str = "xx", y: str = "yy") -> str:
    return f"{math.cos(angle)} * {x} + {math.sin(angle)} * {y}"


def _angle(draw: Random) -> float:
    return draw.uniform(0, 2 * math.pi)
