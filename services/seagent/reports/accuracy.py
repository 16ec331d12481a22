"""How well a run localized: Acc@k and MRR, for files and for functions."""

from statistics import fmean
from typing import Any

from seagent.core.messages import grouped
from seagent.stats import CUT_OFFS, all_within, mean_interval, wilson_interval
from seagent.v1 import evaluation_pb2 as pb

_LEVELS = ("files", "functions")
_MEASURES = {**{f"acc@{k}": f"ACC@{k}" for k in CUT_OFFS}, "mrr": "MRR"}


def document(run: pb.Run, results: list[pb.Result]) -> dict[str, Any] | None:
    """Return the scores of a finished run that localized, in all and by repository."""
    if run.state != pb.RUN_STATE_COMPLETE or not run.spec.solver.localization:
        return None
    # Further attempts rank the same code again, and would only narrow the intervals.
    results = [result for result in results if not result.sample]
    by_repo = grouped(results, lambda result: result.repo)
    return _levels(results) | {"repos": {repo: _levels(by_repo[repo]) for repo in sorted(by_repo)}}


def scores(ranks: list[list[int]]) -> dict[str, Any]:
    """Score instances, given the ranks of each one's gold locations, where 0 is no rank."""
    scored = [each for each in ranks if each]
    found: dict[str, Any] = {"scored": len(scored), "left_out": len(ranks) - len(scored)}
    if not scored:
        return found | dict.fromkeys(_MEASURES)
    for k in CUT_OFFS:
        hits = sum(all_within(each, k) for each in scored)
        interval = wilson_interval(hits, len(scored))
        found[f"acc@{k}"] = {"value": hits / len(scored), "interval": interval}
    reciprocals = [max(1 / rank if rank else 0 for rank in each) for each in scored]
    return found | {"mrr": {"value": fmean(reciprocals), "interval": mean_interval(reciprocals)}}


def row(found: dict[str, Any]) -> list[str]:
    def percent(measure: dict[str, Any] | None) -> str:
        if not measure:
            return "-"
        low, high = measure["interval"]
        return f"{100 * measure['value']:.1f} ({100 * low:.0f}-{100 * high:.0f})"

    measures = (percent(found[name]) for name in _MEASURES)
    return [f"{found['scored']:,}", f"{found['left_out']:,}", *measures]


def tables(run: pb.Run, results: list[pb.Result]) -> list[tuple[list[str], list[list[str]]]]:
    """Return the headers and rows for files and for functions."""
    if not (whole := document(run, results)):
        return []
    parts = [("all", whole), *(whole["repos"].items() if len(whole["repos"]) > 1 else ())]
    return [
        (
            [level.upper(), "SCORED", "LEFT OUT", *_MEASURES.values()],
            [[name, *row(part[level])] for name, part in parts],
        )
        for level in _LEVELS
    ]


def detail(result: pb.Result) -> str:
    return "; ".join(
        f"gold {level} at {', '.join(str(rank or 'no rank') for rank in ranks)}"
        for level in _LEVELS
        if (ranks := _ranks(result, level))
    )


def _levels(results: list[pb.Result]) -> dict[str, Any]:
    return {level: scores([_ranks(result, level) for result in results]) for level in _LEVELS}


def _ranks(result: pb.Result, level: str) -> list[int]:
    if not result.HasField("gold_ranks"):  # a fault stays in the denominator
        return [0]
    return [gold.rank for gold in getattr(result.gold_ranks, level)]
