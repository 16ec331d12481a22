"""The comparison of two runs, and of their work on one id."""

from typing import Any

from fastapi import APIRouter, Request, Response

from seagent.core.artifacts import PATCH
from seagent.core.errors import NotFoundError
from seagent.reports import comparisons
from seagent.reports.artifacts import read_artifact
from seagent.stats.answers import turn_id
from seagent.v1 import evaluation_pb2 as pb
from seagent.web import texts
from seagent.web.kinds import kind_of
from seagent.web.pages import page
from seagent.web.reader import Reader, Reading

router = APIRouter()

_ATTEMPTS = 10


@router.get("/compare")
async def compare(request: Request, reader: Reading, a: str, b: str) -> Response:
    found = await reader.stub.CompareRuns(pb.CompareRunsRequest(before=a, after=b))
    return page(request, "compare", comparison=found.comparison, wording=comparisons)


@router.get("/compare/pair")
async def pair(request: Request, reader: Reading, a: str, b: str, id: str) -> Response:
    sides = [await _side(reader, name, id) for name in (a, b)]
    return page(request, "pair", id=id, sides=sides)


async def _side(reader: Reader, name: str, wanted: str) -> dict[str, Any]:
    run, results = await reader.run(name)
    attempts = [
        result
        for result in results
        if wanted == result.instance_id
        or any(wanted == turn_id(result, n) for n in range(len(result.transcript.turns)))
    ][:_ATTEMPTS]
    if not attempts:
        raise NotFoundError(f"{run.run_id} has no result for {wanted[:300]}")
    shown = []
    for result in attempts:
        patch = await read_artifact(reader.stub, run.run_id, result, PATCH, limit=texts.PATCH_BYTES)
        shown.append((result, texts.patch_lines(patch.data, patch.size)))
    return {"run": run, "template": kind_of(run).pair_template, "attempts": shown}
