"""An instance's page, and its files."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from seagent.core import artifacts
from seagent.core.limits import MIB
from seagent.reports.artifacts import read_artifact
from seagent.v1 import evaluation_pb2 as pb
from seagent.web import texts
from seagent.web.pages import page
from seagent.web.reader import Reading

router = APIRouter()

Attempt = Annotated[int, Query(alias="sample", ge=0, lt=2**31)]
_LOG_BYTES = 100_000  # on one page; a browser is slow to lay out more
_TRAJECTORY_BYTES = 32 * MIB


@router.get("/runs/{run_id}/instance")
async def instance(
    request: Request,
    reader: Reading,
    run_id: str,
    id: str,
    attempt: Attempt = 0,
    log_from: Annotated[int | None, Query(ge=1, lt=2**62)] = None,
) -> Response:
    found = await reader.stub.GetResult(
        pb.GetResultRequest(run_id=run_id, instance_id=id, sample=attempt)
    )
    spans = {
        artifacts.PATCH: (0, texts.PATCH_BYTES),
        artifacts.EXPLANATION: (0, _LOG_BYTES),
        artifacts.LOCATIONS: (0, 4 * MIB),
        artifacts.TRAJECTORY: (0, _TRAJECTORY_BYTES),
        artifacts.LOG: (log_from - 1 if log_from else -_LOG_BYTES, _LOG_BYTES),
    }
    patch, explanation, locations, trajectory, log = await asyncio.gather(
        *(
            read_artifact(reader.stub, run_id, found.result, name, *span)
            for name, span in spans.items()
        )
    )
    return page(
        request,
        "instance",
        run_id=run_id,
        result=found.result,
        issue=found.problem_statement,
        ranked=texts.ranked_files(locations.data),
        patch=texts.patch_lines(patch.data, patch.size),
        gold=texts.patch_lines(found.gold_patch, found.gold_patch_size),
        explanation=explanation.data.decode(errors="replace"),
        log=log,
        log_lines=texts.log_lines(log.data),
        log_bytes=_LOG_BYTES,
        steps=texts.steps(trajectory.data),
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
