"""Creates, finds and deletes Jobs, and says why one has no pod."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from seagent.cluster import Cluster, Object, QuotaError
from seagent.core.errors import (
    AbortedError,
    AlreadyExistsError,
    NotFoundError,
    SeagentError,
    is_pull_limit,
)
from seagent.sandboxes import name_of, seconds_of
from seagent.sandboxes.kubernetes.admission import denial, with_limits_kept
from seagent.sandboxes.kubernetes.manifests import SANDBOX_LABEL, scheduling_of
from seagent.sandboxes.kubernetes.pods import is_in_state, report_of
from seagent.v1 import execution_pb2 as pb

_QUOTA_CHECK_SECONDS = 5
_SLOWEST_CHECK_SECONDS = 10


async def create(
    cluster: Cluster, resource: str, manifest: Object, deadline: float, **query: str
) -> Object:
    return await _within_quota(lambda: cluster.call("POST", resource, manifest, **query), deadline)


async def _within_quota(post: Callable[[], Awaitable[Object]], deadline: float) -> Object:
    while time.monotonic() + _QUOTA_CHECK_SECONDS < deadline:
        with suppress(QuotaError):
            return await post()
        await asyncio.sleep(_QUOTA_CHECK_SECONDS)
    return await post()


@asynccontextmanager
async def starting(
    cluster: Cluster, manifest: Object, deadline: float
) -> AsyncIterator[Object | None]:
    """Create or adopt a Job. It is None if one of that name is being deleted.

    If this is cancelled, a Job that it created is deleted: another replica may already have
    released the run's Jobs.
    """
    name, posts = manifest["metadata"]["name"], list[asyncio.Task[Object]]()

    def post() -> Awaitable[Object]:  # one that was dropped could still create the Job
        posts.append(asyncio.create_task(cluster.call("POST", "jobs", manifest)))
        return asyncio.shield(posts[-1])

    try:
        try:
            admitted = await create(cluster, "jobs", manifest, deadline, dryRun="All")
            manifest = with_limits_kept(manifest, admitted)
            job: Object | None = await _within_quota(post, deadline)
        except AlreadyExistsError:
            job = await find(cluster, name)
        yield job
    except asyncio.CancelledError:
        with suppress(SeagentError):
            if posts and await posts[-1]:
                await delete(cluster, fieldSelector=f"metadata.name={name}")
        raise


async def delete(cluster: Cluster, **selectors: str) -> None:
    # In the background, Kubernetes then collects each Job's pod and ConfigMaps.
    await cluster.call("DELETE", "jobs", {"propagationPolicy": "Background"}, **selectors)


async def find(cluster: Cluster, name: str) -> Object | None:
    with suppress(NotFoundError):
        job = await cluster.call("GET", f"jobs/{name}")
        return None if job["metadata"].get("deletionTimestamp") else job
    return None


async def pod_of(cluster: Cluster, name: str) -> Object:
    labels = f"{SANDBOX_LABEL},batch.kubernetes.io/job-name={name}"
    pods = (await cluster.call("GET", "pods", labelSelector=labels))["items"]
    return next((pod for pod in pods if not pod["metadata"].get("deletionTimestamp")), {})


async def until_running(cluster: Cluster, job: Object | None, spec: pb.SandboxSpec) -> Object:
    """Return the pod."""
    pause = 0.3
    while not is_in_state(pod := await pod_of(cluster, name_of(spec.key)), "running"):
        if pod:
            report = report_of(pod, spec, time.time())
            fault = report and (report.fault or "its pod stopped")
        else:
            fault = await why_no_pod(cluster, job, spec) if job else "it was deleted"
        if fault:
            problem = fault if is_pull_limit(fault) else f"the workspace did not start: {fault}"
            raise AbortedError(problem)
        await asyncio.sleep(pause := min(1.2 * pause, _SLOWEST_CHECK_SECONDS))
    return pod


async def why_no_pod(cluster: Cluster, earlier: Object, spec: pb.SandboxSpec) -> str:
    """Return the fault of a Job that has no pod, or "" while one may still come."""
    uid = earlier["metadata"]["uid"]
    job = await find(cluster, earlier["metadata"]["name"])
    if job is None or job["metadata"]["uid"] != uid:
        return "the Job was deleted"
    if job["status"].get("failed") or job["status"].get("succeeded"):
        return "the pod was deleted"
    about = f"involvedObject.uid={uid},reason=FailedCreate"
    events = (await cluster.call("GET", "events", fieldSelector=about))["items"]
    refusal = events[-1]["message"] if events else ""
    if denied := denial(refusal):
        return denied
    seconds = scheduling_of(spec).schedule_seconds
    late = time.time() - seconds_of(job["metadata"]["creationTimestamp"]) > seconds
    return f"the Job got no pod within {seconds:,} s. {refusal}".strip() if late else ""
