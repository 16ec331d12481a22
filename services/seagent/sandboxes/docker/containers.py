"""Creates and removes our containers, which their labels tell from all others."""

import io
import tarfile
import time
from collections.abc import Sequence

import docker

from seagent.core.errors import UnavailableError
from seagent.core.limits import MIB
from seagent.sandboxes import Selection, name_of
from seagent.sandboxes.docker.host import Host
from seagent.sandboxes.supervision import OWN_FOLDER
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb

RUN, _INSTANCE, _PURPOSE, INPUTS = (
    f"seagent.dev/{name}" for name in ("run-uid", "instance", "purpose", "inputs")
)
_MAX_PROCESSES = 16_384

Filters = dict[str, str | list[str] | bool]


def create(
    api: docker.APIClient,
    spec: pb.SandboxSpec,
    arguments: list[str],
    host: Host,
    auto_remove: bool = False,
    binds: Sequence[str] = (),
) -> bool:
    """Create a container that runs bash. Return False if its name is taken, to be adopted."""
    limits, native = host.enforced(spec.limits), spec.environment.native
    try:
        api.create_container(
            spec.environment.image,
            name=name_of(spec.key),
            entrypoint=None if native else ["/bin/bash"],
            command=["/bin/bash", *arguments] if native else arguments,
            environment=dict(spec.environment.variables),
            user=None if native else "root",
            labels={
                "seagent.dev/run": spec.run_id,
                RUN: spec.key.run_uid,
                _INSTANCE: spec.key.instance_id,
                _PURPOSE: spec.key.purpose,
                INPUTS: spec.fingerprint,
            },
            use_config_proxy=False,  # a proxy's URL can hold a password
            host_config=api.create_host_config(
                nano_cpus=int(limits.cpus * 1e9),
                mem_limit=limits.memory_mib * MIB,
                memswap_limit=limits.memory_mib * MIB,
                pids_limit=_MAX_PROCESSES,
                network_mode="none" if limits.no_network else "default",
                security_opt=[] if native else ["no-new-privileges"],  # its users may need sudo
                auto_remove=auto_remove,
                binds=list(binds),
            ),
        )
    except docker.errors.APIError as error:
        if error.status_code != 409 and "already in use" not in str(error):  # Podman says 500
            raise
        return False
    return True


def set_network(name: str, online: bool, api: docker.APIClient) -> None:
    joined = set(api.inspect_container(name)["NetworkSettings"]["Networks"] or ())
    if bool(joined - {"none"}) != online:
        for network in joined:
            api.disconnect_container_from_network(name, network)
        if online:
            api.connect_container_to_network(name, "bridge")


def put_files(api: docker.APIClient, container: str, files: Files) -> None:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"{OWN_FOLDER}/{name}".lstrip("/"))
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    api.put_archive(container, "/", buffer.getvalue())


def read_file(api: docker.APIClient, container: str, name: str) -> bytes | None:
    try:
        stream, _ = api.get_archive(container, f"{OWN_FOLDER}/{name}")
    except docker.errors.NotFound:
        api.inspect_container(container)  # tells a missing file from a missing container
        return None
    with tarfile.open(fileobj=io.BytesIO(b"".join(stream))) as archive:
        member = archive.next()
        file = archive.extractfile(member) if member and member.isfile() else None
        return file.read() if file else None


def named(name: str) -> Filters:
    return {"name": f"^/?{name}$", "label": RUN}


def selected(selection: Selection) -> Filters:
    wanted = {RUN: selection.run_uid, _INSTANCE: selection.instance_id, _PURPOSE: selection.purpose}
    return {"label": [f"{label}={value}" for label, value in wanted.items() if value]}


def remove(filters: Filters, api: docker.APIClient) -> None:
    for _ in range(100):
        contested = False
        for container in api.containers(all=True, filters=filters):
            try:
                api.remove_container(container["Id"], force=True, v=True)
            except docker.errors.APIError as error:
                if error.status_code not in (404, 409):  # gone, or another call is removing it
                    raise
                contested = True
        if not contested:
            return
        time.sleep(0.1)
    raise UnavailableError("Docker does not finish removing a container")
