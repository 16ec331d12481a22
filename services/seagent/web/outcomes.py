"""What the page of a SWE-bench or localization run shows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from seagent.core.artifacts import PATCH
from seagent.core.usage import cost_of
from seagent.reports import accuracy, controls, instances, scores
from seagent.reports.artifacts import has_artifact
from seagent.stats import rate
from seagent.v1 import evaluation_pb2 as pb
from seagent.web.tables import Row, View, table

_ROWS = 100
_NOT_APPLIED = ("no_generation", "no_apply", "infra_error")


def overview(run: pb.Run, results: list[pb.Result], view: View) -> dict[str, Any]:
    rows = list(map(_row, results))
    columns = {"id": "Instance", "outcome": "Outcome", "detail": "Detail"}
    optional = {
        "rank": "Gold file's rank",
        "cost": "Cost",
        "solving": "Solving",
        "testing": "Testing",
    }
    columns |= {name: title for name, title in optional.items() if any(row[name] for row in rows)}
    has_patches = scores.is_graded(run) and bool(rows) and not scores.is_in_place(run)
    return {
        "headlines": list(instances.headlines(run, results)),
        "table": table(view, columns, rows, _ROWS),
        "outcomes": sorted(
            {row["outcome"] for row in rows}, key=lambda name: ("resolved" not in name, name)
        ),
        "funnel": list(_funnel(rows, run.spec.attempts)) if has_patches else [],
        "by_repo": _by_repo(rows, run.spec.attempts) if has_patches else {},
        "accuracy": accuracy.tables(run, results),
        "times": {
            title: (sum(seconds), median(seconds))
            for name, title in (("solving", "Solving"), ("testing", "Testing"))
            if (seconds := [row[name] for row in rows if row[name]])
        },
    }


def _row(result: pb.Result) -> Row:
    verdict, ranks = result.verdict, [gold.rank for gold in result.gold_ranks.files]
    outcome = scores.outcome(verdict) or ("localized" if ranks else "not graded")
    detail = controls.reason(result) or scores.strict_reason(result) or scores.detail(verdict)
    detail = detail if verdict.outcome else accuracy.detail(result)
    return {
        "id": result.instance_id,
        "attempt": result.sample,
        "repo": result.repo,
        "outcome": outcome,
        "detail": detail,
        "rank": max(ranks) if ranks and all(ranks) else None,
        "cost": cost_of(result.usage),
        "solving": result.solve_seconds or None,
        "testing": verdict.seconds or None,
        "generated": outcome not in ("no_generation", "infra_error") or has_artifact(result, PATCH),
        "search": " ".join([result.instance_id, outcome, detail, *verdict.failed_tests]),
    }


def _funnel(rows: list[Row], attempts: int) -> Iterator[dict[str, Any]]:
    """Yield each stage's share of the finished instances, and the outcomes of those lost there."""
    stages: dict[str, Callable[[Row], bool]] = {
        "Generated": lambda row: row["generated"],
        "Applied": lambda row: row["outcome"] not in _NOT_APPLIED,
        "Resolved": lambda row: row["outcome"] == "resolved",
    }
    left = rows
    for name, passes in stages.items():
        lost = Counter(row["outcome"] for row in left if not passes(row))
        left = list(filter(passes, left))
        yield rate(len(left), len(rows), attempts) | {
            "name": name,
            "lost": dict(lost.most_common()),
        }


def _by_repo(rows: list[Row], attempts: int) -> dict[str, dict[str, Any]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        counts[row["repo"]][row["outcome"]] += 1
    return {
        repo: rate(each["resolved"], each.total(), attempts) | {"outcomes": each}
        for repo, each in sorted(counts.items())
    }
