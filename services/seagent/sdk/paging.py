"""Reads the Evaluation service's paged lists."""

import sys

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

RUNS_SHOWN = 50
_PAGE_SIZE = 1000


async def every_run(stub: EvaluationServiceStub) -> list[pb.Run]:
    return (await some_runs(stub, sys.maxsize))[0]


async def some_runs(
    stub: EvaluationServiceStub, most: int = RUNS_SHOWN, token: str = ""
) -> tuple[list[pb.Run], str]:
    """Return runs, newest first, and the token of the older ones if there are any."""
    runs: list[pb.Run] = []
    while True:
        size = min(most - len(runs), _PAGE_SIZE)
        page = await stub.ListRuns(pb.ListRunsRequest(page_size=size, page_token=token))
        runs += page.runs
        if not (token := page.next_page_token) or len(runs) >= most:
            return runs, token


async def every_result(stub: EvaluationServiceStub, run_id: str) -> list[pb.Result]:
    request = pb.ListResultsRequest(run_id=run_id, page_size=_PAGE_SIZE)
    results: list[pb.Result] = []
    while True:
        page = await stub.ListResults(request)
        results += page.results
        if not page.next_page_token:
            return results
        request.page_token = page.next_page_token
