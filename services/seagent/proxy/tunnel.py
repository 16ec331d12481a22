"""Serves HTTP on a workspace's loopback, through Execution's `Listen`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from grpc.aio import AioRpcError

from seagent.core.limits import PIECE_BYTES
from seagent.sdk.workspaces import Workspace
from seagent.v1.execution_pb2 import ListenRequest, Segment

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

_MOST_CONNECTIONS = 256


@asynccontextmanager
async def serving(
    workspace: Workspace, handler: Handler, on_loss: Callable[[], None]
) -> AsyncIterator[int]:
    """Yield the port. If the stream drops, its connections do too, and the port is opened again."""
    server, port = web.Server(handler, access_log=None), asyncio.Future[int]()

    async def keep_listening() -> None:
        while True:
            try:
                await _Tunnel(server).carry(workspace, port)
            except AioRpcError:  # our own outage. A stream that just ends may be the agent's doing.
                if not port.done():
                    raise
                on_loss()
            await asyncio.sleep(0.2)

    listening = asyncio.create_task(keep_listening())
    try:
        await asyncio.wait((port, listening), return_when=asyncio.FIRST_COMPLETED)
        if listening.done():
            listening.result()
        yield port.result()
    finally:
        listening.cancel()
        await asyncio.wait([listening])


class _Tunnel:
    """Each connection from the workspace becomes a socket pair, whose other end the server has."""

    def __init__(self, server: web.Server) -> None:
        self._server = server
        self._outbox = asyncio.Queue[ListenRequest](maxsize=16)
        self._writers: dict[int, asyncio.StreamWriter] = {}
        self._readers: set[asyncio.Task[None]] = set()

    async def carry(self, workspace: Workspace, port: asyncio.Future[int]) -> None:
        call = workspace.stub.Listen()
        wanted = port.result() if port.done() else 0
        self._outbox.put_nowait(ListenRequest(workspace=workspace.name, port=wanted))

        async def send() -> None:
            while True:
                await call.write(await self._outbox.get())

        sending = asyncio.create_task(send())
        try:
            async for response in call:
                if response.HasField("segment"):
                    await self._deliver(response.segment)
                elif not port.done():
                    port.set_result(response.port)
        finally:
            call.cancel()
            for task in (tasks := [sending, *self._readers]):
                task.cancel()
            for writer in self._writers.values():
                writer.close()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _deliver(self, segment: Segment) -> None:
        number = segment.connection
        if not segment.data:
            if writer := self._writers.pop(number, None):
                writer.close()
        elif number not in self._writers and len(self._writers) >= _MOST_CONNECTIONS:
            await self._send(number, b"")
        else:
            writer = self._writers.get(number) or await self._connect(number)
            with suppress(ConnectionError):
                writer.write(segment.data)
                await writer.drain()

    async def _connect(self, number: int) -> asyncio.StreamWriter:
        ours, theirs = socket.socketpair()
        await asyncio.get_running_loop().connect_accepted_socket(self._server, theirs)
        reader, self._writers[number] = await asyncio.open_connection(sock=ours)

        async def send_back() -> None:
            with suppress(ConnectionError):
                while data := await reader.read(PIECE_BYTES):
                    await self._send(number, data)
            await self._send(number, b"")

        self._readers.add(task := asyncio.create_task(send_back()))
        task.add_done_callback(self._readers.discard)
        return self._writers[number]

    async def _send(self, number: int, data: bytes) -> None:
        await self._outbox.put(ListenRequest(segment=Segment(connection=number, data=data)))
