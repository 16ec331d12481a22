"""How a command reaches the services, and how its failures become exit statuses."""

import asyncio
from collections.abc import AsyncIterator, Collection, Coroutine
from contextlib import asynccontextmanager
from typing import Any

import typer
from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent import stack
from seagent.cli.terminal import err, printable
from seagent.runtime.channels import Stubs, connect, require_server
from seagent.runtime.errors import SeagentError, status_of
from seagent.runtime.logs import configure_logging
from seagent.runtime.settings import load_settings

DONE, NOT_DONE, BAD_INPUT = 0, 1, 2
_USERS_MISTAKES = (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.ALREADY_EXISTS)


def execute(command: Coroutine[Any, Any, bool]) -> None:
    """Run a command, which says whether its work was done, and exit."""
    try:
        status = DONE if asyncio.run(command) else NOT_DONE
    except (KeyboardInterrupt, BrokenPipeError):
        status = NOT_DONE
    except (SeagentError, AioRpcError, OSError) as error:
        code, message = status_of(error)
        err.print(f"error: {printable(message)}", style="red")
        status = BAD_INPUT if code in _USERS_MISTAKES else NOT_DONE
    except UnicodeEncodeError as error:
        err.print(f"error: {error.object!r} is not valid UTF-8", style="red")
        status = BAD_INPUT
    raise typer.Exit(status)


@asynccontextmanager
async def services(
    server: str | None, needed: Collection[str], sandbox: str | None = None
) -> AsyncIterator[Stubs]:
    """Give stubs for the deployment, or else for the needed services, started here."""
    settings = load_settings(sandbox=sandbox)
    configure_logging(settings.log_level or "warning", settings.log_format)
    if server:
        await require_server(server)
    async with connect(lambda _: server) if server else stack.embedded(settings, needed) as stubs:
        yield stubs
