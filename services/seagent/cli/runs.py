"""The commands that list, show, stop and delete runs."""

import sys
from typing import Annotated

import typer

from seagent.cli import options, reports
from seagent.cli.session import execute, find_run, services, services_of_run
from seagent.cli.terminal import err, print_json, print_table
from seagent.runtime.messages import word
from seagent.runtime.paging import every_run
from seagent.v1 import evaluation_pb2 as pb

_READING = ["evaluation"]


def runs(server: options.Server = None, as_json: options.Json = False) -> None:
    """List runs, newest first."""

    async def command() -> bool:
        async with services(server, _READING) as stubs:
            found = await every_run(stubs.evaluation)
        if as_json:
            print_json({"runs": list(map(reports.run_document, found))})
        elif found:
            headers = ["RUN", "STATE", "DONE", "RESOLVED", "INFRA", "MODEL", "DATASET", "CREATED"]
            print_table(headers, list(map(_row, found)))
        else:
            err.print("No runs yet. Start one with `seagent run`.")
        return True

    execute(command())


def report(
    run_id: options.RunId,
    everything: Annotated[bool, typer.Option("--all", help="List every instance.")] = False,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Show a run's results, and what they were made from."""

    async def command() -> bool:
        async with services(server, _READING) as stubs:
            found = await find_run(stubs.evaluation, run_id)
            await reports.print_report(stubs.evaluation, found, as_json, everything)
        return True

    execute(command())


def artifact(
    run_id: options.RunId,
    instance_id: Annotated[str, typer.Argument(metavar="INSTANCE", help="The instance's id.")],
    name: Annotated[
        str,
        typer.Argument(
            help="test_output.txt, patch.diff, change_suggestions.md, locations.json "
            "or transcript.json."
        ),
    ] = "test_output.txt",
    server: options.Server = None,
) -> None:
    """Print a file that an instance produced."""

    async def command() -> bool:
        request = pb.ReadArtifactRequest(instance_id=instance_id, name=name)
        async with services(server, _READING) as stubs:
            request.run_id = (await find_run(stubs.evaluation, run_id)).run_id
            async for piece in stubs.evaluation.ReadArtifact(request):
                sys.stdout.buffer.write(piece.data)
        return True

    execute(command())


def cancel(name: options.RunId, server: options.Server = None) -> None:
    """Stop a run and remove its sandboxes. Its results stay."""

    async def command() -> bool:
        async with services_of_run(server, name) as (stubs, run_id):
            stopped = await stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id=run_id))
        err.print(f"Run {run_id} is {word(pb.RunState, stopped.run.state)}.")
        return True

    execute(command())


def delete(name: options.RunId, server: options.Server = None) -> None:
    """Delete a run and its results. Cached verdicts stay."""

    async def command() -> bool:
        async with services_of_run(server, name) as (stubs, run_id):
            await stubs.evaluation.DeleteRun(pb.DeleteRunRequest(run_id=run_id))
        err.print(f"Run {run_id} is deleted.")
        return True

    execute(command())


def _row(run: pb.Run) -> list[str]:
    return [
        run.run_id,
        word(pb.RunState, run.state),
        f"{run.counts.done}/{run.counts.total}",
        str(reports.resolved(run)) if reports.is_graded(run) else "-",
        str(reports.faults(run)),
        run.provenance.model or "-",
        run.provenance.dataset.rpartition("/")[2],
        f"{run.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC",
    ]
