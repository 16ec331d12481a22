"""The `kubernetes` sandbox: one Job in the task's own image, which is all of its state."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from seagent.cluster import Cluster, Object
from seagent.cluster.watching import Watch
from seagent.core.errors import AlreadyExistsError, SeagentError, UnavailableError
from seagent.core.settings import Settings
from seagent.sandboxes.kubernetes import jobs, manifests, transfer
from seagent.sandboxes.kubernetes.pods import ending_of
from seagent.sandboxes.kubernetes.registries import Registries
from seagent.sandboxes.kubernetes.rooms import KubernetesRooms
from seagent.sandboxes.sandbox import Ending, Exit, Launch, Selection, name_of
from seagent.v1 import execution_pb2 as pb

_CHECK_SECONDS = 5
_SLOWEST_CHECK_SECONDS = 120
_LOG_READS = 3


class KubernetesSandbox:
    kind = pb.SANDBOX_KUBERNETES

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.jobs
        self._cluster = Cluster(settings.namespace)
        self.rooms = KubernetesRooms(self._cluster, settings.jobs)
        self._registries = Registries()
        self._watch = Watch(self._cluster, "pods", self._pod_changed, manifests.SANDBOX_LABEL)
        self._pods: dict[str, Object] = {}  # by their Job's uid
        self._waiters: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    async def check(self, limits: pb.Limits) -> str:
        version = (await self._cluster.call("GET", "/version"))["gitVersion"]
        await self._cluster.call("GET", "pods", limit="1")  # fails without the right to
        runtime = self._settings.pod.get("runtimeClassName")
        return f"Kubernetes {version}" + (f" with the runtime {runtime}" if runtime else "")

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        return await self._registries.digest(image)

    async def remove_image(self, image: str) -> None:
        """The kubelet collects images itself."""

    async def start(self, launch: Launch) -> None:
        self._watch.start()
        inputs, contents = await asyncio.to_thread(transfer.pack, launch.files())
        manifest = manifests.job_manifest(launch, inputs, len(contents), self._settings)
        deadline = time.monotonic() + manifests.scheduling_of(launch.execution).schedule_seconds
        try:
            stored = await jobs.create(self._cluster, "jobs", manifest, deadline)
        except AlreadyExistsError:
            stored = await jobs.find(self._cluster, launch.name) or {}
        if not stored:
            raise UnavailableError(f"the Job {launch.name} is being deleted")
        if stored["metadata"]["annotations"].get(manifests.INPUTS_ANNOTATION) != launch.fingerprint:
            raise AlreadyExistsError(f"{launch.name} is running other inputs under the same key")
        for config_map in manifests.config_map_manifests(stored, contents):
            with suppress(AlreadyExistsError):
                await jobs.create(self._cluster, "configmaps", config_map, deadline)

    async def wait(self, execution: pb.Execution) -> Ending:
        self._watch.start()
        job = await jobs.find(self._cluster, name_of(execution.key))
        if job is None:
            return Ending(fault="the Job was deleted")
        await self._watch.listed.wait()
        uid, seen, quiet_seconds = job["metadata"]["uid"], False, 0
        changed = self._waiters.setdefault(uid, asyncio.Event())
        while True:
            changed.clear()
            if pod := self._pods.get(uid):
                seen = True
                if ending := await self._confirmed(pod, execution):
                    ran = job["metadata"]["annotations"].get(manifests.INPUTS_ANNOTATION, "")
                    return replace(ending, fingerprint=ran)
            elif seen:
                return Ending(fault="the pod was deleted")
            elif quiet_seconds:
                fault = await jobs.why_no_pod(self._cluster, job, execution)
                if fault and uid not in self._pods:  # it may have shown up meanwhile
                    return Ending(fault=fault)
            # A Job without a pod shows in no watch. Ask about it, less and less often.
            quiet_seconds = (
                _CHECK_SECONDS
                if seen
                else min(2 * quiet_seconds or _CHECK_SECONDS, _SLOWEST_CHECK_SECONDS)
            )
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), quiet_seconds)

    async def release(self, selection: Selection) -> None:
        # In the background, Kubernetes then collects each Job's pod and ConfigMaps.
        options = {"propagationPolicy": "Background"}
        await self._cluster.call(
            "DELETE", "jobs", options, labelSelector=manifests.selector(selection)
        )

    async def close(self) -> None:
        await self._watch.stop()
        await self._registries.close()
        await self._cluster.close()

    def _pod_changed(self, pod: Object) -> None:
        uid = pod["metadata"]["labels"].get("batch.kubernetes.io/controller-uid", "")
        if pod["metadata"]["uid"] in self._watch.objects:
            self._pods[uid] = pod
        else:
            self._pods.pop(uid, None)
        if changed := self._waiters.get(uid):
            changed.set()

    async def _confirmed(self, pod: Object, execution: pb.Execution) -> Ending | None:
        """Return the pod's ending. One told by the clock is checked, as the watch may be stale."""
        ending = ending_of(pod, execution, time.time())
        if ending and ending.status == Exit.TIMED_OUT and not _has_stopped(pod):
            named = f"metadata.name={pod['metadata']['name']}"
            fresh = (await self._cluster.call("GET", "pods", fieldSelector=named))["items"]
            if not fresh:
                return Ending(fault="the pod was deleted")
            pod, ending = fresh[0], ending_of(fresh[0], execution, time.time())
        return ending and await self._with_log(pod, ending)

    async def _with_log(self, pod: Object, ending: Ending) -> Ending:
        if ending.status not in set(Exit) or not _has_stopped(pod):
            return ending
        problem = "it was cut or damaged; is the kubelet's containerLogMaxSize below 10Mi?"
        for attempt in range(_LOG_READS):
            await asyncio.sleep(attempt)
            try:
                output = await self._cluster.call_raw(
                    "GET", f"pods/{pod['metadata']['name']}/log", container=manifests.CONTAINER
                )
            except SeagentError as error:
                return Ending(fault=f"the pod's log cannot be read: {error}")
            if (log := await asyncio.to_thread(transfer.unpack_log, output)) is not None:
                return replace(ending, log=log)
        return Ending(fault=f"the pod's log did not arrive whole: {problem}")


def _has_stopped(pod: Object) -> bool:
    containers = pod["status"]["containerStatuses"]
    return any("terminated" in c["state"] for c in containers if c["name"] == manifests.CONTAINER)
