"""The records of nav.h as numpy types, and a drive made of them."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

IMU = np.dtype([("time_us", "<u4"), ("accel_mps2", "<f4", (3,)), ("gyro_radps", "<f4", (3,))])
WHEEL = np.dtype([("time_us", "<u4"), ("ticks", "<u2"), ("direction", "<i2")])
GNSS = np.dtype(
    [
        ("time_us", "<u4"),
        ("flags", "<u4"),
        ("lat_e7", "<i4"),
        ("lon_e7", "<i4"),
        ("alt_m", "<f4"),
        ("vel_east_mps", "<f4"),
        ("vel_north_mps", "<f4"),
        ("h_acc_m", "<f4"),
    ]
)
SOLUTION = np.dtype(
    [
        ("flags", "<u4"),
        ("lat_e7", "<i4"),
        ("lon_e7", "<i4"),
        ("heading_rad", "<f4"),
        ("speed_mps", "<f4"),
        ("cov_east_m2", "<f4"),
        ("cov_north_m2", "<f4"),
        ("cov_east_north_m2", "<f4"),
        ("heading_sigma_rad", "<f4"),
    ]
)


class Kind(IntEnum):
    """The sensor that a sample comes from, and so the function of the engine that takes it."""

    IMU = 0
    WHEEL = 1
    GNSS = 2


DTYPES = {Kind.IMU: IMU, Kind.WHEEL: WHEEL, Kind.GNSS: GNSS}


@dataclass(frozen=True)
class Stream:
    """Everything that the engine is given during one drive."""

    metres_per_tick: float
    imu: NDArray[np.void]
    wheel: NDArray[np.void]
    gnss: NDArray[np.void]
    order: NDArray[np.uint8]
    """A Kind per sample in order of arrival; each stands for the next record of that kind."""
    report: NDArray[np.bool_]
    """Per IMU sample, whether its solution comes back."""

    def __post_init__(self) -> None:
        for kind in Kind:
            records = self.records(kind)
            if records.dtype != DTYPES[kind] or records.ndim != 1:
                raise ValueError(f"{kind.name.lower()} must be a vector of records.{kind.name}")
            arrivals = np.count_nonzero(self.order == kind)
            if arrivals != len(records):
                raise ValueError(
                    f"order names {arrivals} {kind.name} samples, but there are {len(records)}"
                )
        if len(self.order) != len(self.imu) + len(self.wheel) + len(self.gnss):
            raise ValueError("order holds a value that is not a Kind")
        if self.report.dtype != np.bool_ or self.report.shape != self.imu.shape:
            raise ValueError("report must hold one bool per IMU sample")

    def records(self, kind: Kind) -> NDArray[np.void]:
        return (self.imu, self.wheel, self.gnss)[kind]
