"""`seagent run` and `resume`: start a run, follow it, and print its report."""

from typing import Annotated

import typer

from seagent.cli import options
from seagent.cli import solver_options as solving
from seagent.cli.options import RUNNING, SOLVING, TESTING, choice_option, chosen, number_option
from seagent.client import files, following
from seagent.client.session import GRADING, services, services_of_run
from seagent.core.errors import InvalidInputError
from seagent.reports import scores, summary
from seagent.rpc.channels import SERVICES
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Outcome, Sandbox


async def run(
    dataset: options.DatasetOptions,
    solver: solving.SolverOptions,
    testing: options.SandboxOptions,
    complete_from: options.CompleteFrom = None,
    predictions: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|URL|gold|none",
            help="Grade these patches in place of solving; none runs the tests unpatched.",
        ),
    ] = None,
    attempts: solving.Attempts = None,
    run_budget: solving.RunBudget = None,
    stop_after: Annotated[
        str | None, choice_option(pb.Stage, "The last step to take.", SOLVING)
    ] = None,
    cache: Annotated[
        bool, typer.Option(help="Reuse the verdicts of other runs.", rich_help_panel=TESTING)
    ] = True,
    run_id: Annotated[
        str | None, typer.Option(help="Name the run, or resume it.", rich_help_panel=RUNNING)
    ] = None,
    parallelism: options.Parallelism = None,
    solver_parallelism: Annotated[
        int | None, number_option("Instances being solved at once; by default as many.", RUNNING)
    ] = None,
    retries: Annotated[
        int | None, number_option("Further tries after a fault; by default 2.", RUNNING, least=0)
    ] = None,
    retry: options.Retry = None,
    remove_images: options.RemoveImages = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Solve a dataset's instances or take predictions for them, grade them, and report.

    Ctrl-C stops the run and removes its containers. The same command resumes it.
    """
    spec = pb.RunSpec(
        solver=solver.message(),
        stop_after=chosen(pb.Stage, "--stop-after", stop_after),
        sandbox=chosen(Sandbox, "--sandbox", testing.sandbox),
        limits=testing.limits(),
        parallelism=pb.Parallelism(grading=parallelism or 0, solving=solver_parallelism or 0),
        retries=retries,
        no_cache=not cache,
        attempts=attempts or 0,
        max_cost=run_budget or 0,
        remove_images=bool(remove_images),
    )
    if predictions is not None and spec.solver.ByteSize():
        raise InvalidInputError("--predictions takes the solver's place: drop its options")
    again = [chosen(Outcome, "--retry", outcome) for outcome in retry or ()]
    needed = SERVICES if predictions is None else GRADING
    async with services(server, needed, sandbox=testing.sandbox) as stubs:
        stub = stubs.evaluation
        spec.dataset.CopyFrom(await dataset.source(stub, complete_from))
        if predictions is not None:
            spec.predictions.uri = await files.predictions_uri(stub, predictions)
        started = await following.start(stub, spec, run_id or "", again)
        return await _follow_and_report(stub, started, bool(server), as_json)


async def resume(
    name: options.RunId,
    retry: options.Retry = None,
    parallelism: options.Parallelism = None,
    run_budget: solving.RunBudget = None,
    remove_images: options.RemoveImages = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Go on with a run by its id, follow it, and report."""
    request = pb.ResumeRunRequest(
        retry=[chosen(Outcome, "--retry", outcome) for outcome in retry or ()],
        parallelism=pb.Parallelism(grading=parallelism) if parallelism else None,
        max_cost=run_budget,
        remove_images=remove_images,
    )
    async with services_of_run(server, name) as (stubs, run_id):
        request.run_id = run_id
        resumed = await stubs.evaluation.ResumeRun(request)
        return await _follow_and_report(stubs.evaluation, resumed.run, bool(server), as_json)


async def _follow_and_report(
    stub: EvaluationServiceStub, run: pb.Run, remote: bool, as_json: bool
) -> bool:
    finished = await following.follow(stub, run, remote)
    await summary.print_report(stub, finished, as_json)
    return scores.is_sound(finished)
