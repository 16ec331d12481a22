"""The comparison of two runs, and of their work on one id."""

from typing import Any

from fastapi import APIRouter, Request, Response

from seagent.core.artifacts import PATCH
from seagent.core.errors import NotFoundError
from seagent.reports import comparisons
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
    run, results = await reader.whole(name)
    attempts = [
        result
        for result in results
        if wanted == result.instance_id
        or any(wanted == turn_id(result, n) for n in range(len(result.transcript.turns)))
    ][:_ATTEMPTS]
    if not attempts:
        raise NotFoundError(f"{run.run_id} has no result for {wanted[:300]}")
    pieces = [await reader.artifact(run.run_id, r, PATCH, 0, texts.PATCH_BYTES) for r in attempts]
    patches = [texts.patch_lines(piece.data, piece.size) for piece in pieces]
    shown = list(zip(attempts, patches, strict=True))
    return {"run": run, "template": kind_of(run).pair_template, "attempts": shown}
