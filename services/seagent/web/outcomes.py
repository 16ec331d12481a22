"""What the page of a run of tasks shows, whether it graded them or only localized."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from seagent.core.artifacts import PATCH
from seagent.core.messages import grouped
from seagent.core.usage import cost_of
from seagent.reports import accuracy, controls, instances, scores
from seagent.reports.artifacts import has_artifact
from seagent.reports.causes import PROBLEMS, Cause, causes_of
from seagent.stats import rate
from seagent.stats.controls import is_broken
from seagent.v1 import evaluation_pb2 as pb
from seagent.web.reader import Opened
from seagent.web.tables import Row, View, table

_ROWS = 100
_NOT_APPLIED = ("no_generation", "no_apply", "infra_error")
_COLUMNS = {"id": "Instance", "outcome": "Outcome", "detail": "Detail"}
_OPTIONAL = {
    "reward": "Reward",
    "rank": "Gold file's rank",
    "cost": "Cost",
    "solving": "Solving",
    "testing": "Testing",
}


def overview(opened: Opened, view: View) -> dict[str, Any]:
    run, results, diagnoses = opened.run, opened.results, opened.diagnoses
    rows = list(map(_row, results, diagnoses, causes_of(results, diagnoses)))
    causes = _causes(rows)
    known = {k: v for k, v in _OPTIONAL.items() if any(row[k] is not None for row in rows)}
    has_patches = scores.is_graded(run) and bool(rows) and not scores.is_in_place(run)
    return {
        "headlines": list(instances.headlines(run, results)),
        "table": table(view, _COLUMNS | known, rows, _ROWS),
        "outcomes": sorted(
            {row["outcome"] for row in rows}, key=lambda name: ("resolved" not in name, name)
        ),
        "causes": causes,
        "problems": {name: PROBLEMS[name] for name, _ in causes},
        "failed": sum(errors.total() for _, errors in causes),
        "unread_because": opened.unread_because,
        "funnel": list(_funnel(rows, run.spec.attempts)) if has_patches else [],
        "by_repo": _by_repo(rows, run.spec.attempts) if has_patches else {},
        "accuracy": accuracy.tables(run, results),
        "times": {
            _OPTIONAL[name]: (sum(seconds), median(seconds))
            for name in ("solving", "testing")
            if (seconds := [row[name] for row in rows if row[name]])
        },
    }


def _row(result: pb.Result, diagnosis: pb.Diagnosis | None, cause: Cause) -> Row:
    verdict, ranks = result.verdict, [gold.rank for gold in result.gold_ranks.files]
    outcome = scores.outcome(verdict) or ("localized" if ranks else "not graded")
    detail = controls.reason(result) or scores.strict_reason(result) or scores.detail(verdict)
    detail = detail if verdict.outcome else accuracy.detail(result)
    raised = diagnosis.first.error if diagnosis else ""
    said = [verdict.reason, raised, *verdict.failed_tests, *verdict.missing_tests]
    return {
        "results": [result],
        "id": result.instance_id,
        "repo": result.repo,
        "outcome": outcome,
        "is_broken": is_broken(result),
        "cause": cause.problem,
        "error": cause.error,
        "raised": raised,
        "detail": detail,
        "reward": verdict.reward if verdict.HasField("reward") else None,
        "rank": max(ranks) if ranks and all(ranks) else None,
        "cost": cost_of(result.usage) if result.usage.calls else None,
        "solving": result.solve_seconds or None,
        "testing": verdict.seconds or None,
        "generated": outcome not in ("no_generation", "infra_error") or has_artifact(result, PATCH),
        "search": " ".join([result.instance_id, outcome, detail, *said]),
    }


def _causes(rows: list[Row]) -> list[tuple[str, Counter[str]]]:
    """Return each problem with the counts of its errors, the largest first."""
    failed = grouped((row for row in rows if row["cause"]), lambda row: row["cause"])
    counted = ((name, Counter(row["error"] for row in own)) for name, own in failed.items())
    return sorted(counted, key=lambda each: -each[1].total())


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
