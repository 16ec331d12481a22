"""What every call passes on its way in and out: the token, ids, logs, metrics and a status."""

import hmac
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc
import structlog
from prometheus_client import Histogram

from seagent.core.errors import SeagentError, UnauthenticatedError, is_disk_full, status_of
from seagent.core.logs import bind_headers

# A status message is percent-encoded into a header, and clients refuse headers over 8 KiB.
_MAX_STATUS_BYTES = 2000
_CALLS = Histogram(
    "seagent_call_seconds",
    "Calls served.",
    ["method", "code"],
    buckets=[0.01, 0.1, 1, 10, 60, 600, 3600],
)

log = structlog.get_logger()


class Interceptor(grpc.aio.ServerInterceptor):
    def __init__(self, bearer: str) -> None:
        self._bearer = bearer.encode()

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

        async def answer(request: Any, context: Any) -> Any:
            async with self._admitted(method, context):
                return await behave(request, context)

        async def stream(request: Any, context: Any) -> AsyncIterator[Any]:
            async with self._admitted(method, context):
                async for response in behave(request, context):
                    yield response

        return handler._replace(**{shape: stream if handler.response_streaming else answer})

    @asynccontextmanager
    async def _admitted(self, method: str, context: Any) -> AsyncIterator[None]:
        headers = dict(context.invocation_metadata() or ())
        bind_headers(headers)
        started, code = time.monotonic(), grpc.StatusCode.CANCELLED
        try:
            offered = headers.get("authorization", "").encode()
            if self._bearer and not hmac.compare_digest(offered, self._bearer):
                raise UnauthenticatedError(
                    "the server's token is missing or wrong. Set SEAGENT_TOKEN, "
                    "or send the header `authorization: Bearer TOKEN`."
                )
            yield
            code = grpc.StatusCode.OK
            # Reading a run changes nothing, and the controller does it every second.
            level = log.debug if method.endswith("/GetRun") else log.info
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
