"""The comparison of two runs, their work on one id, and the leaderboard of several."""

from itertools import zip_longest
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from seagent.core.errors import NotFoundError
from seagent.reports import comparisons, leaderboards
from seagent.stats.answers import case_of
from seagent.v1 import evaluation_pb2 as pb
from seagent.web import pages
from seagent.web.kinds import kind_of
from seagent.web.patches import patch_of
from seagent.web.plots import score_against_cost
from seagent.web.reader import Reader, Reading
from seagent.web.tables import paged

router = APIRouter()

_ATTEMPTS = 10


@router.get("/compare")
async def compare(request: Request, reader: Reading, a: str, b: str) -> Response:
    found = await reader.stub.CompareRuns(pb.CompareRunsRequest(before=a, after=b))
    return pages.page(request, "compare", comparison=found.comparison, wording=comparisons)


@router.get("/compare/pair")
async def pair(
    request: Request, reader: Reading, a: str, b: str, id: str, page: int = 1
) -> Response:
    runs, results = zip(*[await reader.run(name) for name in (a, b)], strict=True)
    attempts = list(zip_longest(*([r for r in each if _holds(r, id)] for each in results)))
    if not attempts:
        raise NotFoundError(f"neither run has a result for {id[:300]}")
    shown = paged(attempts, page, _ATTEMPTS)
    rows = [
        [await _side(reader, run, result) for run, result in zip(runs, both, strict=True)]
        for both in shown.items
    ]
    template = kind_of(runs[0]).pair_template
    return pages.page(request, template, id=id, runs=runs, attempts=shown, rows=rows)


@router.get("/leaderboard")
async def leaderboard(
    request: Request,
    reader: Reading,
    run: Annotated[list[str] | None, Query()] = None,
    measure: str = "",
) -> Response:
    asked = pb.RankRunsRequest(run_ids=filter(None, map(str.strip, run or ())), measure=measure)
    board = (await reader.stub.RankRuns(asked)).leaderboard
    plot = score_against_cost(board)
    return pages.page(
        request, "leaderboard", board=board, plot=plot, wording=leaderboards, comparing=comparisons
    )


def _holds(result: pb.Result, wanted: str) -> bool:
    """A turn's id stands for its whole case, even one that ends before that turn."""
    return result.instance_id in (wanted, result.HasField("transcript") and case_of(wanted))


async def _side(reader: Reader, run: pb.Run, result: pb.Result | None) -> dict[str, Any]:
    patch = await patch_of(reader.stub, run, result) if result else ""
    return {"run": run, "result": result, "patch": patch}
