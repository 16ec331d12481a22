"""`seagent serve`."""

from typing import Annotated

import prometheus_client
import typer

from seagent import stack
from seagent.cli.options import choice_option, chosen
from seagent.client.session import execute
from seagent.runtime.channels import SERVICES
from seagent.runtime.errors import InvalidInputError, NotReadyError
from seagent.runtime.logs import configure_logging
from seagent.runtime.settings import load_settings
from seagent.v1.execution_pb2 import Sandbox


def serve(
    service: Annotated[
        list[str],
        typer.Argument(
            metavar="SERVICE...",
            help=f"{', '.join(SERVICES)}; all for those six; controller for EvaluationRuns.",
        ),
    ],
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where to listen; port 0 takes any free one.")
    ] = "127.0.0.1:50051",
    probes: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Also serve health checks without TLS.")
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Serve Prometheus metrics.")
    ] = None,
    sandbox: Annotated[
        str | None, choice_option(Sandbox, "Where tests run; local lets callers run code as you.")
    ] = None,
) -> None:
    """Serve services over gRPC, until SIGTERM or Ctrl-C."""

    async def command() -> bool:
        names = {name.lower() for name in service}
        if unknown := names - {"all", *stack.PARTS}:
            raise InvalidInputError(f"{min(unknown)!r} is none of: all, {', '.join(stack.PARTS)}")
        for address in filter(None, (listen, probes)):
            _host_and_port(address)
        chosen(Sandbox, "--sandbox", sandbox)
        settings = load_settings(sandbox=sandbox)
        configure_logging(settings.log_level or "info", settings.log_format)
        if metrics:
            _serve_metrics(metrics)
        wanted = [n for n in stack.PARTS if n in names or ("all" in names and n in SERVICES)]
        await stack.serve(settings, wanted, listen, probes)
        return True

    execute(command())


def _serve_metrics(address: str) -> None:
    host, port = _host_and_port(address)
    try:
        prometheus_client.start_http_server(port, host.strip("[]"))
    except OSError as error:
        raise NotReadyError(f"cannot listen on {address}: {error.strerror}") from None


def _host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise InvalidInputError(f"{address!r} is not HOST:PORT")
    return host, int(port)
