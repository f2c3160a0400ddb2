"""What the game sends and takes. Angles are in radians, and left is positive."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Frame = NDArray[np.uint8]
Records = NDArray[np.void]

FRAME_SHAPE = (192, 320, 3)
FRAME_BYTES = 192 * 320 * 3
FRAME_S = 0.05
LAPS = 3


def _doubles(names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.float64) for name in names.split()])


CENTRE_LINE = _doubles("station_m x_m y_m z_m heading_rad bank_rad width_m friction")
STATE = _doubles(
    "time_s x_m y_m z_m yaw_rad pitch_rad roll_rad forward_m_s left_m_s yaw_rate_rad_s"
    " station_m offset_m angle_rad raced_m engine_rad_s damage penalty_s finished"
    " retired steer throttle brake gear"
)


class Controls(NamedTuple):
    steer: float = 0.0
    throttle: float = 0.0
    brake: float = 0.0
    gear: int = 0


@dataclass(frozen=True)
class Road:
    """The centre line, at equal steps of about a metre from the start line."""

    length_m: float
    points: Records

    def along(self, values: Array, stations_m: Array) -> Array:
        """`values`, one for each point, at any stations. They wrap round the lap."""
        return np.interp(stations_m, self.points["station_m"], values, period=self.length_m)
