"""The values of a mining run's page."""

from typing import Any

from seagent.core import artifacts
from seagent.reports import mining
from seagent.reports.funnel import fate, funnel, in_order
from seagent.v1 import evaluation_pb2 as pb
from seagent.web.tables import View, table

_COLUMNS = {"id": "Candidate", "outcome": "Result", "subject": "Subject", "detail": "Details"}
_PAGE = 100


def overview(run: pb.Run, results: list[pb.Result], view: View) -> dict[str, Any]:
    rows = [
        {
            "id": result.instance_id,
            "repo": result.repo,
            "outcome": fate(result),
            "subject": result.finding.subject,
            "detail": mining.detail(result),
            "has_log": any(artifact.name == artifacts.LOG for artifact in result.artifacts),
            "search": f"{result.instance_id} {result.finding.subject} {mining.detail(result)}",
        }
        for result in in_order(results)
    ]
    return {
        "headline": mining.headline(run, results),
        "funnel": [step for step in funnel(run, results) if step[1]],
        "fates": sorted(set(map(fate, results))),
        "table": table(view, _COLUMNS, rows, _PAGE),
    }
