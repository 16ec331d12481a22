"""Has a chat model choose among the candidates: first files, and then definitions within those."""

import re
from dataclasses import dataclass, field

from seagent.core.errors import SeagentError
from seagent.core.usage import add_usage
from seagent.llm import Model
from seagent.llm.errors import ContextOverflowError, RejectedError
from seagent.localization.questions import FILES, Question, which_definitions, which_files
from seagent.localization.ranking import Ranking
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1 import localization_pb2 as pb

_ARRAY = re.compile(r"\[\s*\d{1,4}(?:\s*,\s*\d{1,4})*\s*\]")


@dataclass
class Choice:
    """By their numbers in the evidence, the likeliest first."""

    files: list[int] = field(default_factory=list)
    symbols: list[int] = field(default_factory=list)


async def rerank(
    model: Model,
    reader: SnapshotReader,
    ranking: Ranking,
    request: pb.LocalizeRequest,
    response: pb.LocalizeResponse,
) -> Choice:
    """Return what the model chose before any failure. The response gets usage and warnings."""

    async def ask(question: Question) -> list[int]:
        if len(question.candidates) < 2:
            return []
        try:
            reply = await model.reply([question.message])
            add_usage(response.usage, reply.usage)
            response.warnings.extend(w for w in reply.warnings if w not in response.warnings)
            return _answer(reply.text, question.candidates)
        except SeagentError as error:
            if request.require_model and not isinstance(error, RejectedError):  # the issue's doing
                raise
            if isinstance(error, ContextOverflowError):
                add_usage(response.usage, error.usage)
            order = "order of the symbols" if files else "order"
            response.warnings.append(f"reranking failed, so the {order} is the plain one: {error}")
            return []

    files: list[int] = []
    if len(ranking.evidence.files) > FILES:  # or else the second question shows them all
        files = await ask(which_files(ranking, request.issue))
        if not files:
            return Choice()
    symbols = await ask(await which_definitions(ranking, request.issue, files, reader))
    # The second answer is the better informed.
    holders = ranking.evidence.file_of_symbol[symbols].tolist()
    return Choice(list(dict.fromkeys(holders + files)), symbols)


def _answer(reply: str, candidates: list[int]) -> list[int]:
    """Read the last array, since a model may think aloud first."""
    last = "".join(_ARRAY.findall(reply)[-1:])
    numbers = dict.fromkeys(map(int, re.findall(r"\d+", last)))
    if chosen := [candidates[n - 1] for n in numbers if 1 <= n <= len(candidates)]:
        return chosen
    raise RejectedError("the model's reply names no candidate")
