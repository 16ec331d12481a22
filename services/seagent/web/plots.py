"""Lays out a leaderboard's scores against their costs. Every place is a share of the plot."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor, log10

from seagent.reports.leaderboards import cost_per_attempt
from seagent.v1 import comparison_pb2 as pb

_STRIP = 0.2  # of the width, for the runs that have no cost to plot
_MOST_TICKS = 5


@dataclass(frozen=True)
class Point:
    standing: pb.Standing
    x: float
    y: float
    ends: tuple[float, float]  # of its interval


@dataclass(frozen=True)
class Plot:
    points: list[Point]
    strip: float
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]


def score_against_cost(board: pb.Leaderboard) -> Plot:
    costs = list(map(cost_per_attempt, board.standings))
    paid = [cost for cost in costs if cost and cost > 0]
    unpriced = len(costs) - len(paid)
    strip = (_STRIP if paid else 1) if unpriced else 0
    x_of, x_ticks = _cost_axis(paid or [1], strip)
    y_of, y_ticks = _score_axis([each.score for each in board.standings])
    in_strip = (strip * (number + 1) / (unpriced + 1) for number in range(unpriced))
    points = [
        Point(
            each,
            x_of(cost) if cost and cost > 0 else next(in_strip),
            y_of(each.score.value),
            (y_of(each.score.low), y_of(each.score.high)),
        )
        for each, cost in zip(board.standings, costs, strict=True)
    ]
    return Plot(points, strip, x_ticks if paid else {}, y_ticks)


def _cost_axis(
    costs: list[float], start: float
) -> tuple[Callable[[float], float], dict[str, float]]:
    """It is logarithmic, since models' prices differ by powers of ten."""
    low, high = floor(log10(min(costs))), floor(log10(max(costs))) + 1

    def place(cost: float) -> float:
        share = (log10(cost) - low) / (high - low)
        return start + (1 - start) * (0.08 + 0.88 * share)

    powers = range(low, high + 1, ceil((high - low + 1) / _MOST_TICKS))
    return place, {f"${10**power:,.{max(0, -power)}f}": place(10**power) for power in powers}


def _score_axis(scores: list[pb.Estimate]) -> tuple[Callable[[float], float], dict[str, float]]:
    least, most = min(0, *(each.low for each in scores)), max(0.01, *(each.high for each in scores))
    rough = (most - least) / _MOST_TICKS
    unit = 10 ** floor(log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    low, high = floor(least / step), ceil(round(most / step, 9))

    def place(score: float) -> float:
        return float(1 - (score / step - low) / (high - low))

    return place, {f"{100 * n * step:,g}": place(n * step) for n in range(low, high + 1)}
