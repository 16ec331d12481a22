"""Has a model compare an answer with its summary."""

import json
from dataclasses import dataclass, field

from seagent.core.messages import enum_name
from seagent.llm.chat import Chat, Messages, Reply
from seagent.llm.prompts import Prompts
from seagent.llm.server import ModelServer, RejectedError
from seagent.v1 import questions_pb2 as pb
from seagent.v1.usage_pb2 import Usage

_PROMPTS = Prompts("seagent.qa")
_JUDGEMENTS = {
    "correct": pb.JUDGEMENT_CORRECT,
    "partial": pb.JUDGEMENT_PARTIAL,
    "incorrect": pb.JUDGEMENT_INCORRECT,
}
_MAX_REASON = 500
_SCHEMA = {
    "type": "object",
    # The reason comes first, so that the judgement can follow from it.
    "properties": {
        "reason": {"type": "string", "maxLength": _MAX_REASON},
        "verdict": {"type": "string", "enum": list(_JUDGEMENTS)},
    },
    "required": ["reason", "verdict"],
    "additionalProperties": False,
}
_FORMAT = {
    "type": "json_schema",
    "json_schema": {"name": "mark", "strict": True, "schema": _SCHEMA},
}


@dataclass(frozen=True)
class Judged:
    judgement: pb.Judgement.ValueType
    reason: str
    usage: Usage = field(default_factory=Usage)


class Judge:
    def __init__(self, server: ModelServer, model: str) -> None:
        self.plain = Chat(server, model)
        self._structured = Chat(server, model, parameters={"response_format": _FORMAT})

    async def judge(self, case: pb.Transcript, number: int) -> Judged:
        """Judge one turn. The judgement is FAILED if the model's reply holds none."""
        *earlier, turn = case.turns[: number + 1]
        quoted = {
            "earlier_questions": [each.question or _task(case) for each in earlier],
            "question": turn.question or _task(case),
            "reference": turn.answer_summary,
            "answer": turn.answer,
        }
        data = {"role": "user", "content": json.dumps(quoted, indent=1, ensure_ascii=False)}
        reply = await self._reply([_PROMPTS.message("system", "judge"), data])
        try:
            mark = json.loads(reply.text.strip().removeprefix("```json").strip("`"))
            judgement = _JUDGEMENTS[mark["verdict"].strip().lower()]
            reason = mark["reason"][: 4 * _MAX_REASON].encode(errors="replace").decode()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            judgement = pb.JUDGEMENT_FAILED
            reason = f"the judge's reply is no verdict: {reply.text[:_MAX_REASON]}"
        return Judged(judgement, reason, reply.usage)

    async def _reply(self, messages: Messages) -> Reply:
        try:
            return await self._structured.reply(messages)
        except RejectedError:  # not every server takes a schema, and the prompt asks for the same
            return await self.plain.reply(messages)


def _task(case: pb.Transcript) -> str:
    lines = f"{case.selection.path}, lines {case.selection.start_line} to {case.selection.end_line}"
    return f"({enum_name(pb.Recipe, case.recipe)}: {lines})"
