"""What a cluster's admission does to a Job: it may lower its limits, or deny its pod."""

import re
from copy import deepcopy

from kubernetes.utils import parse_quantity

from seagent.cluster import Object

# GKE Autopilot refuses a larger request, outside special compute classes.
_MOST = {"ephemeral-storage": "10Gi"}
_DENIED = re.compile("is forbidden|is invalid|denied (the )?request")
_PASSING = re.compile(
    "exceeded quota|status unknown for quota|error looking up service account|not yet ready"
)
_REMEDIES = {
    "violates PodSecurity": "the namespace must allow the baseline Pod Security level",
    "security context constraint": "the service accounts of the Jobs and of Execution need "
    "OpenShift's anyuid SCC, since tests run as root",
}


def with_limits_kept(manifest: Object, admitted: Object) -> Object:
    """Request the whole of each limit that was lowered, as GKE Autopilot does to the request.

    Tests would otherwise be killed, or time out, well within the run's limits.
    """
    manifest = deepcopy(manifest)
    granted = {each["name"]: each["resources"].get("limits", {}) for each in _containers(admitted)}
    for container in _containers(manifest):
        requests, limits = container["resources"]["requests"], container["resources"]["limits"]
        for name, limit in limits.items():
            if parse_quantity(granted[container["name"]].get(name, limit)) < parse_quantity(limit):
                most = min(limit, _MOST.get(name, limit), key=parse_quantity)
                requests[name] = limits[name] = max(most, requests[name], key=parse_quantity)
    return manifest


def denial(refusal: str) -> str:
    """Explain why a Job cannot create its pod, or return "" if that may pass, as a quota does."""
    if not _DENIED.search(refusal) or _PASSING.search(refusal):
        return ""
    remedies = (remedy for sign, remedy in _REMEDIES.items() if sign in refusal)
    return f"{next(remedies, 'the cluster denies the pod')}. {refusal}"


def _containers(job: Object) -> list[Object]:
    pod = job["spec"]["template"]["spec"]
    return [*pod.get("initContainers", ()), *pod["containers"]]
