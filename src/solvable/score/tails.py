"""How many passes lie beyond a time limit, judged from the shape of those within it."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Sequence

_MOST_POINTS = 100
_ROOT_TWO = math.sqrt(2)
# Each gives the log density and the distribution of a standardised log time.
_Shape = tuple[Callable[[float], float], Callable[[float], float]]
_LOG_NORMAL: _Shape = (lambda z: -z * z / 2 - 0.9189385, lambda z: math.erfc(-z / _ROOT_TWO) / 2)
_WEIBULL: _Shape = (
    lambda z: z - math.exp(min(z, 30)),
    lambda z: -math.expm1(-math.exp(min(z, 30))),
)


def share_within(passes: Sequence[tuple[float, float]], limit_s: float) -> float:
    """The share of all passes that take at most `limit_s`, by the likelier of two shapes.

    Each of `passes` is a time and the limit that it ran under, which cut off any longer one.
    """
    logs = sorted(math.log(max(seconds, 1e-3)) for seconds, _ in passes)
    count = min(len(logs), _MOST_POINTS)
    points = [logs[(2 * index + 1) * len(logs) // (2 * count)] for index in range(count)]
    cuts = Counter(round(math.log(max(cut_s, 1e-3)), 2) for _, cut_s in passes)
    start = (statistics.fmean(points), math.log(max(statistics.pstdev(points), 0.01)))

    def fit(shape: _Shape) -> tuple[float, float]:
        log_density, distribution = shape

        def likelihood(centre: float, log_spread: float) -> float:
            scale = math.exp(-log_spread)
            seen = sum(log_density((point - centre) * scale) for point in points) / count
            within = sum(
                weight * math.log(max(distribution((cut - centre) * scale), 1e-300))
                for cut, weight in cuts.items()
            )
            return seen - log_spread - within / len(logs)

        best, centre, log_spread = _climb(likelihood, *start)
        return best, distribution((math.log(max(limit_s, 1e-3)) - centre) * math.exp(-log_spread))

    return max(fit(_LOG_NORMAL), fit(_WEIBULL))[1]


def _climb(
    height: Callable[[float, float], float], x: float, y: float
) -> tuple[float, float, float]:
    """A compass search, which two smooth parameters do not outgrow."""
    best, step = (height(x, y), x, y), 0.25
    for _ in range(80):
        _, x, y = best
        near = ((x + step, y), (x - step, y), (x, y + step), (x, max(y - step, -6)))
        if (higher := max((height(*point), *point) for point in near))[0] > best[0]:
            best = higher
        elif (step := step / 2) < 0.004:
            break
    return best
