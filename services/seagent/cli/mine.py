"""`seagent mine`: makes tasks from a repository's own history."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from seagent.cli import options
from seagent.cli.options import RUNNING, TESTING, choice_option, number_option
from seagent.client import AsyncClient, files
from seagent.client.options import run_spec
from seagent.client.recipes import read_recipe
from seagent.console.following import follow
from seagent.console.session import GRADING, connect
from seagent.core import artifacts
from seagent.core.dates import checked_date
from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.messages import chosen
from seagent.core.words import plural
from seagent.reports import funnel, scores, summary
from seagent.reports.terminal import err, printable, warn
from seagent.sdk.paging import every_result
from seagent.sdk.runs import start_run
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.mining_pb2 import Mining
from seagent.v1.model_pb2 import ModelApi


def _text(metavar: str, help_text: str, panel: str | None = None) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, help=help_text, rich_help_panel=panel
    )
    return option


async def mine(
    repo: options.Repo,
    output: Annotated[
        Path, _text("FILE", "Write the tasks to this JSONL file, replacing it if it exists.")
    ],
    testing: options.SandboxOptions,
    commits: Annotated[str | None, _text("A..B", "Mine only this range of commits.")] = None,
    since: Annotated[
        str | None, _text("DATE", "Mine only the commits made on or after this date.")
    ] = None,
    max_lines: Annotated[
        int | None,
        number_option(
            "Skip fixes that change more than this many lines of source. The default is 500."
        ),
    ] = None,
    image: Annotated[
        str | None,
        _text(
            "IMAGE",
            "Run the tests in this image. It needs bash, git and the project's dependencies.",
            TESTING,
        ),
    ] = None,
    dockerfile: Annotated[
        str | None,
        _text(
            "FILE",
            "Build the image from this Dockerfile. A Python project needs neither --image nor "
            "--dockerfile.",
            TESTING,
        ),
    ] = None,
    setup_command: Annotated[
        str | None, _text("BASH", "Run this command after each checkout.", TESTING)
    ] = None,
    test_command: Annotated[
        str | None,
        _text(
            "BASH",
            'Run the tests with this command. It gets the changed tests in `"$@"`, and must '
            "write JUnit XML to `$JUNIT_XML`. The default is pytest.",
            TESTING,
        ),
    ] = None,
    repeat: Annotated[
        int | None,
        number_option(
            "Run the tests this many times both before and after the fix. The default is 2.",
            TESTING,
        ),
    ] = None,
    model: Annotated[
        str | None, _text("NAME", "Have this model write the tasks' instructions.")
    ] = None,
    api: Annotated[str | None, choice_option(ModelApi, "Call the model through this API.")] = None,
    cache: Annotated[
        bool,
        typer.Option(
            help="Reuse the test lists and instructions that earlier runs found.",
            rich_help_panel=RUNNING,
        ),
    ] = True,
    run_id: Annotated[
        str | None,
        _text("ID", "Give the run this id. If the run already exists, resume it.", RUNNING),
    ] = None,
    parallelism: options.Parallelism = None,
    retries: Annotated[
        int | None,
        number_option(
            "Retry this many times after an infrastructure fault. The default is 2.",
            RUNNING,
            least=0,
        ),
    ] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Make tasks from a repository's own history, for `seagent run --dataset`.

    Repeat the command to resume an interrupted run, or to mine only the commits added since.
    """
    if testing.env:
        raise InvalidInputError("--env is for Harbor tasks. Set variables in --test-command.")
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InvalidInputError(f"--output: cannot write to {output}")
    running = {"cache": cache, "parallelism": parallelism, "retries": retries}
    spec = run_spec(asdict(testing) | running)
    spec.mining.CopyFrom(
        Mining(
            repo=files.repo_of(repo),
            commits=(commits or "").strip(),
            since=None if since is None else checked_date("--since", since),
            image=(image or "").strip(),
            recipe=read_recipe(dockerfile) if dockerfile else None,
            setup_command=setup_command or "",
            test_command=test_command or "",
            repeat=repeat or 0,
            max_lines=max_lines or 0,
            model=model or "",
            api=chosen(ModelApi, "--api", api),
        )
    )
    async with connect(server, GRADING, sandbox=testing.sandbox) as client:
        stub = (await client.stubs()).evaluation
        run = await follow(client, await start_run(stub, spec, run_id or ""), bool(server))
        if run.state == pb.RUN_STATE_FAILED and not (run.counts.done or as_json):
            raise NotReadyError(run.error)
        results = await every_result(stub, run.run_id)
        tasks = funnel.tasks(results) if run.state == pb.RUN_STATE_COMPLETE else []
        if tasks:
            await _write(client, run, tasks, output)
    summary.print_results(run, results, as_json)
    if tasks:
        err.print(printable(f"Wrote {plural(len(tasks), 'task')} to {output}"))
    else:
        why = "there is no task" if run.state == pb.RUN_STATE_COMPLETE else "the run did not finish"
        warn(f"{output} was not written: {why}")
    return bool(tasks) and scores.is_sound(run)


async def _write(client: AsyncClient, run: pb.Run, tasks: list[pb.Result], output: Path) -> None:
    rows = [await client.artifact(run.run_id, task.instance_id, artifacts.ROW) for task in tasks]
    output.write_bytes(b"".join(rows))
