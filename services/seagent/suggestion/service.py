import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

import grpc

from seagent.core.errors import InvalidInputError, NotReadyError, UnavailableError
from seagent.core.limits import require_issue
from seagent.core.messages import pieces
from seagent.core.settings import Settings
from seagent.llm.chat import Chat, read_parameters
from seagent.llm.server import ModelServer
from seagent.rpc.channels import Stubs, open_channel
from seagent.rpc.serving import Context, Service
from seagent.solvers import agent, pipeline
from seagent.solvers.options import completed_solver, is_ours, require_price
from seagent.solvers.session import Job, Solution
from seagent.suggestion.asking import ask
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1 import suggestion_pb2_grpc as rpc
from seagent.v1.usage_pb2 import Receipt

_STRATEGIES = {pb.STRATEGY_PIPELINE: pipeline.solve, pb.STRATEGY_AGENT: agent.solve}


class SuggestionService(rpc.SuggestionServiceServicer, Service):
    name = "seagent.v1.SuggestionService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._settings = settings
        self._stubs = stubs
        self._server = ModelServer(settings)

    def register(self, server: grpc.aio.Server) -> None:
        rpc.add_SuggestionServiceServicer_to_server(self, server)

    async def close(self) -> None:
        await self._server.close()

    async def CheckSolver(
        self, request: pb.CheckSolverRequest, context: Context
    ) -> pb.CheckSolverResponse:
        solver = completed_solver(request.solver, self._settings)
        if solver.server:
            return await self._check_other(solver)
        if is_ours(solver):
            if solver.max_cost or request.budgeted:
                require_price(solver, self._settings)
            await self._chat(solver).check()
        return pb.CheckSolverResponse(solver=solver)

    async def Suggest(
        self, request: pb.SuggestRequest, context: Context
    ) -> AsyncIterator[pb.SuggestResponse]:
        require_issue(request.issue)
        request.solver.CopyFrom(completed_solver(request.solver, self._settings))
        answer = self._relay if request.solver.server else self._solve
        async for part in answer(request):
            yield part

    async def Ask(self, request: pb.AskRequest, context: Context) -> pb.AskResponse:
        if request.prompt_only:
            return await ask(self._stubs, request, None)
        solver = pb.Solver(
            model=request.model or self._settings.model,
            reply_tokens=request.reply_tokens,
            parameters=request.parameters,
        )
        if not solver.model:
            raise NotReadyError("no model is chosen. Pass --model or set SEAGENT_MODEL.")
        return await ask(self._stubs, request, self._chat(completed_solver(solver, self._settings)))

    async def _solve(self, request: pb.SuggestRequest) -> AsyncIterator[pb.SuggestResponse]:
        solver = request.solver
        if solver.strategy == pb.STRATEGY_EXTERNAL:
            raise InvalidInputError("the external strategy is for runs, whose instances it claims")
        if solver.strategy == pb.STRATEGY_AGENT and not request.workspace:
            raise InvalidInputError("the agent needs a workspace")
        if solver.max_cost:
            require_price(solver, self._settings)
        receipts: asyncio.Queue[Receipt | None] = asyncio.Queue()
        job = Job(request, self._stubs, self._chat(solver), receipts.put_nowait)
        work = asyncio.create_task(_STRATEGIES[solver.strategy](job))
        work.add_done_callback(lambda _: receipts.put_nowait(None))
        try:
            while (receipt := await receipts.get()) is not None:
                yield pb.SuggestResponse(receipt=receipt)
        finally:
            work.cancel()
        for piece in pieces(job.trajectory.to_json(job.usage)):  # even if the work has failed
            yield pb.SuggestResponse(trajectory=piece)
        for part in _parts(work.result()):
            yield part

    async def _check_other(self, solver: pb.Solver) -> pb.CheckSolverResponse:
        name = solver.server
        async with self._other(solver) as stub:
            try:
                checked = await stub.CheckSolver(pb.CheckSolverRequest(solver=solver), timeout=30)
            except grpc.aio.AioRpcError as error:
                is_down = error.code() in (
                    grpc.StatusCode.UNAVAILABLE,
                    grpc.StatusCode.DEADLINE_EXCEEDED,
                )
                kind = UnavailableError if is_down else NotReadyError
                raise kind(f"the solver {name} cannot be used: {error.details()}") from None
        checked.solver.server = name
        checked.solver.localization = solver.localization
        return checked

    async def _relay(self, request: pb.SuggestRequest) -> AsyncIterator[pb.SuggestResponse]:
        async with self._other(request.solver) as stub:
            async for part in stub.Suggest(request, wait_for_ready=False):
                yield part

    @asynccontextmanager
    async def _other(self, solver: pb.Solver) -> AsyncIterator[rpc.SuggestionServiceStub]:
        address = self._settings.solvers[solver.server]
        solver.server = ""  # to that server it is its own work
        async with open_channel(self._settings, address) as channel:
            yield rpc.SuggestionServiceStub(channel)

    def _chat(self, solver: pb.Solver) -> Chat:
        parameters = read_parameters(solver.parameters)
        return Chat(self._server, solver.model, solver.reply_tokens, parameters)


def _parts(solution: Solution) -> Iterator[pb.SuggestResponse]:
    explanation = f"{solution.explanation}\n".lstrip().encode()
    yield from (pb.SuggestResponse(explanation=piece) for piece in pieces(explanation))
    yield from (pb.SuggestResponse(patch=piece) for piece in pieces(solution.patch))
    if not solution.patch:
        yield pb.SuggestResponse(failure=solution.failure[:1000])
