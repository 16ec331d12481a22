"""The `docker` sandbox: one container of the task's own image, which is all of its state."""

import io
import os
import tarfile
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import docker
import structlog

from seagent.core.errors import AlreadyExistsError, UnavailableError
from seagent.core.limits import MIB
from seagent.core.sanitize import without_secrets
from seagent.sandboxes.docker import containers, images
from seagent.sandboxes.docker.engine import Engine
from seagent.sandboxes.docker.rooms import DockerRooms
from seagent.sandboxes.sandbox import (
    TIMEOUT_SLACK_SECONDS,
    Ending,
    Exit,
    Launch,
    Selection,
    name_of,
)
from seagent.v1 import execution_pb2 as pb

_FOLDER = "/seagent"
_CHECK_SECONDS = 15

log = structlog.get_logger()


class DockerSandbox:
    kind = pb.SANDBOX_DOCKER

    def __init__(self) -> None:
        self._engine = Engine()
        self._cpus = 0
        self.rooms = DockerRooms(self._engine, self._prepare)

    async def check(self, limits: pb.Limits) -> str:
        try:
            info = await self._engine.ask(lambda api: api.info())
        except UnavailableError as error:
            where = without_secrets(os.environ.get("DOCKER_HOST") or "the default socket")
            raise UnavailableError(
                f"no Docker engine answers at {where} ({error}). Start Docker or Podman, or set "
                "DOCKER_HOST."
            ) from None
        self._cpus = info["NCPU"]
        limits.cpus = min(limits.cpus, self._cpus)
        return f"Docker {info['ServerVersion']} on {info['Architecture']}"

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        digest = await self._engine.ask(lambda api: images.local_digest(api, image))
        if digest or not ask_registry:
            return digest
        return await self._engine.ask(lambda api: images.registry_digest(api, image))

    async def remove_image(self, image: str) -> None:
        await self._engine.change(lambda api: images.remove(api, image))

    async def start(self, launch: Launch) -> None:
        cpus = await self._prepare(launch.image)
        await self._engine.change(lambda api: _start(api, launch, cpus))

    async def wait(self, execution: pb.Execution) -> Ending:
        # On a clock that stops while a laptop sleeps, as the tests do.
        deadline = time.monotonic() + execution.limits.timeout_seconds + TIMEOUT_SLACK_SECONDS
        while not (ending := await self._engine.ask(partial(_watch, execution, deadline))):
            pass
        return ending

    async def release(self, selection: Selection) -> None:
        await self._engine.change(partial(containers.remove, containers.selected(selection)))

    async def close(self) -> None:
        self._engine.close()

    async def _prepare(self, image: str) -> int:
        """Have the image at hand, and return the engine's number of CPUs."""
        if not self._cpus:
            await self.check(pb.Limits())
        if not await self.image_digest(image, ask_registry=False):
            log.info("pulling", image=image)
            await self._engine.ask(lambda api: images.pull(api, image))
        return self._cpus


def _start(api: docker.APIClient, launch: Launch, engine_cpus: int) -> None:
    command = launch.arguments(_FOLDER, "/testbed")
    containers.create(api, launch.execution, launch.image, command, engine_cpus)
    container = api.inspect_container(launch.name)
    if container["Config"]["Labels"].get(containers.INPUTS) != launch.fingerprint:
        raise AlreadyExistsError(f"{launch.name} is running other inputs under the same key")
    if container["State"]["Status"] == "created":
        api.put_archive(launch.name, "/", _archive(launch.files()))
        api.start(launch.name)


def _watch(execution: pb.Execution, deadline: float, api: docker.APIClient) -> Ending | None:
    """Wait a while for the container to stop, and stop it if it is past a limit."""
    name, limits = name_of(execution.key), execution.limits
    try:
        with suppress(OSError):  # only a time-out matters here; the next call reports the rest
            api.wait(name, timeout=_CHECK_SECONDS)
        container = api.inspect_container(name)
        if not container["State"]["Running"]:
            return _ending(api, container, container["State"]["ExitCode"])
        if time.monotonic() > deadline:
            api.kill(name)
            return _ending(api, api.inspect_container(name), Exit.TIMED_OUT)
        # Docker can enforce a disk quota on few file systems, so we measure instead.
        for sized in api.containers(size=True, filters={"id": container["Id"]}):
            if sized.get("SizeRw", 0) > limits.disk_mib * MIB:
                api.kill(name)
                return Ending(fault=f"the tests passed the disk limit of {limits.disk_mib:,} MiB")
    except docker.errors.NotFound:
        return Ending(fault=f"the container {name} is gone")
    return None


def _ending(api: docker.APIClient, container: dict[str, Any], status: int) -> Ending:
    name, state = container["Id"], container["State"]
    if state["Status"] == "created":
        return Ending(fault=f"the container never started: {state['Error']}")
    fault, output = "", b""
    if status not in set(Exit):
        with suppress(docker.errors.APIError):  # some log drivers cannot be read
            fault = state["Error"] or api.logs(name, tail=5).decode(errors="replace").strip()
    # From a file, since the engine's own log may be rotated, and mangles what is not UTF-8.
    try:
        stream, _ = api.get_archive(name, f"{_FOLDER}/log")
    except docker.errors.NotFound:
        api.inspect_container(name)  # tells a missing log from a missing container
    else:
        with tarfile.open(fileobj=io.BytesIO(b"".join(stream))) as archive:
            member = archive.next()
            file = archive.extractfile(member) if member and member.isfile() else None
            output = file.read() if file else b""
    return Ending(
        status=status,
        fault=fault,
        out_of_memory=state["OOMKilled"],
        log=output,
        fingerprint=container["Config"]["Labels"][containers.INPUTS],
        image_digest=images.local_digest(api, container["Image"]),
        seconds=max(0, _seconds(state["FinishedAt"]) - _seconds(state["StartedAt"])),
    )


def _archive(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"{_FOLDER}/{name}".lstrip("/"))
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()
