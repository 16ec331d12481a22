"""Rooms as containers, which Docker removes when they stop."""

from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from typing import Any

import docker
from docker.utils.socket import STDOUT, frames_iter

from seagent.core.errors import NotFoundError
from seagent.sandboxes.docker import containers
from seagent.sandboxes.docker.engine import Engine
from seagent.sandboxes.sandbox import ROOM_PATHS, name_of
from seagent.v1 import execution_pb2 as pb


class DockerRooms:
    def __init__(self, engine: Engine, prepare: Callable[[str], Awaitable[int]]) -> None:
        self._engine = engine
        self._prepare = prepare

    async def create(self, room: pb.Execution, script: str) -> None:
        cpus = await self._prepare(room.task.image)

        def start(api: docker.APIClient) -> None:
            containers.create(api, room, room.task.image, ["-c", script], cpus, auto_remove=True)
            api.start(name_of(room.key))

        await self._engine.change(start)

    async def call(self, name: str, script: str, given: bytes) -> bytes:
        return await self._engine.ask(partial(_call, name, script, given))

    async def remove(self, name: str) -> None:
        await self._engine.change(partial(containers.remove, _room(name)))

    def paths(self, name: str) -> tuple[str, str]:
        return ROOM_PATHS


def _room(name: str) -> containers.Filters:
    return {"name": f"^/?{name}$", "label": containers.RUN}


def _call(name: str, script: str, given: bytes, api: docker.APIClient) -> bytes:
    try:
        command = api.exec_create(name, ["/bin/bash", "-c", script], stdin=True, stderr=False)
        stream: Any = api.exec_start(command["Id"], socket=True)
    except docker.errors.APIError as error:
        # Gone, or stopped, for which Podman says 500.
        if error.status_code in (404, 409) or "on running containers" in str(error):
            raise NotFoundError(name) from None
        raise
    with closing(getattr(stream, "_sock", stream)) as socket, closing(stream):
        socket.sendall(given)  # nothing is printed before it is read, so no buffer holds output
        return b"".join(data for kind, data in frames_iter(socket, tty=False) if kind == STDOUT)
