"""What a pod's state says of its execution. Scheduling, pulling and testing each have a clock."""

from datetime import datetime

from seagent.cluster import Object
from seagent.execution.kubernetes.manifests import CONTAINER, scheduling_of
from seagent.execution.sandbox import Ending, Exit
from seagent.v1 import execution_pb2 as pb

_STARTING = ("ContainerCreating", "PodInitializing")
# Beyond the tests' time-out: for packing the log, and for a node's clock that differs from ours.
_TIMEOUT_SLACK_SECONDS = 120


def seconds_of(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def ending_of(pod: Object, execution: pb.Execution, now: float) -> Ending | None:
    """Give how the pod ended, but for its log, or None while it is worth waiting for."""
    status = pod.get("status", {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    container: Object = next(
        (c for c in status.get("containerStatuses", ()) if c["name"] == CONTAINER), {}
    )
    state = container.get("state", {})
    ended = state.get("terminated", {})
    digest = container.get("imageID", "").rpartition("@")[2]
    out_of_memory = ended.get("reason") == "OOMKilled"

    if ended.get("exitCode") in set(Exit):  # whatever befell the pod afterwards
        seconds = seconds_of(ended["finishedAt"]) - seconds_of(ended["startedAt"])
        return Ending(ended["exitCode"], "", out_of_memory, image_digest=digest, seconds=seconds)
    if disruption := _disruption(pod, conditions.get("DisruptionTarget", {})):
        return Ending(fault=disruption)
    if ended:
        said = ended.get("message", "").strip()
        return Ending(ended["exitCode"], said, out_of_memory, image_digest=digest)
    if status.get("phase") == "Failed":
        return Ending(fault="the pod failed before its tests began")
    if running := state.get("running"):
        allowed = execution.limits.timeout_seconds + _TIMEOUT_SLACK_SECONDS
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
    if waiting.get("reason") not in (None, *_STARTING):  # such as ErrImagePull
        return f"{waiting['reason']}: {waiting.get('message', execution.task.image)}"
    if scheduled.get("status") == "True":
        late = now - seconds_of(scheduled["lastTransitionTime"]) > waits.pull_seconds
        return (
            f"{execution.task.image} did not start within {waits.pull_seconds:,} s" if late else ""
        )
    if now - seconds_of(pod["metadata"]["creationTimestamp"]) > waits.schedule_seconds:
        why = scheduled.get("message", "the scheduler gave no reason")
        return f"no node took the pod within {waits.schedule_seconds:,} s: {why}"
    return ""
