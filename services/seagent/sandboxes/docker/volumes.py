"""A bundle as a Docker volume. Unlike a bind mount, that works with an engine elsewhere."""

import io
import tarfile
from contextlib import suppress

import docker

from seagent.agents.bundles import Bundle
from seagent.sandboxes.docker.containers import RUN
from seagent.v1 import execution_pb2 as pb

_PLACE, _WHOLE = "/seagent-bundle", ".seagent-whole"


def name_of(bundle: Bundle) -> str:
    return f"seagent-agent-{bundle.digest[:32]}"


def fill(bundle: Bundle, spec: pb.SandboxSpec, api: docker.APIClient) -> None:
    """Copy the files in, unless they are there. That takes a container, which is never started."""
    api.create_volume(name_of(bundle), labels={"seagent.dev/agent": bundle.digest})
    container = api.create_container(
        spec.environment.image,
        entrypoint=["/bin/bash"],
        labels={RUN: spec.key.run_uid},
        host_config=api.create_host_config(binds=[f"{name_of(bundle)}:{_PLACE}"]),
    )["Id"]
    try:
        with suppress(docker.errors.NotFound):
            b"".join(api.get_archive(container, f"{_PLACE}/{_WHOLE}")[0])
            return
        with bundle.archive().open("rb") as archive:
            api.put_archive(container, _PLACE, archive)
        with tarfile.open(fileobj=(mark := io.BytesIO()), mode="w") as last:
            last.addfile(tarfile.TarInfo(_WHOLE))
        api.put_archive(container, _PLACE, mark.getvalue())
    finally:
        api.remove_container(container, force=True, v=True)
