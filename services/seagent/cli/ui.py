"""`seagent ui`: the web inspector."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from seagent import stack
from seagent.cli import options
from seagent.client.session import execute, services
from seagent.core.settings import load_settings
from seagent.reports.terminal import err
from seagent.rpc.channels import Stubs


def ui(
    results: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", dir_okay=False, help="The JSON of a `qa run` to open."),
    ] = None,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Port 0 takes any free one.")
    ] = "127.0.0.1:8000",
    server: options.Server = None,
) -> None:
    """Browse and compare runs, until Ctrl-C."""

    async def command() -> bool:
        async with services(server, ["evaluation"]) as stubs:
            await show(stubs, listen, results, lambda url: err.print(f"Open {url}"))
        return True

    execute(command())


async def show(
    stubs: Stubs, listen: str, results: Path | None, announce: Callable[[str], object]
) -> None:
    from seagent.web import inspector

    stop = stack.stop_signal()
    async with inspector(load_settings(), stubs.evaluation, listen, results) as url:
        announce(url)
        await stop.wait()
