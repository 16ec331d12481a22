"""The Job that a sandbox becomes, and its ConfigMaps."""

import re
import secrets
from collections.abc import Mapping
from copy import deepcopy
from importlib.resources import files

from seagent.cluster import EVALUATION_RUN, GROUP, Object
from seagent.core.messages import content_hash
from seagent.core.settings import JobSettings
from seagent.sandboxes import IMAGE_USER, Selection, name_of
from seagent.sandboxes.kubernetes.transfer import MAX_PACKED_LOG_BYTES
from seagent.sandboxes.supervision import OWN_FOLDER, arguments_for
from seagent.v1 import execution_pb2 as pb

SANDBOX_LABEL = f"{GROUP}/sandbox"
INPUTS_ANNOTATION = f"{GROUP}/inputs"
NETWORK_LABEL = f"{GROUP}/network"  # the chart's NetworkPolicies select by it
CONTAINER = "tests"

_DEFAULTS = pb.Scheduling(
    cpus=0.5, memory_mib=1024, disk_mib=2048, schedule_seconds=1200, pull_seconds=1200
)
# These two only matter once no seagent is left to see to a Job.
_DEADLINE_SLACK_SECONDS = 900
_KEEP_FINISHED_SECONDS = 24 * 3600
_WORKSPACE_SECONDS = 48 * 3600  # what runs in a workspace can keep it from expiring


def scheduling_of(spec: pb.SandboxSpec) -> pb.Scheduling:
    scheduling = pb.Scheduling()
    scheduling.MergeFrom(_DEFAULTS)
    scheduling.MergeFrom(spec.scheduling)
    return scheduling


def selector(selection: Selection) -> str:
    wanted = {
        "run-uid": selection.run_uid,
        "instance": selection.instance_id,
        "sandbox": selection.purpose,
    }
    return ",".join(f"{GROUP}/{name}={_label(text)}" for name, text in wanted.items() if text)


def job_manifest(spec: pb.SandboxSpec, config_maps: int, settings: JobSettings) -> Object:
    script = files(__package__).joinpath("pod.sh").read_text()
    pod = _pod(spec, script, settings)
    (container,) = pod["containers"]
    arguments = str(MAX_PACKED_LOG_BYTES), *arguments_for(spec, OWN_FOLDER, spec.environment.folder)
    container["args"] = list(map(_literal, arguments))
    container["volumeMounts"].append(
        {"name": "inputs", "mountPath": "/seagent-inputs", "readOnly": True}
    )
    # Unique, because those of a deleted Job of this name may not have been collected yet.
    stem = f"{name_of(spec.key)}-{secrets.token_hex(3)}"
    sources = [{"configMap": {"name": f"{stem}-{number}"}} for number in range(config_maps)]
    pod["volumes"].append({"name": "inputs", "projected": {"sources": sources}})
    return _job(spec, pod, settings)


def workspace_manifest(
    spec: pb.SandboxSpec, settings: JobSettings, places: Mapping[str, str]
) -> Object:
    """`places` has the folders of the agents' claim to mount, by name."""
    pod = _pod(spec, spec.command, settings)
    if spec.environment.native:
        _start_natively(pod, spec.environment)
    if places:
        claim = {"claimName": settings.agents_claim, "readOnly": True}
        pod["volumes"].append({"name": "agents", "persistentVolumeClaim": claim})
    for name, place in places.items():
        mount = {"name": "agents", "mountPath": f"{OWN_FOLDER}/{name}", "subPath": place}
        pod["containers"][0]["volumeMounts"].append(mount | {"readOnly": True})
    job = _job(spec, pod, settings)
    job["spec"] |= {"activeDeadlineSeconds": _WORKSPACE_SECONDS, "ttlSecondsAfterFinished": 60}
    return job


def _start_natively(pod: Object, environment: pb.Environment) -> None:
    """Keep the image's entry point. It runs as root, since an exec cannot choose its user.

    Only a container that runs as the image's own user can tell who that is.
    """
    (container,) = pod["containers"]
    note_user = _literal(f'echo "$(id -u):$(id -g)" >{OWN_FOLDER}/{IMAGE_USER}')
    first = deepcopy(container) | {"name": "user", "command": ["/bin/bash", "-c", note_user]}
    pod["initContainers"] = [first]
    container["args"] = container.pop("command")
    variables = environment.variables.items()
    container["env"] = [{"name": name, "value": _literal(value)} for name, value in variables]
    # Without the ban on more privileges, since its users may need sudo.
    container["securityContext"] = {"runAsUser": pod["securityContext"].pop("runAsUser")}


def _job(spec: pb.SandboxSpec, pod: Object, settings: JobSettings) -> Object:
    waits = scheduling_of(spec)
    labels = settings.labels | {
        SANDBOX_LABEL: _label(spec.key.purpose or "tests"),
        f"{GROUP}/run": _label(spec.owner.name or spec.run_id),
        f"{GROUP}/run-uid": _label(spec.key.run_uid),
        f"{GROUP}/instance": _label(spec.key.instance_id),
        NETWORK_LABEL: "off" if spec.limits.no_network else "on",
    }
    owner = EVALUATION_RUN | {"name": spec.owner.name, "uid": spec.owner.uid}
    # It may wait for quota, and then as long again for a node.
    seconds = 2 * waits.schedule_seconds + waits.pull_seconds + spec.limits.timeout_seconds
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": name_of(spec.key),
            "labels": labels,
            "annotations": settings.annotations | {INPUTS_ANNOTATION: spec.fingerprint},
            "ownerReferences": [owner | {"controller": True}] if spec.owner.uid else [],
        },
        "spec": {
            "backoffLimit": 0,  # a retry is a new Job, so that each fault is seen and counted
            "activeDeadlineSeconds": seconds + _DEADLINE_SLACK_SECONDS,
            "ttlSecondsAfterFinished": _KEEP_FINISHED_SECONDS,
            "template": {
                "metadata": {"labels": labels, "annotations": settings.annotations},
                "spec": settings.pod | pod,
            },
        },
    }


def config_map_manifests(stored_job: Object, contents: list[dict[str, str]]) -> list[Object]:
    """Return the ConfigMaps that a Job mounts. It owns them, so they go when it does."""
    metadata = stored_job["metadata"]
    owner = {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "name": metadata["name"],
        "uid": metadata["uid"],
    }
    volumes = stored_job["spec"]["template"]["spec"]["volumes"]
    (mounted,) = (volume for volume in volumes if volume["name"] == "inputs")
    return [
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {
                "name": source["configMap"]["name"],
                "labels": metadata["labels"],
                "ownerReferences": [owner],
            },
            "immutable": True,  # so the kubelet need not watch it
            "binaryData": content,
        }
        for source, content in zip(mounted["projected"]["sources"], contents, strict=True)
    ]


def _pod(spec: pb.SandboxSpec, script: str, settings: JobSettings) -> Object:
    limits, asked = spec.limits, scheduling_of(spec)
    container = {
        "name": CONTAINER,
        "image": spec.environment.image,
        "imagePullPolicy": settings.image_pull_policy,
        "command": ["/bin/bash", "-c", _literal(script), "pod.sh"],
        "resources": {
            "requests": _resources(
                min(asked.cpus, limits.cpus),
                min(asked.memory_mib, limits.memory_mib),
                min(asked.disk_mib, limits.disk_mib),
            ),
            "limits": _resources(limits.cpus, limits.memory_mib, limits.disk_mib),
        },
        "securityContext": {"allowPrivilegeEscalation": False},
        "volumeMounts": [{"name": "work", "mountPath": OWN_FOLDER}],
    }
    seccomp = {"seccompProfile": {"type": "RuntimeDefault"}} if settings.seccomp else {}
    return {
        "containers": [container],
        "volumes": [{"name": "work", "emptyDir": {}}],
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        # Eval scripts need root.
        "securityContext": {"runAsUser": 0} | seccomp,
    }


def _literal(text: str) -> str:
    """Kubernetes expands $(NAME) and $$ in a command, unless each $ is doubled."""
    return text.replace("$", "$$")


def _resources(cpus: float, memory_mib: int, disk_mib: int) -> dict[str, str]:
    return {
        "cpu": f"{round(cpus * 1000)}m",
        "memory": f"{memory_mib}Mi",
        "ephemeral-storage": f"{disk_mib}Mi",
    }


def _label(text: str) -> str:
    """Return the text itself if a label can hold it, and else a value that no other text has."""
    if re.fullmatch(r"([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?", text, re.ASCII):
        return text
    return f"{re.sub('[^A-Za-z0-9]+', '-', text)[:45]}-{content_hash(text)[:16]}".lstrip("-")
