"""What every call passes on its way in and out: the token, ids, logs, metrics and a status."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc
import structlog
from google.protobuf import descriptor_pool
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from prometheus_client import Histogram

from seagent.core.errors import (
    InvalidInputError,
    PermissionDeniedError,
    SeagentError,
    is_disk_full,
    status_of,
)
from seagent.core.logs import bind_headers
from seagent.rpc.tokens import Restriction, admit

# A status message is percent-encoded into a header, and clients refuse headers over 8 KiB.
_MAX_STATUS_BYTES = 2000
_FREQUENT = ("/GetRun", "/StreamCommand")  # they would drown the log
_CALLS = Histogram(
    "seagent_call_seconds",
    "Calls served.",
    ["method", "code"],
    buckets=[0.01, 0.1, 1, 10, 60, 600, 3600],
)

log = structlog.get_logger()


class Interceptor(grpc.aio.ServerInterceptor):
    def __init__(self, token: str) -> None:
        self._token = token

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(handler_call_details)
        method = handler_call_details.method
        if handler is None or method.startswith("/grpc.health."):
            return handler
        shape = "_".join(
            "stream" if streams else "unary"
            for streams in (handler.request_streaming, handler.response_streaming)
        )
        behave = getattr(handler, shape)

        async def answer(sent: Any, context: Any) -> Any:
            async with self._admitted(method, sent, context) as request:
                return await behave(request, context)

        async def stream(sent: Any, context: Any) -> AsyncIterator[Any]:
            async with self._admitted(method, sent, context) as request:
                async for response in behave(request, context):
                    yield response

        return handler._replace(**{shape: stream if handler.response_streaming else answer})

    @asynccontextmanager
    async def _admitted(self, method: str, request: Any, context: Any) -> AsyncIterator[Any]:
        headers = dict(context.invocation_metadata() or ())
        bind_headers(headers)
        started, code = time.monotonic(), grpc.StatusCode.CANCELLED
        try:
            restriction = admit(self._token, headers.get("authorization", ""), method)
            yield await _within(restriction, method, request) if restriction else request
            code = grpc.StatusCode.OK
            level = log.debug if method.endswith(_FREQUENT) else log.info
            level("call", method=method, seconds=round(time.monotonic() - started, 3))
        except Exception as error:
            code, message = status_of(error)
            if isinstance(error, SeagentError | grpc.aio.AioRpcError) or is_disk_full(error):
                log.info("call failed", method=method, code=code.name, reason=message)
            else:
                log.exception("call crashed", method=method)
            # The call did reach us, and we have made our own retries: tell gRPC not to add more.
            no_retry = (("grpc-retry-pushback-ms", "-1"),)
            short = message.encode(errors="replace")[:_MAX_STATUS_BYTES].decode(errors="ignore")
            await context.abort(code, short, no_retry)
        finally:
            _CALLS.labels(method, code.name).observe(time.monotonic() - started)


async def _within(restriction: Restriction, method: str, request: Any) -> Any:
    """Check a request, or the first of a stream, and return what the handler should read."""
    if not hasattr(request, "__aiter__"):
        _require_subject(restriction, method, request)
        return request
    rest = aiter(request)
    _require_subject(restriction, method, first := await anext(rest, b""))

    async def whole() -> AsyncIterator[Any]:
        yield first
        async for later in rest:
            yield later

    return whole()


def _require_subject(restriction: Restriction, method: str, request: Any) -> None:
    if isinstance(request, bytes):  # a gateway does not parse what it relays
        call = descriptor_pool.Default().FindMethodByName(method[1:].replace("/", "."))
        try:
            request = GetMessageClass(call.input_type).FromString(request)
        except DecodeError:
            raise InvalidInputError(f"the request is not a {call.input_type.name}") from None
    if getattr(request, restriction.field) != restriction.subject:
        raise PermissionDeniedError(f"the token is only for {restriction.subject}")
