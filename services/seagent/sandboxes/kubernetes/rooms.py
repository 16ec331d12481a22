"""Rooms as Jobs, whose pods are entered through the API server."""

import asyncio
import time
from contextlib import suppress

from seagent.cluster import Cluster, Object
from seagent.core.errors import AbortedError, AlreadyExistsError, NotFoundError
from seagent.core.settings import JobSettings
from seagent.sandboxes.kubernetes import jobs, manifests
from seagent.sandboxes.kubernetes.pods import ending_of
from seagent.sandboxes.sandbox import ROOM_PATHS, name_of
from seagent.v1 import execution_pb2 as pb

_SLOWEST_CHECK_SECONDS = 10


class KubernetesRooms:
    def __init__(self, cluster: Cluster, settings: JobSettings) -> None:
        self._cluster = cluster
        self._settings = settings

    async def create(self, room: pb.Execution, script: str) -> None:
        name, pause = name_of(room.key), 0.3
        deadline = time.monotonic() + manifests.scheduling_of(room).schedule_seconds
        with suppress(AlreadyExistsError):
            manifest = manifests.room_manifest(room, script, self._settings)
            await jobs.create(self._cluster, "jobs", manifest, deadline)
        job = await jobs.find(self._cluster, name)
        while not _is_running(pod := await self._pod(name)):
            if pod:
                ending = ending_of(pod, room, time.time())
                fault = ending and (ending.fault or "its pod stopped")
            else:
                fault = await jobs.why_no_pod(self._cluster, job, room) if job else "it was deleted"
            if fault:
                raise AbortedError(f"the workspace did not start: {fault}")
            await asyncio.sleep(pause := min(1.2 * pause, _SLOWEST_CHECK_SECONDS))

    async def call(self, name: str, script: str, given: bytes) -> bytes:
        pod = await self._pod(name)
        if not _is_running(pod):
            raise NotFoundError(name)
        command = ["/bin/bash", "-c", script]
        return await self._cluster.execute(
            pod["metadata"]["name"], manifests.CONTAINER, command, given
        )

    async def remove(self, name: str) -> None:
        await self._cluster.call(
            "DELETE",
            "jobs",
            {"propagationPolicy": "Background"},
            labelSelector=manifests.SANDBOX_LABEL,
            fieldSelector=f"metadata.name={name}",
        )

    def paths(self, name: str) -> tuple[str, str]:
        return ROOM_PATHS

    async def _pod(self, name: str) -> Object:
        labels = f"{manifests.SANDBOX_LABEL},batch.kubernetes.io/job-name={name}"
        pods = (await self._cluster.call("GET", "pods", labelSelector=labels))["items"]
        return next((pod for pod in pods if not pod["metadata"].get("deletionTimestamp")), {})


def _is_running(pod: Object) -> bool:
    statuses = pod.get("status", {}).get("containerStatuses", ())
    return any("running" in c["state"] for c in statuses if c["name"] == manifests.CONTAINER)
