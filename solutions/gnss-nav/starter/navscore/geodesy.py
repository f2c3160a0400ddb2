"""Short displacements on the WGS-84 ellipsoid."""

import numpy as np

from navscore.drive import Floats

SEMI_MAJOR_AXIS_M = 6378137.0
ECCENTRICITY_SQUARED = 6.69437999014e-3


def wrap_deg(angle_deg: Floats) -> Floats:
    return (angle_deg + 180.0) % 360.0 - 180.0


def radii_m(lat_deg: Floats) -> tuple[Floats, Floats]:
    """Radii of curvature in the prime vertical (east) and in the meridian (north)."""
    flattening_term = 1.0 - ECCENTRICITY_SQUARED * np.sin(np.radians(lat_deg)) ** 2
    east_m = SEMI_MAJOR_AXIS_M / np.sqrt(flattening_term)
    return east_m, east_m * (1.0 - ECCENTRICITY_SQUARED) / flattening_term


def metres_per_degree(lat_deg: Floats) -> Floats:
    """Columns: of longitude, of latitude."""
    east_m, north_m = radii_m(lat_deg)
    return np.radians(np.column_stack([east_m * np.cos(np.radians(lat_deg)), north_m]))


def offset_en_m(lat_deg: Floats, lon_deg: Floats, from_lat: Floats, from_lon: Floats) -> Floats:
    """East and north from the second position to the first."""
    degrees = np.column_stack([wrap_deg(lon_deg - from_lon), lat_deg - from_lat])
    return degrees * metres_per_degree(from_lat)


def displaced(lat_deg: Floats, lon_deg: Floats, by_en_m: Floats) -> tuple[Floats, Floats]:
    degrees = by_en_m / metres_per_degree(lat_deg)
    return lat_deg + degrees[:, 1], wrap_deg(lon_deg + degrees[:, 0])
