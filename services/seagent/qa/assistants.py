"""Who answers: seagent, another endpoint, a file, or nobody. All are given the same context."""

from collections.abc import Sequence
from pathlib import Path

from seagent.core.errors import InvalidInputError, NotFoundError, abridged
from seagent.core.limits import MIB
from seagent.core.messages import content_hash
from seagent.core.sanitize import without_secrets
from seagent.formats.rows import Row, read_rows
from seagent.llm.chat import Chat, read_parameters
from seagent.llm.server import ModelServer
from seagent.qa.suites import Placed
from seagent.v1.suggestion_pb2 import AskRequest, AskResponse, CheckSolverRequest, Solver
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub

_MAX_FILE_BYTES = 256 * MIB


class Assistant:
    """This one only finds the context."""

    name = ""  # as in Provenance.assistant
    revision = ""  # of a file of answers

    def __init__(self, stub: SuggestionServiceStub, terms: AskRequest) -> None:
        self._stub = stub
        self.terms = terms  # the model and its settings

    async def check(self) -> None:
        """Raise an error unless it can be asked."""

    def require(self, cases: Sequence[Placed], repeats: int) -> list[str]:
        """Raise an error unless it can answer these, and return any warnings."""
        return []

    async def answer(self, request: AskRequest, label: str, sample: int) -> AskResponse:
        request.prompt_only = True
        return await self._stub.Ask(request)


class Seagent(Assistant):
    name = "seagent"

    async def check(self) -> None:
        terms = self.terms
        solver = Solver(model=terms.model, parameters=terms.parameters)
        terms.model = (await self._stub.CheckSolver(CheckSolverRequest(solver=solver))).solver.model

    async def answer(self, request: AskRequest, label: str, sample: int) -> AskResponse:
        return await self._stub.Ask(request)


class Endpoint(Assistant):
    def __init__(
        self, stub: SuggestionServiceStub, terms: AskRequest, url: str, server: ModelServer
    ) -> None:
        super().__init__(stub, terms)
        self.name = without_secrets(url)
        self._chat = Chat(
            server, terms.model, terms.reply_tokens, read_parameters(terms.parameters)
        )

    async def check(self) -> None:
        await self._chat.check()

    async def answer(self, request: AskRequest, label: str, sample: int) -> AskResponse:
        response = await super().answer(request, label, sample)
        messages = [{"role": each.role, "content": each.content} for each in response.prompt]
        reply = await self._chat.reply(messages)
        return AskResponse(answer=reply.text, excerpts=response.excerpts, usage=reply.usage)


class Recorded(Assistant):
    """Rows of label, turn and answer. A turn's further rows serve its further repeats."""

    def __init__(self, stub: SuggestionServiceStub, terms: AskRequest, file: Path) -> None:
        super().__init__(stub, terms)
        if not file.is_file():
            raise NotFoundError(f"there is no file {file}")
        if file.stat().st_size > _MAX_FILE_BYTES:
            raise InvalidInputError(f"{file} is over the limit of {_MAX_FILE_BYTES // MIB} MiB")
        self.name, self.revision = file.name, f"sha256:{content_hash(file.read_bytes())}"
        self._answers: dict[tuple[str, int], list[str]] = {}
        for row in read_rows(file, str(file)):
            if row.fields.get("answer") is None:
                raise row.error("answer is missing")
            key = row.required("label").lower(), _turn(row)
            self._answers.setdefault(key, []).append(row.text("answer"))

    def require(self, cases: Sequence[Placed], repeats: int) -> list[str]:
        counts = {
            f"{each.case.label} (turn {n})": len(
                self._answers.get((each.case.label.lower(), n), ())
            )
            for each in cases
            for n in range(1, len(each.case.turns) + 1)
        }
        if short := [turn for turn, count in counts.items() if count < repeats]:
            amount = f"fewer than {repeats} answers" if repeats > 1 else "no answer"
            raise InvalidInputError(f"{self.name} has {amount} for {abridged(short)}")
        spare = [turn for turn, count in counts.items() if count > repeats]
        return [f"{self.name} has more answers than are marked for {abridged(spare)}"] * bool(spare)

    async def answer(self, request: AskRequest, label: str, sample: int) -> AskResponse:
        response = await super().answer(request, label, sample)
        response.answer = self._answers[label.lower(), len(request.history) + 1][sample]
        return response


def _turn(row: Row) -> int:
    """A table with gaps is exported with null for them, and 2.0 for 2."""
    given = row.fields.get("turn")
    turn = "1" if given is None else str(given).strip().removesuffix(".0")
    if not (turn.isdecimal() and int(turn[:9]) >= 1):
        raise row.error("turn must be a number from 1")
    return int(turn[:9])
