"""Who answers: seagent, another endpoint, a file, or nobody. All are given the same context."""

from collections.abc import Sequence
from typing import cast

from seagent.core.messages import enum_value
from seagent.llm import Message, Model, Role
from seagent.llm.prices import require_price
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.suggestion_pb2 import AskRequest, AskResponse, CheckSolverRequest, Solver
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub


class Assistant:
    """This one only finds the context."""

    name = ""  # as in Provenance.assistant

    def __init__(self, stub: SuggestionServiceStub, terms: AskRequest) -> None:
        self._stub = stub
        self.terms = terms  # the model and its settings

    async def check(self, budgeted: bool = False) -> Solver:
        """Return its model's name and API, or raise an error if it cannot be asked."""
        return Solver(model=self.terms.model)

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        """`recorded` has this attempt's answer to each turn, if the case came with answers."""
        context_only = AskRequest(prompt_only=True)
        context_only.MergeFrom(request)
        return await self._stub.Ask(context_only)


class Seagent(Assistant):
    name = "seagent"

    async def check(self, budgeted: bool = False) -> Solver:
        terms = self.terms
        solver = Solver(
            model=terms.model,
            api=terms.api,
            reply_tokens=terms.reply_tokens,
            parameters=terms.parameters,
        )
        request = CheckSolverRequest(solver=solver, budgeted=budgeted)
        return (await self._stub.CheckSolver(request)).solver

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        return await self._stub.Ask(request)


class Endpoint(Assistant):
    def __init__(
        self, stub: SuggestionServiceStub, terms: AskRequest, url: str, model: Model
    ) -> None:
        super().__init__(stub, terms)
        self.name = url
        self._model = model

    async def check(self, budgeted: bool = False) -> Solver:
        reply = await self._model.check(always_call=budgeted)
        if budgeted:
            require_price(self._model, reply.usage)
        return Solver(model=self._model.name, api=enum_value(ModelApi, self._model.api))

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        response = await super().answer(request, recorded)
        messages = [Message(cast(Role, each.role), each.content) for each in response.prompt]
        reply = await self._model.reply(messages)
        return AskResponse(
            answer=reply.text,
            excerpts=response.excerpts,
            usage=reply.usage,
            warnings=reply.warnings,
        )


class Recorded(Assistant):
    name = "recorded answers"

    async def answer(self, request: AskRequest, recorded: Sequence[str]) -> AskResponse:
        response = await super().answer(request, recorded)
        response.answer = recorded[len(request.history)]
        return response
