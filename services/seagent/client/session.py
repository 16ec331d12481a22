"""How a command reaches the services, and how its failures become exit statuses."""

import asyncio
import sys
from collections.abc import AsyncIterator, Collection, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent import stack
from seagent.core.errors import SeagentError, status_of
from seagent.core.logs import configure_logging
from seagent.core.messages import enum_name
from seagent.core.settings import load_settings
from seagent.reports.terminal import print_error
from seagent.rpc.channels import SERVICES, Stubs, connect, require_server
from seagent.v1.evaluation_pb2 import GetRunRequest, Run
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Sandbox

DONE, NOT_DONE, BAD_INPUT = 0, 1, 2
LOCALIZING = ("snapshot", "index", "localization")
GRADING = ("snapshot", "execution", "evaluation")  # the services that predictions need
_USERS_MISTAKES = (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND, StatusCode.ALREADY_EXISTS)


def execute(command: Coroutine[Any, Any, bool]) -> None:
    """Run a command and exit. The command returns whether its work was done."""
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
    sys.exit(status)


@asynccontextmanager
async def services(
    server: str | None, needed: Collection[str], **overrides: str | None
) -> AsyncIterator[Stubs]:
    """Yield stubs for the server. With no server, start the needed services in this process."""
    settings = load_settings(**overrides)
    configure_logging(settings.log_level or "warning", settings.log_format)
    if server:
        await require_server(settings, server)
    async with (
        connect(settings, lambda _: server) if server else stack.embedded(settings, needed) as stubs
    ):
        yield stubs


async def find_run(stub: EvaluationServiceStub, name: str) -> Run:
    """Return the run that an id, or an EvaluationRun's name, stands for."""
    return (await stub.GetRun(GetRunRequest(run_id=name))).run


@asynccontextmanager
async def services_of_run(server: str | None, name: str) -> AsyncIterator[tuple[Stubs, str]]:
    """Yield stubs for services that offer the run's sandbox, and the run's id."""
    async with services(server, ["evaluation"]) as stubs:
        run = await find_run(stubs.evaluation, name)
    sandbox = enum_name(Sandbox, run.spec.sandbox) if run.spec.sandbox else None
    async with services(server, SERVICES, sandbox=sandbox) as stubs:
        yield stubs, run.run_id
