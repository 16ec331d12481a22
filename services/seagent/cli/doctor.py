"""`seagent doctor`: checks each part of the set-up, and says what to fix."""

import shutil
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Annotated

from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.cli import options
from seagent.cli import solver_options as solving
from seagent.console.session import services
from seagent.core.messages import chosen, enum_name
from seagent.core.settings import Settings, load_settings
from seagent.reports.terminal import print_json, print_table
from seagent.rpc.channels import SERVICES, Stubs
from seagent.v1.evaluation_pb2 import ListRunsRequest
from seagent.v1.execution_pb2 import SANDBOX_KUBERNETES, CheckSandboxRequest, Sandbox
from seagent.v1.index_pb2 import SEARCH_MODE_SEMANTIC, CheckSearchRequest
from seagent.v1.localization_pb2 import LocalizeRequest
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.suggestion_pb2 import STRATEGY_AGENT, CheckSolverRequest, Solver

OK, NOTE, FAILED = "ok", "note", "failed"
_ENOUGH_GIB = 20


@dataclass(frozen=True)
class Finding:
    check: str
    status: str
    detail: str


async def doctor(
    model: solving.Model = None,
    api: solving.Api = None,
    sandbox: Annotated[
        str | None, options.choice_option(Sandbox, "Check this kind of sandbox.")
    ] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Check the set-up, and say how to fix any problems."""
    wanted = CheckSandboxRequest(sandbox=chosen(Sandbox, "--sandbox", sandbox))
    solver = Solver(model=model or "", api=chosen(ModelApi, "--api", api), strategy=STRATEGY_AGENT)
    settings = load_settings()
    findings = [] if server else [_git(), _home(settings)]
    if all(finding.status != FAILED for finding in findings):
        async with services(server, SERVICES, sandbox=sandbox) as stubs:
            findings += await _services(stubs, settings, wanted, solver)
    healthy = all(finding.status != FAILED for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": list(map(asdict, findings))})
    else:
        print_table(None, [[f.status, f.check, f.detail] for f in findings])
    return healthy


def _git() -> Finding:
    path = shutil.which("git")
    return Finding("git", OK if path else FAILED, path or "Install git, and put it on PATH.")


def _home(settings: Settings) -> Finding:
    try:
        settings.home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.home).close()
    except OSError as error:
        advice = f"cannot write to {settings.home} ({error.strerror}). Set SEAGENT_HOME."
        return Finding("home", FAILED, advice)
    free = shutil.disk_usage(settings.home).free // 2**30
    tight = ". SWE-bench's images take about 1 GiB each." if free < _ENOUGH_GIB else ""
    return Finding("home", NOTE if tight else OK, f"{settings.home}, {free:,} GiB free{tight}")


async def _services(
    stubs: Stubs, settings: Settings, wanted: CheckSandboxRequest, solver: Solver
) -> list[Finding]:
    notes: list[Finding] = []

    async def store() -> str:
        await stubs.evaluation.ListRuns(ListRunsRequest(page_size=1))
        return "runs can be read"

    async def localization() -> str:
        # The empty commit passes through Index to Snapshot, so a refusal shows that all answer.
        try:
            await stubs.localization.Localize(LocalizeRequest(issue="doctor"), timeout=60)
        except AioRpcError as error:
            if error.code() != StatusCode.INVALID_ARGUMENT:
                raise
        return "Localization, Index and Snapshot answer"

    async def sandbox() -> str:
        checked = await stubs.execution.CheckSandbox(wanted)
        caveat = f". {checked.warning}" if checked.warning else ""
        return f"{checked.engine}; {checked.grader_version}{caveat}"

    async def isolation() -> list[Finding]:
        probe = CheckSandboxRequest(sandbox=wanted.sandbox, probe_network=True)
        with suppress(AioRpcError):  # the sandbox's own finding says why
            checked = await stubs.execution.CheckSandbox(probe)
            if checked.sandbox == SANDBOX_KUBERNETES:
                status = NOTE if checked.warning else OK
                return [Finding("network", status, checked.warning or "workspaces are cut off")]
        return []

    async def chat() -> str:
        request = CheckSolverRequest(solver=solver, always_call=True)
        checked = await stubs.suggestion.CheckSolver(request)
        notes.extend(Finding("fallback", NOTE, warning) for warning in checked.warnings)
        over = f", over {enum_name(ModelApi, checked.solver.api)}" * bool(checked.solver.api)
        return checked.solver.model + over

    async def embeddings() -> str:
        request = CheckSearchRequest(mode=SEARCH_MODE_SEMANTIC)
        return (await stubs.index.CheckSearch(request)).embedding_model

    # Grading needs no model, so a missing one is only a note unless one was asked for.
    return [
        await _check("store", store, required=True),
        await _check("localization", localization, required=True),
        await _check("sandbox", sandbox, required=True),
        *await isolation(),
        await _check("model", chat, required=bool(solver.model or settings.model)),
        *notes,
        await _check("embeddings", embeddings, required=bool(settings.embedding_model)),
    ]


async def _check(name: str, probe: Callable[[], Awaitable[str]], required: bool) -> Finding:
    try:
        return Finding(name, OK, await probe())
    except AioRpcError as error:
        return Finding(name, FAILED if required else NOTE, error.details() or error.code().name)
