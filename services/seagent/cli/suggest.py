"""`seagent suggest`: an explanation and a patch for one issue, on the user's own repository."""

import re
import sys
import uuid
from contextlib import AsyncExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from seagent.cli import options
from seagent.cli.issues import find_issue
from seagent.cli.solver_options import SolverOptions
from seagent.client.options import run_spec
from seagent.console.session import LOCALIZING, services
from seagent.core import artifacts
from seagent.core.errors import InvalidInputError
from seagent.core.messages import chosen, chosen_name
from seagent.core.usage import add_usage, usage_document, usage_summary
from seagent.reports.terminal import err, print_error, print_json, printable, warn
from seagent.rpc.channels import Stubs
from seagent.sdk.snapshots import resolve_snapshot
from seagent.sdk.suggestions import Suggestion, locate
from seagent.sdk.workspaces import described, fresh_workspace
from seagent.v1 import execution_pb2 as execution
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.suggestion_pb2 import STRATEGY_PIPELINE, CheckSolverRequest, SuggestRequest

# A diff that the explanation quotes is indented, so that `git apply` skips it.
_DIFF_HEADER = re.compile(r"^(?=diff --git |--- |\+\+\+ |@@ -)", re.MULTILINE)
_TEST_SECONDS = 3600


async def suggest(
    issue: options.Issue,
    solver_options: SolverOptions,
    repo: options.IssueRepo = None,
    commit: options.Commit = "HEAD",
    sandbox: options.SandboxName = None,
    image: Annotated[
        str | None,
        typer.Option(
            help="Run commands in this image. It needs bash, git and the project's dependencies.",
            rich_help_panel=options.TESTING,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="Also write the explanation, patch and trajectory to this folder.",
        ),
    ] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Print an explanation of an issue, and a patch that `git apply` accepts."""
    asked = find_issue(issue, repo, commit)
    request = SuggestRequest(issue=asked.text, solver=run_spec(asdict(solver_options)).solver)
    test_command = request.solver.test_command
    request.solver.source_folder = solver_options.source_folder or asked.source_folder
    container = execution.OpenWorkspaceRequest(
        key=execution.ExecutionKey(run_uid=str(uuid.uuid4()), instance_id="suggest"),
        image=image or "",
        check_out=True,
        sandbox=chosen(execution.Sandbox, "--sandbox", sandbox),
    )
    sandboxed = bool(image or container.sandbox == execution.SANDBOX_LOCAL)
    if output:
        output.mkdir(parents=True, exist_ok=True)  # fail before the model is paid
    needed = [*LOCALIZING, "suggestion", *["execution"] * sandboxed]
    async with services(server, needed, sandbox=sandbox) as stubs:
        checked = await stubs.suggestion.CheckSolver(CheckSolverRequest(solver=request.solver))
        solver = checked.solver
        request.solver.CopyFrom(solver)
        only_votes = solver.strategy == STRATEGY_PIPELINE and not solver.server
        runs_commands = test_command or (solver.needs_workspace and not only_votes)
        if runs_commands and not sandboxed:
            raise InvalidInputError(
                "this runs commands, so it needs a sandbox: pass --image, or --sandbox local "
                "if you trust the model with your machine"
            )
        snapshot = await resolve_snapshot(stubs.snapshot, asked.repo, asked.revision)
        request.snapshot.CopyFrom(snapshot)
        container.snapshot.CopyFrom(snapshot)
        found = await _solve(stubs, request, container if sandboxed else None)
        tested = await _test(stubs, container, found, test_command)
    if output:
        (output / artifacts.EXPLANATION).write_bytes(found.explanation)
        (output / artifacts.PATCH).write_bytes(found.patch)
        (output / artifacts.TRAJECTORY).write_bytes(found.trajectory)
    _print(request, found, tested, as_json)
    return bool(found.patch) and not (tested and tested.exit_code)


async def _solve(
    stubs: Stubs, request: SuggestRequest, container: execution.OpenWorkspaceRequest | None
) -> Suggestion:
    found, solver = Suggestion(), request.solver
    async with AsyncExitStack() as stack:
        # Opened even if only the final test needs one, so as to fail before the model is paid.
        if container and (solver.needs_workspace or solver.test_command):
            workspace = await stack.enter_async_context(fresh_workspace(stubs.execution, container))
            request.workspace = workspace.name
        located = await locate(stubs, request.snapshot, request.issue, solver)
        add_usage(found.usage, located.usage)
        for warning in located.warnings:
            warn(warning)
        request.locations.CopyFrom(located.locations)
        async for part in stubs.suggestion.Suggest(request):
            found.add(part)
    for warning in dict.fromkeys(found.warnings):
        warn(warning)
    return found


async def _test(
    stubs: Stubs, container: execution.OpenWorkspaceRequest, found: Suggestion, command: str
) -> execution.RunCommandResponse | None:
    """Run the tests in a fresh workspace that has only the patch applied."""
    if not (command and found.patch):
        return None
    async with fresh_workspace(stubs.execution, container) as workspace:
        applied = await workspace.run("git apply", bytes(found.patch))
        return applied if applied.exit_code else await workspace.run(command, seconds=_TEST_SECONDS)


def _print(
    request: SuggestRequest,
    found: Suggestion,
    tested: execution.RunCommandResponse | None,
    as_json: bool,
) -> None:
    explanation = found.explanation.decode(errors="replace")
    if as_json:
        print_json(
            {
                "commit": request.snapshot.commit,
                "model": request.solver.model,
                "api": chosen_name(ModelApi, request.solver.api) or None,
                "warnings": found.warnings,
                "explanation": explanation,
                "patch": found.patch.decode(errors="surrogateescape") or None,
                "failure": found.failure or None,
                "usage": usage_document(found.usage),
                "tests": tested and {"passed": not tested.exit_code, "output": described(tested)},
            }
        )
    else:
        print(_DIFF_HEADER.sub(" ", printable(explanation)), flush=True)
        sys.stdout.buffer.write(found.patch)
        sys.stdout.buffer.flush()
        err.print(f"{request.solver.model}: {usage_summary(found.usage)}")
    if found.failure:
        print_error(f"no patch: {found.failure}")
    elif tested and tested.exit_code:
        print_error(f"the tests fail with the patch. {described(tested)}")
    elif tested:
        err.print("The tests pass with the patch.")
