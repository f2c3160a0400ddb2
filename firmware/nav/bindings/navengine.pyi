"""Types of the host bindings, firmware/nav/bindings/navengine.cpp."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navharness.records import Stream

def default_tuning() -> dict[str, float]: ...

class Engine:
    def __init__(self, metres_per_tick: float, tuning: Mapping[str, float] = ...) -> None: ...
    def replay(self, stream: Stream) -> NDArray[np.void]: ...
    @property
    def calibration(self) -> dict[str, Any]: ...
    @property
    def covariance(self) -> NDArray[np.float32]: ...
