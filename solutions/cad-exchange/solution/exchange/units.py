"""Units of length."""

from typing import Literal

Unit = Literal["MM", "CM", "M", "KM", "INCH", "FT", "MI", "UM", "NM"]

_MILLIMETRES = {
    "MM": 1.0,
    "CM": 10.0,
    "M": 1e3,
    "KM": 1e6,
    "INCH": 25.4,
    "FT": 304.8,
    "MI": 1_609_344.0,
    "UM": 1e-3,
    "NM": 1e-6,
}


def millimetres_in(unit: str) -> float:
    if unit not in _MILLIMETRES:
        raise ValueError(f"Unknown unit {unit!r}; use one of {', '.join(_MILLIMETRES)}")
    return _MILLIMETRES[unit]
