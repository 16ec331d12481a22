"""The commands that listen on a port: `serve`, and `ui` for the web inspector."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import prometheus_client
import structlog
import typer

from seagent import stack
from seagent.cli import options
from seagent.console.session import services
from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.hosts import host_and_port
from seagent.core.logs import configure_logging
from seagent.core.messages import chosen
from seagent.core.settings import load_settings
from seagent.reports.terminal import err
from seagent.rpc.channels import SERVICES, Stubs
from seagent.v1.execution_pb2 import Sandbox

_HTTP = ("github", "ui")

log = structlog.get_logger()


async def serve(
    service: Annotated[
        list[str],
        typer.Argument(
            metavar="SERVICE...",
            help=f"Serve any of {', '.join(SERVICES)}, or `all` for those six. `controller` runs "
            "EvaluationRuns. `github` serves the webhook and `ui` the inspector, and each of "
            "those two must be served alone.",
        ),
    ],
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT",
            help="Listen on this address. The default is 127.0.0.1:50051, or 127.0.0.1:8080 for "
            "`github` and `ui`. Port 0 picks a free port.",
        ),
    ] = None,
    probes: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="Also serve health checks on this address, without TLS."
        ),
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Serve Prometheus metrics on this address."),
    ] = None,
    sandbox: Annotated[
        str | None,
        options.choice_option(
            Sandbox,
            "Run tests in this kind of sandbox. The default is SEAGENT_SANDBOX. With local, "
            "callers can run any code as your user.",
        ),
    ] = None,
) -> None:
    """Serve the gRPC services, the GitHub webhook or the inspector, until SIGTERM or Ctrl-C."""
    names = {name.lower() for name in service}
    known = "all", *stack.PARTS, *_HTTP
    if unknown := names.difference(known):
        raise InvalidInputError(f"{min(unknown)!r} is none of: {', '.join(known)}")
    if (http := names.intersection(_HTTP)) and (len(names) > 1 or probes):
        raise InvalidInputError(f"serve {min(http)} alone: it has its own port, with /healthz")
    for given in filter(None, (listen, probes)):
        host_and_port(given)
    chosen(Sandbox, "--sandbox", sandbox)
    settings = load_settings(sandbox=sandbox)
    configure_logging(settings.log_level or "info", settings.log_format)
    if metrics:
        _serve_metrics(metrics)
    address = listen or f"127.0.0.1:{8080 if http else 50051}"
    if "github" in names:
        await stack.serve_github(settings, address)
    elif "ui" in names:
        here = [] if settings.evaluation_address else ["evaluation"]
        async with stack.embedded(settings, here) as stubs:
            await _inspect(stubs, address, None, lambda url: log.info("serving", url=url))
    else:
        wanted = [n for n in stack.PARTS if n in names or ("all" in names and n in SERVICES)]
        await stack.serve(settings, wanted, address, probes)


async def ui(
    results: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            dir_okay=False,
            help="Open this file, which `seagent qa run --output` wrote.",
        ),
    ] = None,
    listen: Annotated[
        str,
        typer.Option(metavar="HOST:PORT", help="Listen on this address. Port 0 picks a free port."),
    ] = "127.0.0.1:8000",
    server: options.Server = None,
) -> None:
    """Serve the web inspector, to browse and compare runs, until Ctrl-C."""
    async with services(server, ["evaluation"]) as stubs:
        await _inspect(stubs, listen, results, lambda url: err.print(f"Open {url}"))


async def _inspect(
    stubs: Stubs, listen: str, results: Path | None, announce: Callable[[str], object]
) -> None:
    from seagent.web import inspector  # slow to import, so only when needed

    stop = stack.stop_signal()
    async with inspector(load_settings(), stubs, listen, results) as url:
        announce(url)
        await stop.wait()


def _serve_metrics(address: str) -> None:
    host, port = host_and_port(address)
    try:
        prometheus_client.start_http_server(port, host)
    except OSError as error:
        raise NotReadyError(f"cannot listen on {address}: {error.strerror}") from None
