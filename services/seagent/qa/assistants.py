"""Who answers: seagent, another endpoint, a file, or nobody. All are given the same context."""

from collections.abc import Sequence

from seagent.llm.chat import Chat
from seagent.v1.suggestion_pb2 import AskRequest, AskResponse, CheckSolverRequest, Solver
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub


class Assistant:
    """This one only finds the context."""

    name = ""  # as in Provenance.assistant

    def __init__(self, stub: SuggestionServiceStub, terms: AskRequest) -> None:
        self._stub = stub
        self.terms = terms  # the model and its settings

    async def check(self) -> str:
        """Return its model's name, or raise an error if it cannot be asked."""
        return self.terms.model

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        """`recorded` has this attempt's answer to each turn, if the case came with answers."""
        context_only = AskRequest(prompt_only=True)
        context_only.MergeFrom(request)
        return await self._stub.Ask(context_only)


class Seagent(Assistant):
    name = "seagent"

    async def check(self) -> str:
        solver = Solver(model=self.terms.model, parameters=self.terms.parameters)
        return (await self._stub.CheckSolver(CheckSolverRequest(solver=solver))).solver.model

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        return await self._stub.Ask(request)


class Endpoint(Assistant):
    def __init__(
        self, stub: SuggestionServiceStub, terms: AskRequest, url: str, chat: Chat
    ) -> None:
        super().__init__(stub, terms)
        self.name = url
        self._chat = chat

    async def check(self) -> str:
        await self._chat.check()
        return self._chat.model

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        response = await super().answer(request, recorded)
        messages = [{"role": each.role, "content": each.content} for each in response.prompt]
        reply = await self._chat.reply(messages)
        return AskResponse(answer=reply.text, excerpts=response.excerpts, usage=reply.usage)


class Recorded(Assistant):
    name = "recorded answers"

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        response = await super().answer(request, recorded)
        response.answer = recorded[len(request.history)]
        return response
