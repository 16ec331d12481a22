"""Creates Jobs, and says why one has no pod."""

import asyncio
import time
from contextlib import suppress

from seagent.cluster import Cluster, Object, QuotaError
from seagent.core.errors import NotFoundError
from seagent.sandboxes.kubernetes.manifests import scheduling_of
from seagent.sandboxes.kubernetes.pods import seconds_of
from seagent.v1 import execution_pb2 as pb

_QUOTA_CHECK_SECONDS = 5


async def create(cluster: Cluster, resource: str, manifest: Object, deadline: float) -> Object:
    while time.monotonic() + _QUOTA_CHECK_SECONDS < deadline:
        with suppress(QuotaError):
            return await cluster.call("POST", resource, manifest)
        await asyncio.sleep(_QUOTA_CHECK_SECONDS)
    return await cluster.call("POST", resource, manifest)


async def find(cluster: Cluster, name: str) -> Object | None:
    with suppress(NotFoundError):
        job = await cluster.call("GET", f"jobs/{name}")
        return None if job["metadata"].get("deletionTimestamp") else job
    return None


async def why_no_pod(cluster: Cluster, earlier: Object, execution: pb.Execution) -> str:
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
    if "violates PodSecurity" in refusal:  # unlike a quota, it will not pass
        return f"the namespace must allow the baseline Pod Security level. {refusal}"
    seconds = scheduling_of(execution).schedule_seconds
    late = time.time() - seconds_of(job["metadata"]["creationTimestamp"]) > seconds
    return f"the Job got no pod within {seconds:,} s. {refusal}".strip() if late else ""
