"""Passes calls on to services in other pods, so that one address stands for a deployment."""

from collections.abc import AsyncIterator
from typing import Any

import grpc

from seagent.core.settings import Settings
from seagent.rpc.channels import open_channel
from seagent.rpc.serving import Context, Service


class Gateway(Service, grpc.GenericRpcHandler):
    def __init__(self, settings: Settings, service: str, address: str) -> None:
        self.name = f"seagent.v1.{service.title()}Service"
        self._channel = open_channel(settings.caller, address)

    def register(self, server: grpc.aio.Server) -> None:
        server.add_generic_rpc_handlers([self])

    async def close(self) -> None:
        await self._channel.close(None)

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        method = handler_call_details.method
        if not method.startswith(f"/{self.name}/"):
            return None

        # On the wire every call is two streams of bytes, whatever its shape.
        async def relay(requests: AsyncIterator[bytes], context: Context) -> AsyncIterator[bytes]:
            onward: Any = self._channel.stream_stream(method, None, None)
            call = onward(requests, timeout=context.time_remaining())
            try:
                async for response in call:
                    yield response
            finally:
                call.cancel()

        return grpc.stream_stream_rpc_method_handler(relay)
