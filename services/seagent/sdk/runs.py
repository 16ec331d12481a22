"""Finds, starts and watches runs."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Iterable

from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Outcome

log = logging.getLogger("seagent")


async def find_run(stub: EvaluationServiceStub, name: str) -> pb.Run:
    """Return the run that an id, or an EvaluationRun's name, stands for."""
    return (await stub.GetRun(pb.GetRunRequest(run_id=name))).run


async def start_run(
    stub: EvaluationServiceStub,
    spec: pb.RunSpec,
    run_id: str = "",
    retry: Iterable[Outcome.ValueType] = (),
) -> pb.Run:
    """Start a run, or resume an unfinished one that has the same inputs."""
    request = pb.CreateRunRequest(
        run_id=run_id, spec=spec, request_id=str(uuid.uuid4()), resume=True, retry=retry
    )
    return (await stub.CreateRun(request)).run


async def changes_of(stub: EvaluationServiceStub, run_id: str) -> AsyncIterator[pb.Run]:
    """Watch a run, through any restart of its server."""
    while True:
        try:
            async for change in stub.WatchRun(pb.WatchRunRequest(run_id=run_id)):
                yield change.run
            return
        except AioRpcError as error:
            if error.code() not in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED):
                raise
            log.warning("Lost the server; waiting for it to come back.")
            await asyncio.sleep(1)
