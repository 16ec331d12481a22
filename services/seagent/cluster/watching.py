"""Follows all objects of a kind through one watch."""

import asyncio
from collections.abc import Callable

import structlog

from seagent.cluster import Cluster, Object
from seagent.core.errors import status_of

log = structlog.get_logger()


class Watch:
    """Keeps `objects` current, by uid, and reports each one that comes, changes or goes."""

    def __init__(
        self, cluster: Cluster, resource: str, changed: Callable[[Object], None], labels: str = ""
    ) -> None:
        self.objects: dict[str, Object] = {}
        self.listed = asyncio.Event()  # until then, an object's absence means nothing
        self._cluster = cluster
        self._resource = resource
        self._changed = changed
        self._labels = labels
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = self._task or asyncio.create_task(self._keep_up())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _keep_up(self) -> None:
        structlog.contextvars.clear_contextvars()  # of the call that happened to start us
        while True:
            try:
                await self._list_and_watch()
            except Exception as error:
                log.warning("watch broke", resource=self._resource, reason=status_of(error)[1])
                await asyncio.sleep(1)

    async def _list_and_watch(self) -> None:
        """Listing again each time catches whatever was missed between two watches."""
        listing = await self._cluster.call("GET", self._resource, labelSelector=self._labels)
        present = {item["metadata"]["uid"] for item in listing["items"]}
        for uid in self.objects.keys() - present:
            self._apply("DELETED", self.objects[uid])
        for item in listing["items"]:
            self._apply("MODIFIED", item)
        self.listed.set()
        since = listing["metadata"]["resourceVersion"]
        async for event in self._cluster.watch(
            self._resource, labelSelector=self._labels, resourceVersion=since
        ):
            if event["type"] == "ERROR":  # such as a version that has expired
                return
            self._apply(event["type"], event["object"])

    def _apply(self, kind: str, item: Object) -> None:
        item["metadata"].pop("managedFields", None)  # half of its size
        if kind == "DELETED":
            self.objects.pop(item["metadata"]["uid"], None)
        else:
            self.objects[item["metadata"]["uid"]] = item
        self._changed(item)
