"""Starts a run and follows it, until it ends or the user stops it."""

import asyncio
import signal
import uuid
from collections.abc import Iterable
from contextlib import suppress

from seagent.client.progress import show_progress
from seagent.reports.terminal import err, warn
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Outcome


async def start(
    stub: EvaluationServiceStub,
    spec: pb.RunSpec,
    run_id: str = "",
    retry: Iterable[Outcome.ValueType] = (),
) -> pb.Run:
    """Start a run, or resume an unfinished one that the same command started."""
    request = pb.CreateRunRequest(
        run_id=run_id, spec=spec, request_id=str(uuid.uuid4()), resume=True, retry=retry
    )
    return (await stub.CreateRun(request)).run


async def follow(stub: EvaluationServiceStub, run: pb.Run, remote: bool = False) -> pb.Run:
    """Return the run once it has stopped. A signal cancels it."""
    for warning in run.warnings:
        warn(warning)
    stopping = [signal.SIGINT, signal.SIGTERM]
    if not remote and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        stopping.append(signal.SIGHUP)
    watching, loop = asyncio.create_task(show_progress(stub, run)), asyncio.get_running_loop()
    for number in stopping:
        loop.add_signal_handler(number, watching.cancel)
    await asyncio.wait([watching])
    for number in stopping:  # so that a second signal ends the process
        loop.remove_signal_handler(number)
    if not watching.cancelled():
        return watching.result()
    with suppress(OSError):  # the terminal may be gone
        err.print("Stopping the run and removing its sandboxes.")
    return (await stub.CancelRun(pb.CancelRunRequest(run_id=run.run_id))).run
