"""Removes the images that a run had to pull, each once its last instance is finished."""

from collections import Counter
from collections.abc import Iterable

import structlog
from grpc.aio import AioRpcError

from seagent.core.errors import SeagentError, status_of
from seagent.runs.records import Journal
from seagent.v1.execution_pb2 import InspectImageRequest, RemoveImageRequest
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub

log = structlog.get_logger()


class PulledImages:
    """An image that was there when it was needed is the user's own, and stays."""

    def __init__(self, stub: ExecutionServiceStub, journal: Journal, needs: Iterable[str]) -> None:
        self._stub = stub
        self._journal = journal
        self._needs = Counter(filter(None, needs))

    async def before_use(self, image: str) -> None:
        if image in self._needs:
            found = await self._stub.InspectImage(InspectImageRequest(image=image))
            if not found.digest:
                await self._journal.add_pulled(image)

    async def after_use(self, image: str) -> None:
        if image in self._needs:
            self._needs[image] -= 1
            if not self._needs[image]:
                await remove_pulled(self._stub, self._journal, image)


async def remove_pulled(stub: ExecutionServiceStub, journal: Journal, only: str = "") -> None:
    """Remove one or all. No result depends on this, and what stays is tried when the run stops."""
    try:
        for image in await journal.pulled():
            if only in ("", image):
                await _remove(stub, journal, image)
    except SeagentError as error:
        log.warning("images may be left behind", reason=str(error))


async def _remove(stub: ExecutionServiceStub, journal: Journal, image: str) -> None:
    try:
        await stub.RemoveImage(RemoveImageRequest(image=image))
    except AioRpcError as error:
        log.warning("an image is left behind", image=image, reason=status_of(error)[1])
    else:
        await journal.delete_pulled(image)
