"""The `kubernetes` sandbox: one Job in the task's own image, which is all of its state."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import IO
from weakref import WeakValueDictionary

from seagent.agents.bundles import Bundle
from seagent.cluster import Cluster, Object
from seagent.cluster.watching import Watch
from seagent.core.errors import (
    AbortedError,
    AlreadyExistsError,
    NotFoundError,
    SeagentError,
    UnavailableError,
    is_pull_limit,
)
from seagent.core.images import HOW_TO_PUSH
from seagent.core.messages import file_pieces
from seagent.core.settings import Settings
from seagent.sandboxes import Checked, Finished, Selection, Stream, name_of, supervision
from seagent.sandboxes.kubernetes import jobs, manifests, transfer
from seagent.sandboxes.kubernetes.pods import image_digest_of, is_in_state, report_of
from seagent.sandboxes.kubernetes.registries import Registries
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb

_CHECK_SECONDS = 5
_SLOWEST_CHECK_SECONDS = 120
_LOG_READS = 3
_POLICY_SECONDS = 2  # nothing says when a network plugin has acted on a new label
# All of the input is read even if tar fails, or the writer would wait for ever.
_UNPACK = """mkdir -p {folder}
unpack() {{ tar -x --no-same-owner -C {folder} 2>&1 || echo failed; cat >/dev/null; }}
said=$(head -c {size} | unpack)
[[ $said == *failed ]] && echo "$said" || echo done"""
_MOUNTED_PACK_BYTES = 900_000  # one ConfigMap's worth
_AWAITED = "seagent-awaited"
_RECEIVE = """head -c {size} >{path}.$$ && (($(wc -c <{path}.$$) == {size})) && mv {path}.$$ {path}
echo done"""


class KubernetesSandbox:
    kind = pb.SANDBOX_KUBERNETES

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.jobs
        self._cluster = Cluster(settings.namespace)
        self._registries = Registries()
        self._watch = Watch(self._cluster, "pods", self._pod_changed, manifests.SANDBOX_LABEL)
        self._pods: dict[str, Object] = {}  # by their Job's uid
        self._waiters: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    async def check(self, limits: pb.Limits) -> Checked:
        version = (await self._cluster.call("GET", "/version"))["gitVersion"]
        await self._cluster.call("GET", "pods", limit="1")  # fails without the right to
        runtime = self._settings.pod.get("runtimeClassName")
        return Checked(
            f"Kubernetes {version}" + (f" with the runtime {runtime}" if runtime else "")
        )

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        return await self._registries.digest(image)

    async def remove_image(self, image: str) -> None:
        """The kubelet collects images itself."""

    async def build(self, spec: pb.SandboxSpec, context: IO[bytes]) -> None:
        """A cluster builds nothing. Only a pod can tell whether its nodes have or get an image."""
        if await self.image_digest(spec.environment.image, ask_registry=True):
            return
        try:
            await self.open(spec, {})
        except AbortedError as error:
            if is_pull_limit(str(error)):
                raise
            raise NotFoundError(
                f"the cluster cannot have {spec.environment.image} ({error}). "
                f"Build and push the tasks' images first: {HOW_TO_PUSH}"
            ) from None
        finally:
            await self.remove(name_of(spec.key))

    async def start(self, spec: pb.SandboxSpec, inputs: Files) -> None:
        self._watch.start()
        files, streamed = dict(supervision.files_for(spec, inputs)), b""
        if len(files.get(supervision.PACK, b"")) > _MOUNTED_PACK_BYTES:
            streamed, files[_AWAITED] = files.pop(supervision.PACK), b""
        contents = await asyncio.to_thread(transfer.pack, files)
        manifest = manifests.job_manifest(spec, len(contents), self._settings)
        deadline = time.monotonic() + manifests.scheduling_of(spec).schedule_seconds
        async with jobs.starting(self._cluster, manifest, deadline) as job:
            if not job:
                raise UnavailableError(f"the Job {name_of(spec.key)} is being deleted")
            supervision.require_same(spec, _fingerprint(job))
            for config_map in manifests.config_map_manifests(job, contents):
                with suppress(AlreadyExistsError):
                    await jobs.create(self._cluster, "configmaps", config_map, deadline)
            if streamed:
                with suppress(AbortedError, NotFoundError):  # the pod has ended; `wait` says how
                    await self._stream_pack(job, spec, streamed)

    async def wait(self, spec: pb.SandboxSpec) -> Finished:
        self._watch.start()
        job = await jobs.find(self._cluster, name_of(spec.key))
        if job is None:
            return Finished.lost("the Job was deleted")
        await self._watch.listed.wait()
        uid, seen, quiet_seconds = job["metadata"]["uid"], False, 0
        changed = self._waiters.setdefault(uid, asyncio.Event())
        while True:
            changed.clear()
            if pod := self._pods.get(uid):
                seen = True
                if finished := await self._finished(pod, spec):
                    finished.report.fingerprint = _fingerprint(job)
                    return finished
            elif seen:
                return Finished.lost("the pod was deleted")
            elif quiet_seconds:
                fault = await jobs.why_no_pod(self._cluster, job, spec)
                if fault and uid not in self._pods:  # it may have shown up meanwhile
                    return Finished.lost(fault)
            # A Job without a pod shows in no watch. Ask about it, less and less often.
            quiet_seconds = (
                _CHECK_SECONDS
                if seen
                else min(2 * quiet_seconds or _CHECK_SECONDS, _SLOWEST_CHECK_SECONDS)
            )
            with suppress(TimeoutError):
                async with asyncio.timeout(quiet_seconds):
                    await changed.wait()

    async def open(self, spec: pb.SandboxSpec, mounts: Mapping[str, Bundle]) -> str:
        shared = {name: each.place for name, each in mounts.items() if self._settings.agents_claim}
        manifest = manifests.workspace_manifest(spec, self._settings, shared)
        deadline = time.monotonic() + manifests.scheduling_of(spec).schedule_seconds
        async with jobs.starting(self._cluster, manifest, deadline) as job:
            pod = await jobs.until_running(self._cluster, job, spec)
        for name in mounts.keys() - shared.keys():
            await self._copy(mounts[name], name_of(spec.key), f"{supervision.OWN_FOLDER}/{name}")
        return image_digest_of(pod)

    async def set_network(self, name: str, online: bool) -> None:
        if not (metadata := (await jobs.pod_of(self._cluster, name)).get("metadata")):
            raise AbortedError(f"the workspace {name} was closed, expired or lost")
        if metadata["labels"][manifests.NETWORK_LABEL] != (value := "on" if online else "off"):
            path = f"/metadata/labels/{manifests.NETWORK_LABEL.replace('/', '~1')}"
            patch = [{"op": "replace", "path": path, "value": value}]
            await self._cluster.call("PATCH", f"pods/{metadata['name']}", patch)
            await asyncio.sleep(_POLICY_SECONDS)

    @asynccontextmanager
    async def attach(self, name: str, script: str) -> AsyncIterator[Stream]:
        pod = await jobs.pod_of(self._cluster, name)
        if not (is_in_state(pod, "running") and await jobs.find(self._cluster, name)):
            raise NotFoundError(name)
        place, command = (pod["metadata"]["name"], manifests.CONTAINER), ["/bin/bash", "-c", script]
        async with self._cluster.execute(*place, command) as stream:
            yield stream

    async def remove(self, name: str) -> None:
        named = f"metadata.name={name}"
        await jobs.delete(self._cluster, labelSelector=manifests.SANDBOX_LABEL, fieldSelector=named)

    def paths(self, environment: pb.Environment) -> tuple[str, str]:
        return supervision.OWN_FOLDER, environment.folder

    async def release(self, selection: Selection) -> None:
        await jobs.delete(self._cluster, labelSelector=manifests.selector(selection))

    async def close(self) -> None:
        await self._watch.stop()
        await self._registries.close()
        await self._cluster.close()

    async def _copy(self, bundle: Bundle, name: str, folder: str) -> None:
        archive = await asyncio.to_thread(bundle.archive)
        script = _UNPACK.format(folder=folder, size=archive.stat().st_size)
        async with self.attach(name, script) as stream:
            with archive.open("rb") as file:
                for piece in file_pieces(file):
                    await stream.write(piece)
            if (said := (await stream.read()).decode(errors="replace").strip()) != "done":
                raise AbortedError(f"the agent's files could not be copied: {said[:300]}")

    async def _stream_pack(self, job: Object, spec: pb.SandboxSpec, pack: bytes) -> None:
        """A large commit goes past etcd. pod.sh waits for it."""
        if is_in_state(await jobs.pod_of(self._cluster, name_of(spec.key)), "terminated"):
            return
        await jobs.until_running(self._cluster, job, spec)
        script = _RECEIVE.format(
            size=len(pack), path=f"{supervision.OWN_FOLDER}/{supervision.PACK}"
        )
        async with self.attach(name_of(spec.key), script) as stream:
            await stream.write(pack)
            await stream.read()

    def _pod_changed(self, pod: Object) -> None:
        uid = pod["metadata"]["labels"].get("batch.kubernetes.io/controller-uid", "")
        if pod["metadata"]["uid"] in self._watch.objects:
            self._pods[uid] = pod
        else:
            self._pods.pop(uid, None)
        if changed := self._waiters.get(uid):
            changed.set()

    async def _finished(self, pod: Object, spec: pb.SandboxSpec) -> Finished | None:
        report = report_of(pod, spec, time.time())
        # A time-out that only the clock tells of is checked, as the watch may be stale.
        if report and report.cause and not is_in_state(pod, "terminated"):
            named = f"metadata.name={pod['metadata']['name']}"
            fresh = (await self._cluster.call("GET", "pods", fieldSelector=named))["items"]
            if not fresh:
                return Finished.lost("the pod was deleted")
            pod, report = fresh[0], report_of(fresh[0], spec, time.time())
        if report and report.cause and is_in_state(pod, "terminated"):
            return await self._with_files(pod, spec, report)
        return Finished(report) if report else None

    async def _with_files(
        self, pod: Object, spec: pb.SandboxSpec, report: pb.ExitReport
    ) -> Finished:
        problem = "it was cut or damaged; is the kubelet's containerLogMaxSize below 10Mi?"
        for pause in range(_LOG_READS):
            await asyncio.sleep(pause)
            try:
                output = await self._cluster.call_raw(
                    "GET", f"pods/{pod['metadata']['name']}/log", container=manifests.CONTAINER
                )
            except SeagentError as error:
                return Finished.lost(f"the pod's log cannot be read: {error}")
            if (files := await asyncio.to_thread(transfer.unpack, output)) is not None:
                return supervision.collected(spec, report, files.get)
        return Finished.lost(f"the pod's log did not arrive whole: {problem}")


def _fingerprint(job: Object) -> str:
    return str(job["metadata"]["annotations"].get(manifests.INPUTS_ANNOTATION, ""))
