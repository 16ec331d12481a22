"""Watches EvaluationRuns and gives each a task. It sets no finalizers, so nothing waits on it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

import structlog
from grpc import StatusCode

from seagent.cluster import Cluster, Object
from seagent.cluster.watching import Watch
from seagent.controller.reconciler import Reconciler
from seagent.controller.uploads import Uploads
from seagent.core.errors import status_of
from seagent.core.settings import Settings
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Service
from seagent.sdk.paging import every_run
from seagent.v1 import evaluation_pb2 as pb

_RETRY_SECONDS = 5

log = structlog.get_logger()


class ControllerService(Service):
    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._stub = stubs.evaluation
        self._cluster = Cluster(settings.namespace)
        self._uploads = Uploads(settings, self._cluster, stubs)
        self._watch = Watch(self._cluster, "evaluationruns", self._changed)
        self._wake: dict[str, asyncio.Event] = {}  # by uid
        self._tasks: set[asyncio.Task[None]] = set()

    async def recover(self) -> None:
        self._watch.start()
        self._spawn(_persistently(self._cancel_orphans))

    async def close(self) -> None:
        await self._watch.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._cluster.close()

    def _changed(self, resource: Object) -> None:
        uid = resource["metadata"]["uid"]
        observed = resource.get("status", {}).get("observedGeneration")
        if uid not in self._wake and self._wanted(uid):
            self._wake[uid] = asyncio.Event()
            self._spawn(self._tend(resource))
        elif uid in self._wake and (
            not self._wanted(uid) or observed != resource["metadata"]["generation"]
        ):  # our own writes to the status wake nobody
            self._wake[uid].set()

    def _wanted(self, uid: str) -> Object | None:
        resource = self._watch.objects.get(uid)
        return None if not resource or resource["metadata"].get("deletionTimestamp") else resource

    async def _tend(self, first: Object) -> None:
        uid = first["metadata"]["uid"]
        reconciler = Reconciler(first, self._cluster, self._stub, self._uploads)
        structlog.contextvars.bind_contextvars(run_id=reconciler.run_id)
        wake = self._wake[uid]
        while resource := self._wanted(uid):
            wake.clear()
            try:
                seconds = await reconciler.reconcile(resource)
            except Exception as error:
                log.warning("cannot reconcile", reason=status_of(error)[1])
                seconds = _RETRY_SECONDS
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await wake.wait()
        del self._wake[uid]
        await _persistently(lambda: self._cancel(reconciler.run_id))

    async def _cancel_orphans(self) -> None:
        """Stop the runs whose EvaluationRuns were deleted while no controller was there."""
        await self._watch.listed.wait()
        for run in await every_run(self._stub):
            if (
                run.state == pb.RUN_STATE_INTERRUPTED
                and run.owner.uid
                and not self._wanted(run.owner.uid)
            ):
                await self._cancel(run.run_id)

    async def _cancel(self, run_id: str) -> None:
        await self._stub.CancelRun(pb.CancelRunRequest(run_id=run_id))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


async def _persistently(cancel: Callable[[], Awaitable[None]]) -> None:
    """Keep trying to cancel runs. One that does not exist needs no cancelling."""
    while True:
        try:
            return await cancel()
        except Exception as error:
            code, reason = status_of(error)
            if code == StatusCode.NOT_FOUND:
                return None
            log.warning("cannot cancel a run", reason=reason)
            await asyncio.sleep(_RETRY_SECONDS)
