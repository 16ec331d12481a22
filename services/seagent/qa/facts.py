"""Looks for a turn's facts in its answer, and in the code that the assistant was shown."""

import json
import re
import sys
from collections.abc import Sequence

import anyio

from seagent.qa import searcher
from seagent.v1.questions_pb2 import MarkedFact


async def mark_facts(facts: Sequence[MarkedFact], answer: str | None, context: str) -> None:
    if not facts:
        return
    texts = [answer or "", context]
    asked = json.dumps({"patterns": list(map(_pattern, facts)), "texts": texts})
    command = [sys.executable, "-I", "-S", "-W", "ignore", searcher.__file__]
    done = await anyio.run_process(command, input=asked.encode(), start_new_session=True)
    for fact, (in_answer, in_context) in zip(facts, json.loads(done.stdout), strict=True):
        fact.timed_out = "slow" in (in_answer, in_context)
        fact.in_context = bool(context) and isinstance(in_context, list)
        fact.found = bool(answer) and isinstance(in_answer, list)
        if fact.found:
            fact.span.start, fact.span.end = in_answer


def _pattern(fact: MarkedFact) -> str:
    """A literal may be wrapped over lines."""
    return fact.text if fact.regex else r"\s+".join(map(re.escape, fact.text.split()))
