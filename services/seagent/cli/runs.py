"""The commands that list, show, stop and delete runs."""

import sys
from typing import Annotated

import typer

from seagent.cli import options
from seagent.client.session import find_run, services, services_of_run
from seagent.core.messages import enum_name
from seagent.reports import documents, instances, scores, summary
from seagent.reports.terminal import err, print_json, print_table
from seagent.sdk.paging import every_result, every_run
from seagent.v1 import evaluation_pb2 as pb

_READING = ["evaluation"]


async def runs(server: options.Server = None, as_json: options.Json = False) -> None:
    """List runs, newest first."""
    async with services(server, _READING) as stubs:
        found = await every_run(stubs.evaluation)
    if as_json:
        print_json({"runs": list(map(documents.run_document, found))})
    elif found:
        headers = ["RUN", "STATE", "DONE", "RESOLVED", "INFRA", "MODEL", "DATASET", "CREATED"]
        print_table(headers, list(map(_row, found)))
    else:
        err.print("No runs yet. Start one with `seagent run`.")


async def report(
    run_id: options.RunId,
    everything: Annotated[bool, typer.Option("--all", help="List every instance.")] = False,
    classic: Annotated[
        bool, typer.Option("--classic", help="Print only the classic report, as JSON.")
    ] = False,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Show a run's results, and what they were made from."""
    async with services(server, _READING) as stubs:
        found = await find_run(stubs.evaluation, run_id)
        if classic:
            results = await every_result(stubs.evaluation, found.run_id)
            print_json(instances.classic_report(instances.first_attempts(found, results)))
        else:
            await summary.print_report(stubs.evaluation, found, as_json, everything)


async def artifact(
    run_id: options.RunId,
    instance_id: Annotated[str, typer.Argument(metavar="INSTANCE", help="The instance's id.")],
    name: Annotated[
        str,
        typer.Argument(
            help="test_output.txt, strict_test_output.txt, patch.diff, change_suggestions.md, "
            "locations.json or trajectory.json."
        ),
    ] = "test_output.txt",
    attempt: options.Attempt = None,
    server: options.Server = None,
) -> None:
    """Print a file that an instance produced."""
    request = pb.ReadArtifactRequest(instance_id=instance_id, name=name, sample=(attempt or 1) - 1)
    async with services(server, _READING) as stubs:
        request.run_id = (await find_run(stubs.evaluation, run_id)).run_id
        async for piece in stubs.evaluation.ReadArtifact(request):
            sys.stdout.buffer.write(piece.data)


async def cancel(name: options.RunId, server: options.Server = None) -> None:
    """Stop a run and remove its sandboxes. Its results stay."""
    async with services_of_run(server, name) as (stubs, run_id):
        stopped = await stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id=run_id))
    err.print(f"Run {run_id} is {enum_name(pb.RunState, stopped.run.state)}.")


async def delete(name: options.RunId, server: options.Server = None) -> None:
    """Delete a run and its results. Cached verdicts stay."""
    async with services_of_run(server, name) as (stubs, run_id):
        await stubs.evaluation.DeleteRun(pb.DeleteRunRequest(run_id=run_id))
    err.print(f"Run {run_id} is deleted.")


def _row(run: pb.Run) -> list[str]:
    return [
        run.run_id,
        enum_name(pb.RunState, run.state),
        f"{run.counts.done}/{run.counts.total}",
        str(scores.resolved(run)) if scores.is_graded(run) else "-",
        str(scores.faults(run)),
        run.provenance.model or "-",
        run.provenance.dataset.rpartition("/")[2],
        f"{run.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC",
    ]
