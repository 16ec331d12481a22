"""`seagent run` and `resume`: start a run, follow it, and print its report."""

import asyncio
import signal
import uuid
from contextlib import suppress
from typing import Annotated

import typer

from seagent.cli import files, options, reports
from seagent.cli.options import RUNNING, SOLVING, choice_option, chosen, number_option
from seagent.cli.progress import follow
from seagent.cli.session import execute, services, services_of_run
from seagent.cli.terminal import err, warn
from seagent.runtime.channels import SERVICES
from seagent.runtime.errors import InvalidInputError
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import Limits, Outcome, Sandbox

_GRADING = "Grading"


def run(
    dataset: options.Dataset,
    split: options.Split = "test",
    revision: options.Revision = None,
    instance: options.Instances = None,
    predictions: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|URL|gold|none",
            help="Grade these patches in place of solving; none runs the tests unpatched.",
        ),
    ] = None,
    model: options.Model = None,
    strategy: options.StrategyName = None,
    method: options.Method = None,
    context_tokens: options.ContextTokens = None,
    reply_tokens: options.ReplyTokens = None,
    stop_after: Annotated[
        str | None, choice_option(pb.Stage, "The last step to take.", rich_help_panel=SOLVING)
    ] = None,
    sandbox: Annotated[
        str | None,
        choice_option(
            Sandbox, "Where tests run; local is for trusted code only.", rich_help_panel=_GRADING
        ),
    ] = None,
    timeout: Annotated[
        int | None,
        number_option(
            "Seconds for an instance's tests; by default 1800.", rich_help_panel=_GRADING
        ),
    ] = None,
    cpus: Annotated[
        float | None,
        typer.Option(min=0.01, help="CPUs for a sandbox; by default 4.", rich_help_panel=_GRADING),
    ] = None,
    memory_mib: Annotated[
        int | None,
        number_option("Memory for a sandbox; by default 8192.", rich_help_panel=_GRADING),
    ] = None,
    disk_mib: Annotated[
        int | None, number_option("Disk for a sandbox; by default 20480.", rich_help_panel=_GRADING)
    ] = None,
    network: Annotated[
        bool, typer.Option(help="Let the tests reach the network.", rich_help_panel=_GRADING)
    ] = True,
    cache: Annotated[
        bool, typer.Option(help="Reuse the verdicts of other runs.", rich_help_panel=_GRADING)
    ] = True,
    run_id: Annotated[
        str | None, typer.Option(help="Name the run, or resume it.", rich_help_panel=RUNNING)
    ] = None,
    parallelism: options.Parallelism = None,
    solver_parallelism: Annotated[
        int | None,
        number_option(
            "Instances being solved at once; by default as many.", rich_help_panel=RUNNING
        ),
    ] = None,
    retries: Annotated[
        int | None,
        number_option("Further tries after a fault; by default 2.", 0, rich_help_panel=RUNNING),
    ] = None,
    retry: options.Retry = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Solve a dataset's instances or take predictions for them, grade them, and report.

    Ctrl-C stops the run and removes its containers. The same command resumes it.
    """

    async def command() -> bool:
        spec = pb.RunSpec(
            dataset=pb.DatasetSource(split=split, revision=revision or "", instance_ids=instance),
            solver=options.solver_of(model, strategy, method, context_tokens, reply_tokens),
            stop_after=chosen(pb.Stage, "--stop-after", stop_after),
            sandbox=chosen(Sandbox, "--sandbox", sandbox),
            limits=Limits(
                timeout_seconds=timeout or 0,
                cpus=cpus or 0,
                memory_mib=memory_mib or 0,
                disk_mib=disk_mib or 0,
                no_network=not network,
            ),
            parallelism=pb.Parallelism(grading=parallelism or 0, solving=solver_parallelism or 0),
            retries=retries,
            no_cache=not cache,
        )
        if predictions is not None and spec.solver.ByteSize():
            raise InvalidInputError("--predictions takes the solver's place: drop its options")
        again = [chosen(Outcome, "--retry", outcome) for outcome in retry or ()]
        needed = SERVICES if predictions is None else ["snapshot", "execution", "evaluation"]
        async with services(server, needed, sandbox) as stubs:
            stub = stubs.evaluation
            spec.dataset.uri = await files.dataset_uri(stub, dataset)
            if predictions is not None:
                spec.predictions.uri = await files.predictions_uri(stub, predictions)
            request = pb.CreateRunRequest(
                run_id=run_id or "",
                spec=spec,
                request_id=str(uuid.uuid4()),
                resume=True,
                retry=again,
            )
            return await _see_out(stub, (await stub.CreateRun(request)).run, bool(server), as_json)

    execute(command())


def resume(
    name: options.RunId,
    retry: options.Retry = None,
    parallelism: options.Parallelism = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Go on with a run by its id, follow it, and report."""

    async def command() -> bool:
        request = pb.ResumeRunRequest(
            retry=[chosen(Outcome, "--retry", outcome) for outcome in retry or ()],
            parallelism=pb.Parallelism(grading=parallelism) if parallelism else None,
        )
        async with services_of_run(server, name) as (stubs, request.run_id):
            resumed = await stubs.evaluation.ResumeRun(request)
            return await _see_out(stubs.evaluation, resumed.run, bool(server), as_json)

    execute(command())


async def _see_out(stub: EvaluationServiceStub, run: pb.Run, remote: bool, as_json: bool) -> bool:
    finished = await _followed(stub, run, remote)
    await reports.print_report(stub, finished, as_json)
    return reports.is_sound(finished)


async def _followed(stub: EvaluationServiceStub, run: pb.Run, remote: bool) -> pb.Run:
    """Follow a run to its end, or cancel it on a signal."""
    for warning in run.warnings:
        warn(warning)
    done = f", {run.counts.done:,} already done" if run.counts.done else ""
    err.print(f"Run {run.run_id}: {reports.plural(run.counts.total, 'instance')}{done}")
    following = asyncio.create_task(follow(stub, run))
    stopping = [signal.SIGINT, signal.SIGTERM]
    if not remote and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as nohup leaves it
        stopping.append(signal.SIGHUP)
    loop = asyncio.get_running_loop()
    for number in stopping:
        loop.add_signal_handler(number, following.cancel)
    await asyncio.wait([following])
    if not following.cancelled():
        return following.result()
    for number in stopping:  # a second signal ends the process
        loop.remove_signal_handler(number)
    with suppress(OSError):  # the terminal may be gone
        err.print("Stopping the run and removing its sandboxes.")
    return (await stub.CancelRun(pb.CancelRunRequest(run_id=run.run_id))).run
