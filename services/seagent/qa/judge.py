"""Has a model compare an answer with its summary."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from seagent.core.messages import enum_name
from seagent.llm import Message, Model, Reply
from seagent.llm.errors import ContextOverflowError, RejectedError
from seagent.llm.prompts import Prompts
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


@dataclass(frozen=True)
class Judged:
    judgement: pb.Judgement.ValueType
    reason: str
    usage: Usage = field(default_factory=Usage)
    warnings: Sequence[str] = ()


class Judge:
    def __init__(self, model: Model) -> None:
        self.model = model

    async def judge(self, case: pb.Transcript, number: int) -> Judged:
        """Judge one turn. The judgement is FAILED if the model's reply holds none."""
        *earlier, turn = case.turns[: number + 1]
        quoted = {
            "earlier_questions": [each.question or _task(case) for each in earlier],
            "question": turn.question or _task(case),
            "reference": turn.answer_summary,
            "answer": turn.answer,
        }
        data = Message("user", json.dumps(quoted, indent=1, ensure_ascii=False))
        reply = await self._reply([_PROMPTS.message("system", "judge"), data])
        try:
            mark = json.loads(reply.text.strip().removeprefix("```json").strip("`"))
            judgement = _JUDGEMENTS[mark["verdict"].strip().lower()]
            reason = mark["reason"][: 4 * _MAX_REASON].encode(errors="replace").decode()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            judgement = pb.JUDGEMENT_FAILED
            reason = f"the judge's reply is no verdict: {reply.text[:_MAX_REASON]}"
        return Judged(judgement, reason, reply.usage, reply.warnings)

    async def _reply(self, messages: Sequence[Message]) -> Reply:
        try:
            return await self.model.reply(messages, schema=_SCHEMA)
        except ContextOverflowError:
            raise
        except RejectedError:  # not every server takes a schema, and the prompt asks for the same
            reply = await self.model.reply(messages)
            warning = f"{self.model.name}: the server refused a schema for the judge's reply"
            return replace(reply, warnings=[warning, *reply.warnings])


def _task(case: pb.Transcript) -> str:
    lines = f"{case.selection.path}, lines {case.selection.start_line} to {case.selection.end_line}"
    return f"({enum_name(pb.Recipe, case.recipe)}: {lines})"
