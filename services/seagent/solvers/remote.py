"""Solvers behind a SuggestionService: our own, or one in SEAGENT_SOLVERS."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import accumulate

from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.core.errors import InvalidInputError, NotReadyError, UnavailableError
from seagent.core.limits import MIB
from seagent.core.settings import Settings
from seagent.core.words import abridged
from seagent.rpc.channels import open_channel
from seagent.sdk.suggestions import Suggestion
from seagent.sdk.workspaces import Workspace
from seagent.solvers import Solution, SolveContext
from seagent.solvers.changes import changes_in
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub

_MAX_REPLY_BYTES = 5 * MIB // 2  # stored replies share a message with the issue
_DOWN = (StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED)


class SuggestionSolver:
    runs_in_suggestion = False

    def __init__(self, stub: SuggestionServiceStub) -> None:
        self._stub = stub

    async def check(self, request: pb.CheckSolverRequest) -> pb.CheckSolverResponse:
        return await self._stub.CheckSolver(request)

    async def solve(self, context: SolveContext) -> Solution:
        request = await _request(context, context.options)
        async with context.workspace() as workspace:
            request.workspace = workspace.name
            return await _suggest(self._stub, context, request, wait_for_ready=True)


class ServerSolver:
    runs_in_suggestion = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def check(self, request: pb.CheckSolverRequest) -> pb.CheckSolverResponse:
        options = request.solver
        async with self._connected(options) as (stub, its_own):
            try:
                checked = await stub.CheckSolver(pb.CheckSolverRequest(solver=its_own), timeout=30)
            except AioRpcError as error:
                kind = UnavailableError if error.code() in _DOWN else NotReadyError
                problem = f"the solver {options.server} cannot be used: {error.details()}"
                raise kind(problem) from None
        checked.solver.server, checked.solver.localization = options.server, options.localization
        return checked

    async def solve(self, context: SolveContext) -> Solution:
        async with self._connected(context.options) as (stub, its_own):
            request = await _request(context, its_own)
            async with context.workspace() as workspace:
                request.workspace = workspace.name
                try:
                    found = await _suggest(stub, context, request, wait_for_ready=False)
                except AioRpcError as error:
                    if error.code() == StatusCode.UNIMPLEMENTED:  # from our own, it is waited out
                        name = context.options.server
                        raise NotReadyError(f"the solver {name} lacks Suggest") from None
                    # ReadDiff refuses a wrecked checkout, and a server may just pass that on.
                    if error.code() not in _DOWN and (
                        failure := await _wreck_in(workspace, its_own)
                    ):
                        return Solution(failure=failure)
                    raise
                if found.patch or found.failure:
                    return found
                return Solution(found.explanation, failure=await _wreck_in(workspace, its_own))

    @asynccontextmanager
    async def _connected(
        self, options: pb.Solver
    ) -> AsyncIterator[tuple[SuggestionServiceStub, pb.Solver]]:
        """Yield the server's stub, and the options as they are for that server's own work."""
        name, addresses = options.server, self._settings.solvers
        if name not in addresses:
            known = abridged(list(addresses)) or "none"
            raise InvalidInputError(f"SEAGENT_SOLVERS has no {name[:100]!r}. It has: {known}.")
        its_own = pb.Solver()
        its_own.CopyFrom(options)
        its_own.server = ""
        async with open_channel(self._settings.caller, addresses[name]) as channel:
            yield SuggestionServiceStub(channel), its_own


async def _wreck_in(workspace: Workspace, options: pb.Solver) -> str:
    return (await changes_in(workspace, options.in_place)).failure if workspace.name else ""


async def _request(context: SolveContext, options: pb.Solver) -> pb.SuggestRequest:
    if options.finds_its_own_code or options.in_place:
        return pb.SuggestRequest(issue=context.issue, solver=options)
    replies = context.stored_replies
    sizes = accumulate(reply.ByteSize() for reply in replies)
    return pb.SuggestRequest(
        issue=context.issue,
        snapshot=await context.snapshot(),
        locations=await context.locations(),
        solver=options,
        receipts=replies[: sum(size <= _MAX_REPLY_BYTES for size in sizes)],
    )


async def _suggest(
    stub: SuggestionServiceStub,
    context: SolveContext,
    request: pb.SuggestRequest,
    wait_for_ready: bool,
) -> Solution:
    found = Suggestion()
    try:
        async for part in stub.Suggest(request, wait_for_ready=wait_for_ready):
            found.add(part)
            if part.HasField("receipt"):
                await context.store_reply(part.receipt)
    finally:
        await context.store_trajectory(bytes(found.trajectory))
        await context.store_output(bytes(found.output))
    return Solution(found.explanation.decode(errors="replace"), bytes(found.patch), found.failure)
