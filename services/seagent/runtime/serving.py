"""A gRPC server with health checks, reflection, status codes and a graceful stop."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any, ClassVar

import grpc
import structlog
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from seagent.runtime.errors import NotReadyError, SeagentError, status_of
from seagent.runtime.logs import bind_headers

Context = grpc.aio.ServicerContext[Any, Any]

_GRACE_SECONDS = 5
# A status message is percent-encoded into a header, and clients refuse headers over 8 KiB.
_MAX_STATUS_BYTES = 2000
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # a port in use is an error, not a silent share of the calls
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
]

log = structlog.get_logger()


class Service:
    """What a servicer tells the server about itself."""

    name: ClassVar[str]

    def register(self, server: grpc.aio.Server) -> None:
        raise NotImplementedError

    async def recover(self) -> None:
        """Take up the work that an earlier server left. An embedded service never does."""

    async def close(self) -> None:
        """Let go of what is held, while the other services still answer."""


@asynccontextmanager
async def serving(
    services: Sequence[Service], addresses: Iterable[str], recover: bool = False
) -> AsyncIterator[int]:
    """Serve until the block ends. Yields the last address's port, which may have been 0."""
    server = grpc.aio.server(interceptors=[_Reporter()], options=_OPTIONS)
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    for service in services:
        service.register(server)
        await checks.set(service.name, health_pb2.HealthCheckResponse.SERVING)
    names = [*(service.name for service in services), health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server)
    for address in addresses:
        try:
            port = server.add_insecure_port(address)
        except RuntimeError:
            raise NotReadyError(f"cannot listen on {address}: is it in use?") from None
    try:
        for service in services if recover else ():
            await service.recover()  # first, so that no caller sees work as abandoned
        await server.start()
        yield port
    finally:
        await checks.enter_graceful_shutdown()
        for service in reversed(services):  # callers before those they call
            await service.close()
        await server.stop(_GRACE_SECONDS)


class _Reporter(grpc.aio.ServerInterceptor):
    """Runs each of our handlers inside `_reported`."""

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(handler_call_details)
        method = handler_call_details.method
        if handler is None or not method.startswith("/seagent."):
            return handler
        shape = "_".join(
            "stream" if streams else "unary"
            for streams in (handler.request_streaming, handler.response_streaming)
        )
        behave = getattr(handler, shape)

        async def answer(request: Any, context: Context) -> Any:
            async with _reported(method, context):
                return await behave(request, context)

        async def stream(request: Any, context: Context) -> AsyncIterator[Any]:
            async with _reported(method, context):
                async for response in behave(request, context):
                    yield response

        return handler._replace(**{shape: stream if handler.response_streaming else answer})


@asynccontextmanager
async def _reported(method: str, context: Context) -> AsyncIterator[None]:
    """Bind the caller's ids, log the call, and turn an error into a status."""
    bind_headers(context.invocation_metadata() or ())
    started = time.monotonic()
    try:
        yield
    except Exception as error:
        code, message = status_of(error)
        if isinstance(error, SeagentError | grpc.aio.AioRpcError):
            log.info("call failed", method=method, code=code.name, reason=message)
        else:
            log.exception("call crashed", method=method)
        # The call did reach us, and we have made our own retries: tell gRPC not to add more.
        no_retry = (("grpc-retry-pushback-ms", "-1"),)
        short = message.encode(errors="replace")[:_MAX_STATUS_BYTES].decode(errors="ignore")
        await context.abort(code, short, no_retry)
    log.info("call", method=method, seconds=round(time.monotonic() - started, 3))
