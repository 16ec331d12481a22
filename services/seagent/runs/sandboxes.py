"""Removes a run's sandboxes, and the images that it had to pull. No result depends on this."""

from collections import Counter
from collections.abc import Iterable

import structlog
from grpc.aio import AioRpcError

from seagent.core.errors import SeagentError, status_of
from seagent.runs.records import RunRecords
from seagent.runs.specs import removes_images
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.execution_pb2 import (
    InspectImageRequest,
    ReleaseExecutionsRequest,
    RemoveImageRequest,
)
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub

log = structlog.get_logger()


async def release(
    stub: ExecutionServiceStub, run: Run, instance_id: str = "", purpose: str = ""
) -> None:
    """Remove an instance's sandboxes, or all of a run's."""
    request = ReleaseExecutionsRequest(
        run_uid=run.uid, instance_id=instance_id, purpose=purpose, sandbox=run.spec.sandbox
    )
    try:
        await stub.ReleaseExecutions(request)
    except AioRpcError as error:
        log.warning("sandboxes may be left behind", reason=error.details())


async def release_all(stub: ExecutionServiceStub, run: Run, records: RunRecords) -> None:
    if run.spec.sandbox:
        await release(stub, run)
    if removes_images(run.spec):
        await _remove_pulled(stub, records)


class PulledImages:
    """Removes each after its last instance. One that was already there stays."""

    def __init__(
        self, stub: ExecutionServiceStub, records: RunRecords, needs: Iterable[str]
    ) -> None:
        self._stub = stub
        self._records = records
        self._needs = Counter(filter(None, needs))

    async def before_use(self, image: str) -> None:
        if image in self._needs:
            found = await self._stub.InspectImage(InspectImageRequest(image=image))
            if not found.digest:
                await self._records.add_pulled(image)

    async def after_use(self, image: str) -> None:
        if image in self._needs:
            self._needs[image] -= 1
            if not self._needs[image]:
                await _remove_pulled(self._stub, self._records, image)


async def _remove_pulled(stub: ExecutionServiceStub, records: RunRecords, only: str = "") -> None:
    """Remove one or all. What stays is tried again when the run stops."""
    try:
        for image in await records.pulled():
            if only in ("", image):
                await _remove(stub, records, image)
    except SeagentError as error:
        log.warning("images may be left behind", reason=str(error))


async def _remove(stub: ExecutionServiceStub, records: RunRecords, image: str) -> None:
    try:
        await stub.RemoveImage(RemoveImageRequest(image=image))
    except AioRpcError as error:
        log.warning("an image is left behind", image=image, reason=status_of(error)[1])
    else:
        await records.delete_pulled(image)
