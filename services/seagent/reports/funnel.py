"""What became of each change in a mining run."""

from collections import Counter

from seagent.core.messages import enum_name, enum_names
from seagent.reports import scores
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.mining_pb2 import Drop

_MEANINGS = {
    "not_candidate": "do not touch both source and tests",
    "revert": "undo an earlier change",
    "reverted": "were undone later",
    "too_large": "are too large",
    "duplicate": "repeat an earlier fix",
    "no_environment": "have no metadata to build an image from",
    "broken": "have no passing tests even with the fix",
    "hangs": "have tests that never end without the fix",
    "no_target": "make no test pass",
    "flaky": "make only flaky tests pass",
    "infra_error": "met a fault, and are tried again next time",
    "pending": "are not done yet",
}


def fate(result: pb.Result) -> str:
    drop = result.finding.drop
    return scores.outcome(result.verdict) or (enum_name(Drop, drop) if drop else "task")


def in_order(results: list[pb.Result]) -> list[pb.Result]:
    return sorted(results, key=lambda result: result.finding.commit_time.seconds)


def tasks(results: list[pb.Result]) -> list[pb.Result]:
    return [result for result in in_order(results) if fate(result) == "task"]


def funnel(run: pb.Run, results: list[pb.Result]) -> list[tuple[str, int, int, str]]:
    """Return each step with how many changes it took out, how many it left, and its meaning."""
    left, taken = run.provenance.dataset_size, Counter(map(fate, results))
    taken["not_candidate"], taken["pending"] = (
        left - run.counts.total,
        run.counts.total - len(results),
    )
    steps = []
    for name in ("not_candidate", *enum_names(Drop), "infra_error", "pending"):
        left -= taken[name]
        steps.append((name, taken[name], left, _MEANINGS[name]))
    return steps
