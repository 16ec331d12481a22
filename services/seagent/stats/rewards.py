"""What results have earned, and how sure their mean is."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, stdev

from seagent.stats import paired_interval, wilson_interval
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR


def reward_of(result: Result) -> float | None:
    """A patch earns 1 if it is strictly resolved. A fault is never a reward."""
    if result.in_place:
        return result.verdict.reward if result.verdict.HasField("reward") else None
    is_known = result.HasField("strict_resolved") and result.verdict.outcome != OUTCOME_INFRA_ERROR
    return float(result.strict_resolved) if is_known else None


def rewards_of(result: Result) -> dict[str, float]:
    reward = reward_of(result)
    return dict(sorted(result.verdict.rewards.items())) or (
        {} if reward is None else {"reward": reward}
    )


def _are_shares(values: Sequence[float]) -> bool:
    return all(0 <= value <= 1 for value in values)


def interval(values: Sequence[float]) -> tuple[float, float]:
    """Return a 95% interval for the mean of independent values.

    For values from 0 to 1 it is Wilson's, which holds even if all are equal, and errs on the wide
    side for fractions.
    """
    return (
        wilson_interval(sum(values), len(values))
        if _are_shares(values)
        else _normal_interval(values)
    )


def change_interval(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    if _are_shares([*before, *after]):
        return paired_interval(before, after)
    return _normal_interval([new - old for old, new in zip(before, after, strict=True)])


def _normal_interval(values: Sequence[float]) -> tuple[float, float]:
    spread = stdev(values) / sqrt(len(values)) if len(values) > 1 else 0
    mean, half = fmean(values), NormalDist().inv_cdf(0.975) * spread
    return mean - half, mean + half
