"""Reads the Evaluation service's paged lists to their end."""

from typing import Any

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

_PAGE_SIZE = 1000


async def every_run(stub: EvaluationServiceStub) -> list[pb.Run]:
    pages = await _pages(stub.ListRuns, pb.ListRunsRequest(page_size=_PAGE_SIZE))
    return [run for page in pages for run in page.runs]


async def every_result(stub: EvaluationServiceStub, run_id: str) -> list[pb.Result]:
    request = pb.ListResultsRequest(run_id=run_id, page_size=_PAGE_SIZE)
    return [result for page in await _pages(stub.ListResults, request) for result in page.results]


async def _pages(call: Any, request: pb.ListRunsRequest | pb.ListResultsRequest) -> list[Any]:
    pages = [await call(request)]
    while pages[-1].next_page_token:
        request.page_token = pages[-1].next_page_token
        pages.append(await call(request))
    return pages
