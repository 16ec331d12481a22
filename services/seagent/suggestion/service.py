import asyncio
from collections.abc import AsyncIterator
from contextlib import nullcontext

from seagent.core.errors import NotReadyError
from seagent.core.limits import require_issue
from seagent.core.messages import pieces
from seagent.core.settings import Settings
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.sdk.workspaces import Workspace
from seagent.solvers.options import completed_options
from seagent.solvers.registry import Solvers
from seagent.suggestion.asking import ask
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1 import suggestion_pb2_grpc as rpc
from seagent.v1.localization_pb2 import Locations
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.usage_pb2 import Receipt


class SuggestionService(rpc.SuggestionServiceServicer, Service):
    name = "seagent.v1.SuggestionService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._default_model = settings.model
        self._stubs = stubs
        self._solvers = Solvers(settings, stubs)

    async def close(self) -> None:
        await self._solvers.providers.close()

    async def CheckSolver(
        self, request: pb.CheckSolverRequest, context: Context
    ) -> pb.CheckSolverResponse:
        request.solver.CopyFrom(completed_options(request.solver))
        return await self._solvers.named_by(request.solver).check(request)

    async def Suggest(
        self, request: pb.SuggestRequest, context: Context
    ) -> AsyncIterator[pb.SuggestResponse]:
        require_issue(request.issue)
        given = _RequestContext(request, self._stubs)
        work = asyncio.create_task(self._solvers.named_by(given.options).solve(given))
        work.add_done_callback(lambda _: given.outbox.put_nowait(None))
        try:
            while (part := await given.outbox.get()) is not None:
                yield part
        finally:
            work.cancel()
        solution = work.result()
        for piece in pieces(solution.explanation.encode()):
            yield pb.SuggestResponse(explanation=piece)
        for piece in pieces(solution.patch):
            yield pb.SuggestResponse(patch=piece)
        if solution.failure:
            yield pb.SuggestResponse(failure=solution.failure)

    async def Ask(self, request: pb.AskRequest, context: Context) -> pb.AskResponse:
        if request.prompt_only:
            return await ask(self._stubs, request, None)
        if not (name := request.model or self._default_model):
            raise NotReadyError("no model is chosen. Pass --model or set SEAGENT_MODEL.")
        tokens = completed_options(pb.Solver(reply_tokens=request.reply_tokens)).reply_tokens
        model = self._solvers.providers.model(name, request.api, tokens, request.parameters)
        return await ask(self._stubs, request, model)


class _RequestContext:
    """The `SolveContext` of a call. Its caller has taken the steps, and stores what it is sent."""

    run_uid = instance_id = ""

    def __init__(self, request: pb.SuggestRequest, stubs: Stubs) -> None:
        self.issue = request.issue
        self.options = completed_options(request.solver)
        self.stored_replies = list(request.receipts)
        self.outbox = asyncio.Queue[pb.SuggestResponse | None]()
        self._request = request
        self._stubs = stubs

    async def snapshot(self) -> Snapshot:
        return self._request.snapshot

    async def locations(self) -> Locations:
        return self._request.locations

    def workspace(self) -> nullcontext[Workspace]:
        return nullcontext(Workspace(self._stubs.execution, self._request.workspace))

    async def store_reply(self, reply: Receipt) -> None:
        self.outbox.put_nowait(pb.SuggestResponse(receipt=reply))

    async def store_trajectory(self, trajectory: bytes) -> None:
        for piece in pieces(trajectory):
            self.outbox.put_nowait(pb.SuggestResponse(trajectory=piece))

    async def store_output(self, output: bytes) -> None:
        for piece in pieces(output):
            self.outbox.put_nowait(pb.SuggestResponse(output=piece))
