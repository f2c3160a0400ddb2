"""The intervals that calibration and scoring share. SciPy is loaded late, since that takes long."""


def exact_interval(passes: float, runs: float, confidence: float = 0.95) -> tuple[float, float]:
    """Clopper and Pearson's two-sided interval for a rate. The counts need not be whole."""
    from scipy.special import betaincinv

    tail, failures = (1 - confidence) / 2, runs - passes
    return (
        float(betaincinv(passes, failures + 1, tail)) if passes > 0 else 0.0,
        float(betaincinv(passes + 1, failures, 1 - tail)) if failures > 0 else 1.0,
    )


def t_tails(statistic: float, degrees: float) -> float:
    """The chance that Student's t is at least this far from 0."""
    from scipy.special import stdtr

    return 2 * float(stdtr(degrees, -abs(statistic)))


def t_bound(degrees: float, confidence: float = 0.95) -> float:
    """Student's t lies within this distance of 0 with that confidence."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, (1 + confidence) / 2))
