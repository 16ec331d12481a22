"""How a command reaches the services, and how its failures become exit statuses."""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator, Collection, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.client import AsyncClient
from seagent.client.connections import Embedded, Remote
from seagent.core.errors import SeagentError, status_of
from seagent.core.logs import configure_logging
from seagent.core.settings import load_settings
from seagent.reports.terminal import print_error
from seagent.rpc.channels import Stubs

DONE, NOT_DONE, BAD_INPUT = 0, 1, 2
LOCALIZING = ("snapshot", "index", "localization")
GRADING = ("snapshot", "execution", "evaluation")  # the services that predictions need
_OBJECTS_PER_COLLECTION = 50_000  # Python's 700 slows large imports down
_USERS_MISTAKES = (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.ALREADY_EXISTS)


def execute(command: Coroutine[Any, Any, bool]) -> None:
    """Run a command and exit. The command returns whether its work was done."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        status = DONE if asyncio.run(command) else NOT_DONE
    except (KeyboardInterrupt, BrokenPipeError):
        status = NOT_DONE
    except (SeagentError, AioRpcError, OSError) as error:
        code, message = status_of(error)
        print_error(message)
        status = BAD_INPUT if code in _USERS_MISTAKES else NOT_DONE
    except UnicodeEncodeError as error:
        print_error(f"{error.object!r} is not valid UTF-8")
        status = BAD_INPUT
    gc.freeze()  # or leaving would search all that was imported for garbage
    sys.exit(status)


def connect(server: str | None, needed: Collection[str], **overrides: str | None) -> AsyncClient:
    """Return a client of the server. With no server, it starts the needed services itself."""
    settings = load_settings(**overrides)
    configure_logging(settings.log_level or "warning", settings.log_format)
    return AsyncClient(Remote(server, settings.caller) if server else Embedded(needed, **overrides))


@asynccontextmanager
async def services(
    server: str | None, needed: Collection[str], **overrides: str | None
) -> AsyncIterator[Stubs]:
    """Yield a client's stubs, for a command whose calls the client has no method for."""
    async with connect(server, needed, **overrides) as client:
        yield await client.stubs()
