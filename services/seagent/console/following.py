"""Follows a run, until it ends or the user stops it."""

import asyncio
import signal
from contextlib import suppress

from seagent.client import AsyncClient
from seagent.console.progress import progress_bar
from seagent.reports.terminal import err, warn
from seagent.v1 import evaluation_pb2 as pb


async def follow(client: AsyncClient, run: pb.Run, remote: bool = False) -> pb.Run:
    """Return the run once it has stopped. A signal cancels it."""
    # These go to stderr while there is time to stop the run. The report repeats them on stdout,
    # because it is often saved and read alone.
    for warning in run.warnings:
        warn(warning)
    stopping = [signal.SIGINT, signal.SIGTERM]
    if not remote and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        stopping.append(signal.SIGHUP)
    watching, loop = asyncio.create_task(_show_progress(client, run)), asyncio.get_running_loop()
    for number in stopping:
        loop.add_signal_handler(number, watching.cancel)
    await asyncio.wait([watching])
    for number in stopping:  # so that a second signal ends the process
        loop.remove_signal_handler(number)
    if not watching.cancelled():
        return watching.result()
    with suppress(OSError):  # the terminal may be gone
        err.print("Stopping the run and removing its sandboxes.")
    return (await client.cancel(run.run_id)).message


async def _show_progress(client: AsyncClient, run: pb.Run) -> pb.Run:
    with progress_bar() as show:
        show(run)
        async for latest in client.follow(run.run_id):
            show(latest.message)
    return latest.message
