"""How many passes lie beyond a time limit, judged from how the slowest ones thin out."""

import math
from collections import Counter
from collections.abc import Sequence

_TAIL_SHARE, _LEAST_IN_TAIL = 0.3, 8


def mean_excess_s(passes: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Where the tail starts, and the mean of the exponential that fits it best.

    Each of `passes`, in order of time, is a time and the limit that it ran under. That limit cut
    off any longer one, so the likelihood is that of a truncated exponential.
    """
    count = min(len(passes) - 1, max(_LEAST_IN_TAIL, int(_TAIL_SHARE * len(passes))))
    start_s, tail = passes[-count - 1][0], passes[-count:]
    seen_s = sum(seconds - start_s for seconds, _ in tail)
    rooms_s = Counter(limit_s - start_s for _, limit_s in tail if limit_s > start_s)

    def expected_s(mean_s: float) -> float:
        return sum(
            times * (mean_s - room_s / math.expm1(min(room_s / mean_s, 700)))
            for room_s, times in rooms_s.items()
        )

    low_s, high_s = 1e-9 * passes[-1][0], 100 * passes[-1][0]
    for _ in range(40):
        mean_s = math.sqrt(low_s * high_s)
        low_s, high_s = (mean_s, high_s) if expected_s(mean_s) < seen_s else (low_s, mean_s)
    return start_s, low_s
