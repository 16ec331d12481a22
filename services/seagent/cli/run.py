"""`seagent run` and `resume`: start a run, follow it, and print its report."""

from dataclasses import asdict
from typing import Annotated

import typer

from seagent.cli import options
from seagent.cli import solver_options as solving
from seagent.cli.options import RUNNING, SOLVING, TESTING, choice_option, number_option
from seagent.client import AsyncClient
from seagent.console.following import follow
from seagent.console.session import GRADING, connect
from seagent.reports import scores, summary
from seagent.reports.terminal import err
from seagent.rpc.channels import SERVICES
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.suggestion_pb2 import STRATEGY_EXTERNAL


async def run(
    dataset: options.DatasetOptions,
    solver: solving.SolverOptions,
    testing: options.SandboxOptions,
    complete_from: options.CompleteFrom = None,
    predictions: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|URL|gold|none",
            help="Grade these patches instead of solving the instances. `gold` grades the "
            "dataset's own fixes, and `none` runs the tests without a patch.",
        ),
    ] = None,
    agent: solving.Agent = None,
    provider_tools: solving.ProviderTools = False,
    attempts: solving.Attempts = None,
    run_budget: solving.RunBudget = None,
    stop_after: Annotated[
        str | None,
        choice_option(
            pb.Stage, "Stop each instance after this stage. The default is grade.", SOLVING
        ),
    ] = None,
    cache: Annotated[
        bool, typer.Option(help="Reuse cached verdicts from earlier runs.", rich_help_panel=TESTING)
    ] = True,
    run_id: Annotated[
        str | None,
        typer.Option(
            help="Give the run this id. If the run already exists, resume it.",
            rich_help_panel=RUNNING,
        ),
    ] = None,
    parallelism: options.Parallelism = None,
    solver_parallelism: Annotated[
        int | None,
        number_option(
            "Solve this many instances at once. The default is the value of --parallelism.", RUNNING
        ),
    ] = None,
    retries: Annotated[
        int | None,
        number_option(
            "Retry this many times after an infrastructure fault. The default is 2.",
            RUNNING,
            least=0,
        ),
    ] = None,
    retry: options.Retry = None,
    remove_images: options.RemoveImages = None,
    control: options.Control = False,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Run a benchmark: solve its instances or read predictions, grade them and print a report.

    Ctrl-C stops the run and removes its containers. Repeat the command to resume the run.
    """
    async with connect(server, SERVICES if predictions is None else GRADING) as client:
        started = await client.start(
            **asdict(dataset),
            **asdict(solver),
            **asdict(testing),
            complete_from=complete_from,
            predictions=predictions,
            agent=agent,
            provider_tools=provider_tools,
            attempts=attempts,
            run_budget=run_budget,
            stop_after=stop_after,
            cache=cache,
            run_id=run_id,
            parallelism=parallelism,
            solver_parallelism=solver_parallelism,
            retries=retries,
            retry=retry,
            remove_images=remove_images,
            control=control,
        )
        return await _follow_and_report(client, started.message, bool(server), as_json)


async def resume(
    name: options.RunId,
    retry: options.Retry = None,
    parallelism: options.Parallelism = None,
    run_budget: solving.RunBudget = None,
    remove_images: options.RemoveImages = None,
    control: options.Control = False,
    env: options.Variables = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Resume a run, show its progress and print its report."""
    async with connect(server, SERVICES) as client:
        resumed = await client.resume(
            name,
            retry=retry,
            parallelism=parallelism,
            run_budget=run_budget,
            remove_images=remove_images,
            control=control,
            env=env,
        )
        return await _follow_and_report(client, resumed.message, bool(server), as_json)


async def _follow_and_report(client: AsyncClient, run: pb.Run, remote: bool, as_json: bool) -> bool:
    waits = run.spec.solver.strategy == STRATEGY_EXTERNAL and run.state == pb.RUN_STATE_RUNNING
    if waits and not remote:
        address = await client.address(run.run_id)
        err.print(f"Waiting for your agent to connect to {address} and claim from {run.run_id}.")
    finished = await follow(client, run, remote)
    await summary.print_report((await client.stubs()).evaluation, finished, as_json)
    return scores.is_sound(finished)
