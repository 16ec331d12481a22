"""Solvers behind a SuggestionService: our own, or one in SEAGENT_SOLVERS."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import accumulate

from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.core.errors import InvalidInputError, NotReadyError, UnavailableError, abridged
from seagent.core.limits import MIB
from seagent.core.settings import Settings
from seagent.rpc.channels import open_channel
from seagent.sdk.suggestions import Suggestion
from seagent.solvers import Solution, SolveContext
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub

_MAX_REPLY_BYTES = 5 * MIB // 2  # stored replies share a message with the issue


class SuggestionSolver:
    runs_in_suggestion = False

    def __init__(self, stub: SuggestionServiceStub) -> None:
        self._stub = stub

    async def check(self, options: pb.Solver, budgeted: bool) -> pb.Solver:
        request = pb.CheckSolverRequest(solver=options, budgeted=budgeted)
        return (await self._stub.CheckSolver(request)).solver

    async def solve(self, context: SolveContext) -> Solution:
        return await _suggest(self._stub, context, context.options, wait_for_ready=True)


class ServerSolver:
    runs_in_suggestion = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def check(self, options: pb.Solver, budgeted: bool) -> pb.Solver:
        async with self._connected(options) as (stub, its_own):
            try:
                checked = await stub.CheckSolver(pb.CheckSolverRequest(solver=its_own), timeout=30)
            except AioRpcError as error:
                is_down = error.code() in (StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED)
                kind = UnavailableError if is_down else NotReadyError
                problem = f"the solver {options.server} cannot be used: {error.details()}"
                raise kind(problem) from None
        checked.solver.server, checked.solver.localization = options.server, options.localization
        return checked.solver

    async def solve(self, context: SolveContext) -> Solution:
        async with self._connected(context.options) as (stub, its_own):
            try:
                return await _suggest(stub, context, its_own, wait_for_ready=False)
            except AioRpcError as error:
                if error.code() != StatusCode.UNIMPLEMENTED:  # from our own, it is waited out
                    raise
                raise NotReadyError(f"the solver {context.options.server} lacks Suggest") from None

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


async def _suggest(
    stub: SuggestionServiceStub, context: SolveContext, options: pb.Solver, wait_for_ready: bool
) -> Solution:
    replies = context.stored_replies
    sizes = accumulate(reply.ByteSize() for reply in replies)
    request = pb.SuggestRequest(
        issue=context.issue,
        snapshot=await context.snapshot(),
        locations=await context.locations(),
        solver=options,
        receipts=replies[: sum(size <= _MAX_REPLY_BYTES for size in sizes)],
    )
    found = Suggestion()
    async with context.workspace() as workspace:
        request.workspace = workspace.name
        try:
            async for part in stub.Suggest(request, wait_for_ready=wait_for_ready):
                found.add(part)
                if part.HasField("receipt"):
                    await context.store_reply(part.receipt)
        finally:
            await context.store_trajectory(bytes(found.trajectory))
    return Solution(found.explanation.decode(errors="replace"), bytes(found.patch), found.failure)
