"""What a pod's state says of its command. Scheduling, pulling and testing each have a clock."""

import re

from kubernetes.utils import parse_quantity

from seagent.cluster import Object
from seagent.core.errors import PullLimitError
from seagent.core.images import QUOTA_SPENT, THROTTLED
from seagent.core.limits import MIB
from seagent.sandboxes import seconds_of
from seagent.sandboxes.kubernetes.manifests import CONTAINER, scheduling_of
from seagent.sandboxes.supervision import Exit, exit_report
from seagent.v1 import execution_pb2 as pb

_STARTING = ("ContainerCreating", "PodInitializing")
# The kubelet's own retries get past these, so they have until the deadline for pulling.
_BUSY_REGISTRY = re.compile(
    f"{THROTTLED.pattern}|QPS exceeded|connection reset|unexpected EOF|handshake timeout"
    "|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time",
    re.IGNORECASE,
)
# Beyond the tests' time-out: for packing the log, and for a node's clock that differs from ours.
_POD_SLACK_SECONDS = 120


def report_of(pod: Object, spec: pb.SandboxSpec, now: float) -> pb.ExitReport | None:
    """Return how the pod ended, or None while it is worth waiting for."""
    status = pod.get("status", {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    container = _container(pod)
    state = container.get("state", {})
    ended = state.get("terminated", {})
    digest = image_digest_of(pod)
    out_of_memory = ended.get("reason") == "OOMKilled"
    disruption = _disruption(pod, conditions.get("DisruptionTarget", {}))

    # Tests that ran to their end stand, whatever happened to the pod afterwards.
    if disruption and (ended.get("exitCode") != Exit.SUCCEEDED or out_of_memory):
        return pb.ExitReport(fault=disruption)
    if out_of_memory and (granted := _memory_mib(pod)) and granted < spec.limits.memory_mib:
        return pb.ExitReport(fault=f"the cluster lowered the memory limit to {granted:,} MiB")
    # A node that runs out kills pods over their requests, which looks just like the limit.
    overcommitted = scheduling_of(spec).memory_mib < spec.limits.memory_mib
    if out_of_memory and overcommitted and spec.key.attempt == 1:
        return pb.ExitReport(
            fault="killed for memory, perhaps the node's; only a second time is believed"
        )
    if ended:
        report = exit_report(ended["exitCode"], ended.get("message", "").strip())
        report.out_of_memory, report.image_digest = out_of_memory, digest
        if report.cause:
            report.seconds = seconds_of(ended["finishedAt"]) - seconds_of(ended["startedAt"])
        return report
    if status.get("phase") == "Failed":
        return pb.ExitReport(fault="the pod failed before its tests began")
    if running := state.get("running"):
        allowed = spec.limits.timeout_seconds + _POD_SLACK_SECONDS
        late = now - seconds_of(running["startedAt"]) > allowed
        # A pod on a node that has gone silent still shows as running, but not as ready.
        if late and conditions.get("Ready", {}).get("status") == "False":
            return pb.ExitReport(fault="the pod's node stopped answering")
        return pb.ExitReport(cause=pb.EXIT_CAUSE_TIMED_OUT, image_digest=digest) if late else None
    first: Object = next(iter(status.get("initContainerStatuses", ())), {})  # it pulls the image
    waiting = first.get("state", {}).get("waiting") or state.get("waiting", {})
    fault = _failure_to_start(pod, waiting, conditions, spec, now)
    return pb.ExitReport(fault=fault) if fault else None


def image_digest_of(pod: Object) -> str:
    return str(_container(pod).get("imageID", "").rpartition("@")[2])


def is_in_state(pod: Object, state: str) -> bool:
    """Tell whether our container is "running", or "terminated"."""
    return state in _container(pod).get("state", {})


def _container(pod: Object) -> Object:
    containers = pod.get("status", {}).get("containerStatuses", ())
    return next((each for each in containers if each["name"] == CONTAINER), {})


def _memory_mib(pod: Object) -> int:
    ours = (each for each in pod.get("spec", {}).get("containers", ()) if each["name"] == CONTAINER)
    limit = next((each["resources"].get("limits", {}).get("memory", 0) for each in ours), 0)
    return int(parse_quantity(limit) / MIB)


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
    pod: Object, waiting: Object, conditions: dict[str, Object], spec: pb.SandboxSpec, now: float
) -> str:
    waits, scheduled = scheduling_of(spec), conditions.get("PodScheduled", {})
    reason, said = waiting.get("reason", ""), waiting.get("message", "")
    if QUOTA_SPENT.search(said):
        return str(PullLimitError(said))
    # Before Kubernetes 1.32, a back-off does not repeat the error that it follows.
    unexplained = reason == "ImagePullBackOff" and "ErrImagePull" not in said
    if reason not in ("", *_STARTING) and not (unexplained or _BUSY_REGISTRY.search(said)):
        return f"{reason}: {said or spec.environment.image}"
    if scheduled.get("status") == "True":
        late = now - seconds_of(scheduled["lastTransitionTime"]) > waits.pull_seconds
        if late and THROTTLED.search(said):
            return str(PullLimitError(said))
        fault = f"{spec.environment.image} did not start within {waits.pull_seconds:,} s. {said}"
        return fault.strip() if late else ""
    if now - seconds_of(pod["metadata"]["creationTimestamp"]) > waits.schedule_seconds:
        why = scheduled.get("message", "the scheduler gave no reason")
        return f"no node took the pod within {waits.schedule_seconds:,} s: {why}"
    return ""
