"""Creates and removes our containers, which their labels tell from all others."""

import time

import docker

from seagent.core.errors import UnavailableError
from seagent.core.limits import MIB
from seagent.sandboxes.sandbox import Selection, fingerprint_of, name_of
from seagent.v1 import execution_pb2 as pb

RUN, _INSTANCE, _PURPOSE, INPUTS = (
    f"seagent.dev/{name}" for name in ("run-uid", "instance", "purpose", "inputs")
)
_MAX_PROCESSES = 16_384

Filters = dict[str, str | list[str] | bool]


def create(
    api: docker.APIClient,
    execution: pb.Execution,
    image: str,
    arguments: list[str],
    engine_cpus: int,
    auto_remove: bool = False,
) -> None:
    """Create a container that runs bash, unless the name is taken: then it is to be adopted."""
    limits = execution.limits
    try:
        api.create_container(
            image,
            name=name_of(execution.key),
            entrypoint=["/bin/bash"],
            command=arguments,
            user="root",
            labels={
                "seagent.dev/run": execution.run_id,
                RUN: execution.key.run_uid,
                _INSTANCE: execution.key.instance_id,
                _PURPOSE: execution.key.purpose,
                INPUTS: fingerprint_of(execution),
            },
            use_config_proxy=False,  # a proxy's URL can hold a password
            host_config=api.create_host_config(
                nano_cpus=int(min(limits.cpus, engine_cpus) * 1e9),
                mem_limit=limits.memory_mib * MIB,
                memswap_limit=limits.memory_mib * MIB,
                pids_limit=_MAX_PROCESSES,
                network_mode="none" if limits.no_network else "default",
                security_opt=["no-new-privileges"],
                auto_remove=auto_remove,
            ),
        )
    except docker.errors.APIError as error:
        if error.status_code != 409 and "already in use" not in str(error):  # Podman says 500
            raise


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
