"""The `docker` sandbox: one container of the task's own image, which is all of its state."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import IO, Any
from weakref import WeakValueDictionary

import docker
import structlog

from seagent.agents.bundles import Bundle
from seagent.core.errors import UnavailableError
from seagent.core.limits import MIB
from seagent.core.locks import locked
from seagent.core.sanitize import without_secrets
from seagent.sandboxes import (
    IMAGE_USER,
    Checked,
    Finished,
    Selection,
    name_of,
    seconds_of,
    supervision,
)
from seagent.sandboxes.docker import builds, containers, images, volumes
from seagent.sandboxes.docker.engine import Engine
from seagent.sandboxes.docker.host import Host
from seagent.sandboxes.docker.streams import ExecStream, start_exec
from seagent.sandboxes.supervision import OWN_FOLDER, TIMEOUT_SLACK_SECONDS, Exit
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb

_CHECK_SECONDS = 15

log = structlog.get_logger()


class DockerSandbox:
    kind = pb.SANDBOX_DOCKER

    def __init__(self) -> None:
        self._engine = Engine()
        self._host = Host({})
        self._building = WeakValueDictionary[str, asyncio.Lock]()

    async def check(self, limits: pb.Limits) -> Checked:
        try:
            info = await self._engine.ask(lambda api: api.info())
        except UnavailableError as error:
            where = without_secrets(os.environ.get("DOCKER_HOST") or "the default socket")
            raise UnavailableError(
                f"no Docker engine answers at {where} ({error}). Start Docker or Podman, or set "
                "DOCKER_HOST."
            ) from None
        self._host = Host(info)
        limits.CopyFrom(self._host.enforced(limits))
        return self._host.describe()

    async def image_digest(self, image: str, ask_registry: bool) -> str:
        digest = await self._engine.ask(lambda api: images.local_digest(api, image))
        if digest or not ask_registry:
            return digest
        return await self._engine.ask(lambda api: images.registry_digest(api, image))

    async def remove_image(self, image: str) -> None:
        await self._engine.change(lambda api: images.remove(api, image))

    async def build(self, spec: pb.SandboxSpec, context: IO[bytes]) -> None:
        image = spec.environment.image
        async with self._building.setdefault(image, asyncio.Lock()):
            if not await self.image_digest(image, ask_registry=False):
                log.info("building", image=image)
                await builds.build(image, context, spec.limits.timeout_seconds)

    async def start(self, spec: pb.SandboxSpec, inputs: Files) -> None:
        name = name_of(spec.key)
        arguments = supervision.arguments_for(spec, *self.paths(spec.environment))
        is_new = False

        def start(api: docker.APIClient) -> None:
            nonlocal is_new
            is_new = containers.create(api, spec, arguments, self._host)
            container = api.inspect_container(name)
            supervision.require_same(spec, container["Config"]["Labels"].get(containers.INPUTS))
            if container["State"]["Status"] == "created":
                containers.put_files(api, name, supervision.files_for(spec, inputs))
                api.start(name)

        await self._prepare(spec.environment.image)
        try:
            await self._engine.change(start)
        except asyncio.CancelledError:
            if is_new:  # another replica may already have released the run's containers
                await self.remove(name)
            raise

    async def wait(self, spec: pb.SandboxSpec) -> Finished:
        # On a clock that stops while a laptop sleeps, as the command does.
        deadline = time.monotonic() + spec.limits.timeout_seconds + TIMEOUT_SLACK_SECONDS
        while not (finished := await self._engine.ask(partial(_watch, spec, deadline))):
            pass
        return finished

    async def open(self, spec: pb.SandboxSpec, mounts: Mapping[str, Bundle]) -> str:
        container, image = name_of(spec.key), spec.environment.image

        def start(api: docker.APIClient) -> None:
            binds = [f"{volumes.name_of(b)}:{OWN_FOLDER}/{name}:ro" for name, b in mounts.items()]
            command = ["-c", spec.command]
            containers.create(api, spec, command, self._host, auto_remove=True, binds=binds)
            if spec.environment.native:
                user = api.inspect_image(image)["Config"].get("User") or "0"
                containers.put_files(api, container, {IMAGE_USER: f"{user}\n".encode()})
            api.start(container)

        digest = await self._prepare(image)
        for bundle in mounts.values():
            async with locked(bundle.folder.parent, f"volume-{bundle.digest}"):
                await self._engine.change(partial(volumes.fill, bundle, spec))
        await self._engine.change(start)
        return digest

    async def set_network(self, name: str, online: bool) -> None:
        await self._engine.change(partial(containers.set_network, name, online))

    @asynccontextmanager
    async def attach(self, name: str, script: str) -> AsyncIterator[ExecStream]:
        socket = await self._engine.ask(partial(start_exec, name, script))
        with closing(ExecStream(self._engine, socket)) as stream:
            yield stream

    async def remove(self, name: str) -> None:
        await self._engine.change(partial(containers.remove, containers.named(name)))

    def paths(self, environment: pb.Environment) -> tuple[str, str]:
        return OWN_FOLDER, environment.folder

    async def release(self, selection: Selection) -> None:
        await self._engine.change(partial(containers.remove, containers.selected(selection)))

    async def close(self) -> None:
        self._engine.close()

    async def _prepare(self, image: str) -> str:
        """Learn what the engine enforces, have the image at hand, and return its digest."""
        if not self._host.info:
            await self.check(pb.Limits())
        if digest := await self.image_digest(image, ask_registry=False):
            return digest
        log.info("pulling", image=image)
        await self._engine.ask(lambda api: images.pull(api, image))
        return await self.image_digest(image, ask_registry=False)


def _watch(spec: pb.SandboxSpec, deadline: float, api: docker.APIClient) -> Finished | None:
    """Wait a while for the container to stop, and stop it if it is past a limit."""
    name, limits = name_of(spec.key), spec.limits
    try:
        with suppress(OSError):  # only a time-out matters here; the next call reports the rest
            api.wait(name, timeout=_CHECK_SECONDS)
        container = api.inspect_container(name)
        if not container["State"]["Running"]:
            return _finished(api, spec, container, container["State"]["ExitCode"])
        if time.monotonic() > deadline:
            api.kill(name)
            return _finished(api, spec, api.inspect_container(name), Exit.TIMED_OUT)
        # Docker can enforce a disk quota on few file systems, so we measure instead.
        for sized in api.containers(size=True, filters={"id": container["Id"]}):
            if sized.get("SizeRw", 0) > limits.disk_mib * MIB:
                api.kill(name)
                return Finished.lost(f"the tests passed the disk limit of {limits.disk_mib:,} MiB")
    except docker.errors.NotFound:
        return Finished.lost(f"the container {name} is gone")
    return None


def _finished(
    api: docker.APIClient, spec: pb.SandboxSpec, container: dict[str, Any], status: int
) -> Finished:
    name, state = container["Id"], container["State"]
    if state["Status"] == "created":
        return Finished.lost(f"the container never started: {state['Error']}")
    stderr = ""
    if status not in set(Exit):
        with suppress(docker.errors.APIError):  # some log drivers cannot be read
            stderr = state["Error"] or api.logs(name, tail=5).decode(errors="replace").strip()
    report = supervision.exit_report(status, stderr)
    report.out_of_memory = state["OOMKilled"]
    report.fingerprint = container["Config"]["Labels"][containers.INPUTS]
    report.image_digest = images.local_digest(api, container["Image"])
    report.seconds = max(0, seconds_of(state["FinishedAt"]) - seconds_of(state["StartedAt"]))
    # The log too is a file, since the engine's own may be rotated, and mangles what is not UTF-8.
    return supervision.collected(spec, report, partial(containers.read_file, api, name))
