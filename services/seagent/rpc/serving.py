"""A gRPC server with health checks, reflection, optional TLS and a graceful stop."""

import importlib
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.settings import Settings
from seagent.rpc.interceptor import Interceptor

Context = grpc.aio.ServicerContext[Any, Any]

_GRACE_SECONDS = 5
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # a port in use is an error, not a silent share of the calls
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
    # Clients look for new replicas only when they reconnect. Calls under way are not cut.
    ("grpc.max_connection_age_ms", 30_000),
]


class Service:
    """What a servicer tells the server about itself."""

    name = ""  # in the API; empty for a worker that only makes calls

    def register(self, server: grpc.aio.Server) -> None:
        """Add the handlers of its calls, with the function that gRPC generated for its name."""
        if self.name:
            package, _, service = self.name.rpartition(".")  # seagent.v1 and IndexService
            stem = service.removesuffix("Service").lower()
            generated = importlib.import_module(f"{package}.{stem}_pb2_grpc")
            getattr(generated, f"add_{service}Servicer_to_server")(self, server)

    async def recover(self) -> None:
        """Take up the work that an earlier server left. An embedded service never does."""

    async def close(self) -> None:
        """Let go of what is held, while the other services still answer."""


@asynccontextmanager
async def serving(
    settings: Settings, services: Sequence[Service], addresses: Iterable[str], recover: bool = False
) -> AsyncIterator[int]:
    """Serve until the block ends. Yields the last address's port, which may have been 0."""
    server = grpc.aio.server(interceptors=[Interceptor(settings.caller.token)], options=_OPTIONS)
    checks = _add_health(server)
    names = [service.name for service in services if service.name]
    for service in services:
        service.register(server)
    for name in names:
        await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    for address in addresses:
        port = _listen(server, address, None if address.startswith("unix:") else _tls(settings))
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


@asynccontextmanager
async def serving_probes(address: str) -> AsyncIterator[None]:
    """Serve health checks alone, in the clear: the kubelet's gRPC probes cannot speak TLS."""
    server = grpc.aio.server(options=_OPTIONS)
    _add_health(server)
    _listen(server, address, None)
    await server.start()
    try:
        yield
    finally:
        await server.stop(0)


def _add_health(server: grpc.aio.Server) -> Any:
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    return checks


def _tls(settings: Settings) -> grpc.ServerCredentials | None:
    key, certificate = settings.tls_key, settings.tls_certificate
    if key and certificate:
        return grpc.ssl_server_credentials([(key.read_bytes(), certificate.read_bytes())])
    if key or certificate:
        raise InvalidInputError("set both SEAGENT_TLS_CERTIFICATE and SEAGENT_TLS_KEY, or neither")
    return None


def _listen(server: grpc.aio.Server, address: str, tls: grpc.ServerCredentials | None) -> int:
    try:
        return server.add_secure_port(address, tls) if tls else server.add_insecure_port(address)
    except RuntimeError:
        doubt = ", or the TLS key wrong" if tls else ""
        raise NotReadyError(f"cannot listen on {address}: is it in use{doubt}?") from None
