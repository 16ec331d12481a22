"""What the pages of a mining run and of its candidates show."""

import json
from typing import Any

from seagent.core.artifacts import ROW
from seagent.reports import mining
from seagent.reports.artifacts import read_artifact
from seagent.reports.funnel import fate, funnel, in_order
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.web.patches import patch_lines
from seagent.web.reader import Opened
from seagent.web.tables import View, table

_COLUMNS = {"id": "Candidate", "outcome": "Result", "subject": "Subject", "detail": "Details"}
_PAGE = 100


def overview(opened: Opened, view: View) -> dict[str, Any]:
    run, results = opened.run, opened.results
    rows = [
        {
            "results": [result],
            "id": result.instance_id,
            "repo": result.repo,
            "outcome": fate(result),
            "subject": result.finding.subject,
            "detail": mining.detail(result),
            "search": f"{result.instance_id} {result.finding.subject} {mining.detail(result)}",
        }
        for result in in_order(results)
    ]
    return {
        "headline": mining.headline(run, results),
        "funnel": [step for step in funnel(run, results) if step[1]],
        "outcomes": sorted(set(map(fate, results))),
        "table": table(view, _COLUMNS, rows, _PAGE),
    }


async def details(
    stub: EvaluationServiceStub, run: pb.Run, found: pb.GetResultResponse, _: int
) -> dict[str, Any]:
    """A candidate that was dropped has no row."""
    row = json.loads((await read_artifact(stub, run.run_id, found.result, ROW)).data or b"{}")
    tests = row.get("test_patch", "").encode(errors="surrogateescape")
    return {
        "row": row,
        "fix": patch_lines(found.gold_patch, found.gold_patch_size) or "It was not stored.",
        "tests": patch_lines(tests, len(tests)),
    }
