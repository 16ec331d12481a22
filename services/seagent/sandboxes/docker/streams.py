"""A process in a container, as a `Stream`."""

import socket
from contextlib import suppress
from typing import Any

import docker
from docker.utils.socket import STDOUT, frames_iter

from seagent.core.errors import NotFoundError
from seagent.sandboxes.docker.engine import Engine


def start_exec(name: str, script: str, api: docker.APIClient) -> Any:
    try:
        command = api.exec_create(
            name, ["/bin/bash", "-c", script], stdin=True, stderr=False, user="0"
        )
        return api.exec_start(command["Id"], socket=True)
    except docker.errors.APIError as error:
        # Gone, or stopped, for which Podman says 500.
        if error.status_code in (404, 409) or "on running containers" in str(error):
            raise NotFoundError(name) from None
        raise


class ExecStream:
    """Nothing may be printed before the first write, or the HTTP client's buffer could hold it."""

    def __init__(self, engine: Engine, hijacked: Any) -> None:
        self._engine = engine
        self._hijacked = hijacked
        self._socket = getattr(hijacked, "_sock", hijacked)
        frames = frames_iter(self._socket, tty=False)
        self._output = (data for kind, data in frames if kind == STDOUT and data)

    async def write(self, data: bytes) -> None:
        await self._engine.ask(lambda _: self._socket.sendall(data))

    async def read(self) -> bytes:
        return await self._engine.ask(lambda _: next(self._output, b""))

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # wakes the thread that reads
        self._hijacked.close()
        self._socket.close()
