"""What a pod's state says of its execution. Scheduling, pulling and testing each have a clock."""

import re
from datetime import datetime

from seagent.cluster import Object
from seagent.sandboxes.kubernetes.manifests import CONTAINER, scheduling_of
from seagent.sandboxes.sandbox import Ending, Exit
from seagent.v1 import execution_pb2 as pb

_STARTING = ("ContainerCreating", "PodInitializing")
# The kubelet's own retries get past these, so they have until the deadline for pulling.
_BUSY_REGISTRY = re.compile(
    "too ?many ?requests|rate limit|QPS exceeded|connection reset|unexpected EOF|handshake timeout"
    "|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time",
    re.IGNORECASE,
)
# Beyond the tests' time-out: for packing the log, and for a node's clock that differs from ours.
_POD_SLACK_SECONDS = 120


def seconds_of(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def ending_of(pod: Object, execution: pb.Execution, now: float) -> Ending | None:
    """Return how the pod ended, but for its log, or None while it is worth waiting for."""
    status = pod.get("status", {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    container: Object = next(
        (c for c in status.get("containerStatuses", ()) if c["name"] == CONTAINER), {}
    )
    state = container.get("state", {})
    ended = state.get("terminated", {})
    digest = container.get("imageID", "").rpartition("@")[2]
    out_of_memory = ended.get("reason") == "OOMKilled"
    disruption = _disruption(pod, conditions.get("DisruptionTarget", {}))

    # Tests that ran to their end stand, whatever befell the pod afterwards.
    if disruption and (ended.get("exitCode") != Exit.FINISHED or out_of_memory):
        return Ending(fault=disruption)
    # A node that runs out kills pods over their requests, which looks just like the limit.
    overcommitted = scheduling_of(execution).memory_mib < execution.limits.memory_mib
    if out_of_memory and overcommitted and execution.key.attempt == 1:
        return Ending(fault="killed for memory, perhaps the node's; only a second time is believed")
    if ended.get("exitCode") in set(Exit):
        seconds = seconds_of(ended["finishedAt"]) - seconds_of(ended["startedAt"])
        return Ending(ended["exitCode"], "", out_of_memory, image_digest=digest, seconds=seconds)
    if ended:
        said = ended.get("message", "").strip()
        return Ending(ended["exitCode"], said, out_of_memory, image_digest=digest)
    if status.get("phase") == "Failed":
        return Ending(fault="the pod failed before its tests began")
    if running := state.get("running"):
        allowed = execution.limits.timeout_seconds + _POD_SLACK_SECONDS
        late = now - seconds_of(running["startedAt"]) > allowed
        # A pod on a node that has gone silent still shows as running, but not as ready.
        if late and conditions.get("Ready", {}).get("status") == "False":
            return Ending(fault="the pod's node stopped answering")
        return Ending(Exit.TIMED_OUT, image_digest=digest) if late else None
    fault = _failure_to_start(pod, state.get("waiting", {}), conditions, execution, now)
    return Ending(fault=fault) if fault else None


def _disruption(pod: Object, target: Object) -> str:
    status = pod.get("status", {})
    if status.get("phase") == "Failed" and status.get("reason"):  # such as Evicted
        return f"{status['reason']}: {status.get('message', '')}".strip()
    if pod["metadata"].get("deletionTimestamp") or status.get("phase") == "Failed":
        if target.get("status") == "True":
            return f"{target.get('reason')}: {target.get('message', '')}".strip()
        if pod["metadata"].get("deletionTimestamp"):
            return "the pod was deleted"
    return ""


def _failure_to_start(
    pod: Object, waiting: Object, conditions: dict[str, Object], execution: pb.Execution, now: float
) -> str:
    waits, scheduled = scheduling_of(execution), conditions.get("PodScheduled", {})
    reason, said = waiting.get("reason", ""), waiting.get("message", "")
    # Before Kubernetes 1.32, a back-off does not repeat the error that it follows.
    unexplained = reason == "ImagePullBackOff" and "ErrImagePull" not in said
    if reason not in ("", *_STARTING) and not (unexplained or _BUSY_REGISTRY.search(said)):
        return f"{reason}: {said or execution.task.image}"
    if scheduled.get("status") == "True":
        late = now - seconds_of(scheduled["lastTransitionTime"]) > waits.pull_seconds
        fault = f"{execution.task.image} did not start within {waits.pull_seconds:,} s. {said}"
        return fault.strip() if late else ""
    if now - seconds_of(pod["metadata"]["creationTimestamp"]) > waits.schedule_seconds:
        why = scheduled.get("message", "the scheduler gave no reason")
        return f"no node took the pod within {waits.schedule_seconds:,} s: {why}"
    return ""
