"""An instance's page, and its files."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from seagent.sdk.runs import find_run
from seagent.v1 import evaluation_pb2 as pb
from seagent.web import logs
from seagent.web.kinds import kind_of
from seagent.web.pages import page
from seagent.web.reader import Reading
from seagent.web.tables import Viewing

router = APIRouter()

Attempt = Annotated[int, Query(alias="sample", ge=0, lt=2**31)]


@router.get("/runs/{run_id}/instance")
async def instance(
    request: Request,
    reader: Reading,
    run_id: str,
    id: str,
    table_view: Viewing,  # of the run's page, for the way back
    log_view: logs.LogViewing,
    attempt: Attempt = 0,
    step_page: int = 1,
) -> Response:
    run = await find_run(reader.stub, run_id)
    found = await reader.stub.GetResult(
        pb.GetResultRequest(run_id=run.run_id, instance_id=id, sample=attempt)
    )
    kind = kind_of(run)
    return page(
        request,
        kind.result_template,
        run=run,
        result=found.result,
        view=table_view,
        log=await logs.panel(reader, run, found.result, log_view),
        **await kind.details(reader.stub, run, found, step_page),
    )


@router.get("/runs/{run_id}/artifact")
async def artifact(
    reader: Reading, run_id: str, id: str, name: str, attempt: Attempt = 0
) -> Response:
    request = pb.ReadArtifactRequest(run_id=run_id, instance_id=id, name=name, sample=attempt)
    pieces = aiter(reader.stub.ReadArtifact(request))
    first = await anext(pieces)  # so that a missing one is an error page

    async def data() -> AsyncIterator[bytes]:
        yield first.data
        async for piece in pieces:
            yield piece.data

    saved = {"Content-Disposition": f'attachment; filename="{name}"'}  # one of our own names
    return StreamingResponse(data(), media_type="text/plain", headers=saved)
