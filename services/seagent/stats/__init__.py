"""How sure a measured rate is, or a change in one."""

from collections.abc import Iterable, Sequence
from math import fsum, sqrt
from statistics import NormalDist, fmean, stdev
from typing import Any

CUT_OFFS = (1, 3, 5, 10)  # the k of Acc@k
LEVEL = 0.05  # a difference with a p-value below this is called real
_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval, which stays honest near 0% and 100%."""
    if not trials:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * sqrt(successes * max(0, trials - successes) / trials + _Z**2 / 4)
    scale = trials + _Z**2
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def rate(count: int, of: int, repeats: int = 1) -> dict[str, Any]:
    """Return a share with its interval. Repeats are not independent, so they do not narrow it."""
    trials = max(1, of // max(1, repeats))
    interval = wilson_interval(count * trials / of, trials)
    return {"count": count, "of": of, "rate": count / of, "interval": interval}


def all_within(ranks: Iterable[int], k: int) -> bool:
    """Tell whether every gold location is in the top k, for Acc@k. Rank 0 means not found."""
    return all(0 < rank <= k for rank in ranks)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Return a 95% interval for the mean of values from 0 to 1, by the normal approximation."""
    if len(values) < 2:
        return 0.0, 1.0
    mean, spread = fmean(values), _Z * stdev(values) / sqrt(len(values))
    return max(0.0, mean - spread), min(1.0, mean + spread)


def paired_interval(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """Return a 95% interval for the change in a rate, from paired values from 0 to 1.

    This is Newcombe's tenth method (Statistics in Medicine 17, 1998), which joins the two Wilson
    intervals by the pairs' correlation. It does not shrink to nothing when no pair differs.
    """
    n, sums = len(before), (fsum(before), fsum(after))
    cross = n * fsum(a * b for a, b in zip(before, after, strict=True)) - sums[0] * sums[1]
    spreads = [n * fsum(v * v for v in each) - fsum(each) ** 2 for each in (before, after)]
    scale = sqrt(max(0.0, spreads[0] * spreads[1]))
    phi = (max(0.0, cross - n / 2) if cross > 0 else cross) / scale if scale > 1e-9 else 0.0
    (old, new), intervals = (each / n for each in sums), [wilson_interval(s, n) for s in sums]

    def joined(one: float, other: float) -> float:
        return sqrt(max(0.0, one**2 - 2 * phi * one * other + other**2))

    (old_low, old_high), (new_low, new_high) = intervals
    below, above = joined(new - new_low, old_high - old), joined(new_high - new, old - old_low)
    return new - old - below, new - old + above


def sign_test_p(gained: int, lost: int) -> float:
    """Return the exact two-sided p-value of so uneven a split between gains and losses."""
    changes, ways, tail = gained + lost, 1, 0
    for fewer in range(min(gained, lost) + 1):
        tail += ways
        ways = ways * (changes - fewer) // (fewer + 1)
    return min(1.0, 2 * tail / (1 << changes))


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for being so many, since some of many tests succeed by luck."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for passed, number in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - passed) * p_values[number])
        corrected[number] = min(1.0, highest)
    return corrected
