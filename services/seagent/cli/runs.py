"""The commands that list, show, stop and delete runs."""

import sys
from typing import Annotated

import typer

from seagent.cli import options
from seagent.console.session import connect, services
from seagent.core.errors import InvalidInputError
from seagent.core.messages import enum_name
from seagent.reports import documents, scores, summary
from seagent.reports.terminal import err, print_json, print_table
from seagent.rpc.channels import SERVICES
from seagent.sdk.paging import RUNS_SHOWN, some_runs
from seagent.sdk.runs import find_run
from seagent.v1 import evaluation_pb2 as pb

_READING = ["evaluation"]


async def runs(
    limit: Annotated[
        int | None,
        options.number_option(
            f"List this many runs. The default is {RUNS_SHOWN}, or all of them with --json."
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every run.")] = False,
    page_token: Annotated[
        str | None,
        typer.Option(
            metavar="TOKEN", help="Continue an earlier list from the token that it printed."
        ),
    ] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """List runs, newest first."""
    if limit and everything:
        raise InvalidInputError("pass only one of --limit and --all")
    most = limit or (sys.maxsize if everything or as_json else RUNS_SHOWN)
    async with services(server, _READING) as stubs:
        found, token = await some_runs(stubs.evaluation, most, page_token or "")
    if as_json:
        listed = list(map(documents.run_document, found))
        print_json({"runs": listed} | ({"next_page_token": token} if token else {}))
    elif found:
        headers = ["RUN", "STATE", "DONE", "RESOLVED", "INFRA", "MODEL", "DATASET", "CREATED"]
        print_table(headers, list(map(_row, found)))
        if token:
            err.print(f"For older runs, pass --all or --page-token {token}")
    else:
        err.print("No older runs." if page_token else "No runs yet. Start one with `seagent run`.")


async def report(
    run_id: options.RunId,
    everything: Annotated[bool, typer.Option("--all", help="List every instance.")] = False,
    classic: Annotated[
        bool, typer.Option("--classic", help="Print only the classic report, as JSON.")
    ] = False,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Show a run's results, and the dataset, model and versions behind them."""
    async with connect(server, _READING) as client:
        if classic:
            print_json((await client.report(run_id)).classic)
        else:
            stub = (await client.stubs()).evaluation
            await summary.print_report(stub, await find_run(stub, run_id), as_json, everything)


async def artifact(
    run_id: options.RunId,
    instance_id: Annotated[
        str, typer.Argument(metavar="INSTANCE", help="Name the instance by its id.")
    ],
    name: Annotated[
        str,
        typer.Argument(
            help="Print this file: test_output.txt, strict_test_output.txt, "
            "control_test_output.txt, patch.diff, change_suggestions.md, locations.json, "
            "trajectory.json, agent_output.txt or task.json."
        ),
    ] = "test_output.txt",
    attempt: options.Attempt = None,
    server: options.Server = None,
) -> None:
    """Print a file that an instance produced."""
    async with connect(server, _READING) as client:
        sys.stdout.buffer.write(await client.artifact(run_id, instance_id, name, attempt or 1))


async def cancel(name: options.RunId, server: options.Server = None) -> None:
    """Stop a run and remove its sandboxes. Its results are kept."""
    async with connect(server, SERVICES) as client:
        stopped = await client.cancel(name)
    err.print(f"Run {stopped.run_id} is {stopped.state}.")


async def delete(name: options.RunId, server: options.Server = None) -> None:
    """Delete a run and its results. Cached verdicts are kept."""
    async with connect(server, SERVICES) as client:
        run_id = await client.delete(name)
    err.print(f"Run {run_id} is deleted.")


async def token(
    run_id: Annotated[
        str,
        typer.Argument(
            metavar="RUN", help="Name the run by its id. The run does not have to exist yet."
        ),
    ],
) -> None:
    """Print a token that lets an outside agent work on one run and do nothing else."""
    if not (made := connect(None, ()).agent_token(run_id)):
        raise InvalidInputError("set SEAGENT_TOKEN to the server's token, which this is made from")
    print(made)


def _row(run: pb.Run) -> list[str]:
    return [
        run.run_id,
        enum_name(pb.RunState, run.state),
        f"{run.counts.done}/{run.counts.total}",
        str(scores.resolved(run)) if scores.is_graded(run) else "-",
        str(scores.faults(run)),
        run.provenance.model or "-",
        scores.dataset_names(run),
        f"{run.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC",
    ]
