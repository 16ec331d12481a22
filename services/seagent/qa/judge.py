"""Has a model compare an answer with its summary."""

import json
from collections.abc import Sequence

from seagent.core.errors import SeagentError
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


class Judge:
    def __init__(self, server: ModelServer, model: str) -> None:
        self.plain = Chat(server, model)
        self._structured = Chat(server, model, parameters={"response_format": _FORMAT})

    async def mark(self, turn: pb.Turn, earlier: Sequence[pb.Turn], task: str) -> Usage:
        """Set the turn's judgement, which is FAILED with the reason if the judge gives none."""
        quoted = {
            "earlier_questions": [each.question or task for each in earlier],
            "question": turn.question or task,
            "reference": turn.answer_summary,
            "answer": turn.answer,
        }
        data = {"role": "user", "content": json.dumps(quoted, indent=1, ensure_ascii=False)}
        turn.judgement = pb.JUDGEMENT_FAILED
        try:
            reply = await self._reply([_PROMPTS.message("system", "judge"), data])
        except SeagentError as error:
            turn.judge_reason = str(error)
            return Usage()
        try:
            mark = json.loads(reply.text.strip().removeprefix("```json").strip("`"))
            judgement = _JUDGEMENTS[mark["verdict"].strip().lower()]
            reason = mark["reason"][: 4 * _MAX_REASON].encode(errors="replace").decode()
            turn.judgement, turn.judge_reason = judgement, reason
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            turn.judge_reason = f"the judge's reply is no verdict: {reply.text[:_MAX_REASON]}"
        return reply.usage

    async def _reply(self, messages: Messages) -> Reply:
        try:
            return await self._structured.reply(messages)
        except RejectedError:  # not every server takes a schema, and the prompt asks for the same
            return await self.plain.reply(messages)
