"""`seagent serve`."""

from typing import Annotated

import typer

from seagent import stack
from seagent.cli.options import choice_option, chosen
from seagent.cli.session import execute
from seagent.runtime.channels import SERVICES
from seagent.runtime.errors import InvalidInputError
from seagent.runtime.logs import configure_logging
from seagent.runtime.settings import load_settings
from seagent.v1.execution_pb2 import Sandbox


def serve(
    service: Annotated[
        list[str], typer.Argument(metavar="SERVICE...", help=f"all, or {', '.join(SERVICES)}.")
    ],
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where to listen; port 0 takes any free one.")
    ] = "127.0.0.1:50051",
    sandbox: Annotated[
        str | None, choice_option(Sandbox, "Where tests run; local lets callers run code as you.")
    ] = None,
) -> None:
    """Serve services over gRPC, until SIGTERM or Ctrl-C."""

    async def command() -> bool:
        names = [name.lower() for name in service]
        for name in names:
            if name not in ("all", *SERVICES):
                raise InvalidInputError(f"{name!r} is not all, or one of {', '.join(SERVICES)}")
        if not listen.rpartition(":")[2].isdigit() or ":" not in listen:
            raise InvalidInputError(f"--listen must be HOST:PORT, not {listen!r}")
        chosen(Sandbox, "--sandbox", sandbox)
        settings = load_settings(sandbox=sandbox)
        configure_logging(settings.log_level or "info", settings.log_format)
        await stack.serve(settings, SERVICES if "all" in names else names, listen)
        return True

    execute(command())
