"""Serves an ASGI application beside the gRPC channels, on the same event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.requests import Request
from starlette.types import ASGIApp

from seagent.core.errors import NotReadyError
from seagent.core.hosts import host_and_port


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the command's, which has more to stop than this server


@asynccontextmanager
async def serving_http(app: ASGIApp, address: str) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the address, whose port may have been 0."""
    host, port = host_and_port(address)
    if host == "::" and not socket.has_dualstack_ipv6():  # as gRPC takes it
        host = "0.0.0.0"
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        raise NotReadyError(f"cannot listen on {address}: {error}") from None
    # No access log: it would quote users' URLs.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=5
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield f"{address.rpartition(':')[0]}:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        await serving


async def read_body(request: Request, most: int) -> bytes | None:
    """Return None as soon as the body proves larger than the limit."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most:
            return None
    return bytes(body)
