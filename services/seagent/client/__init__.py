"""The Python client. It imports nothing but grpcio and protobuf until it embeds the services."""

import os
from pathlib import Path

from seagent.client.asynchronous import AsyncClient
from seagent.client.blocking import Assignment, Client, Episode, Workspace
from seagent.client.connections import Embedded, Remote
from seagent.client.results import CommandResult, Grade, Instance, Locations, Report, Run
from seagent.client.workspaces import AsyncAssignment, AsyncEpisode, AsyncWorkspace
from seagent.core.callers import Caller
from seagent.core.errors import InvalidInputError

__all__ = [
    "Assignment",
    "AsyncAssignment",
    "AsyncClient",
    "AsyncEpisode",
    "AsyncWorkspace",
    "Client",
    "CommandResult",
    "Episode",
    "Grade",
    "Instance",
    "Locations",
    "Report",
    "Run",
    "Workspace",
    "connect",
    "connect_async",
]


def connect(
    server: str | None = None, *, token: str | None = None, tls_ca: str | Path | None = None
) -> Client:
    """Return a client for the server at `host:port`.

    The arguments default to SEAGENT_SERVER, SEAGENT_TOKEN and SEAGENT_TLS_CA. If no server is
    given, the client runs the services inside this process. Use the client in a `with` block,
    or call its `close` method.
    """
    return Client(connect_async(server, token=token, tls_ca=tls_ca))


def connect_async(
    server: str | None = None, *, token: str | None = None, tls_ca: str | Path | None = None
) -> AsyncClient:
    """Do the same as `connect`, for asyncio. Use the client in an `async with` block."""
    if not (server := server or os.environ.get("SEAGENT_SERVER")):
        return AsyncClient(Embedded(token=token))
    token = os.environ.get("SEAGENT_TOKEN", "") if token is None else token
    tls_ca = tls_ca or os.environ.get("SEAGENT_TLS_CA")
    if tls_ca and not Path(tls_ca).is_file():
        raise InvalidInputError(f"tls_ca: there is no file {tls_ca}")
    return AsyncClient(Remote(server, Caller(token.strip(), Path(tls_ca) if tls_ca else None)))
