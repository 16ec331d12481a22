"""What a solver said and saw, in the Agent Trajectory Interchange Format."""

import json
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from seagent import __version__
from seagent.core.usage import cost_of
from seagent.llm import Call, Reply
from seagent.v1.usage_pb2 import Usage

SCHEMA_VERSION = "ATIF-v1.6"


class Trajectory:
    def __init__(self, agent: str, model: str) -> None:
        self._agent = {"name": agent, "version": __version__, "model_name": model or None}
        self._steps: list[dict[str, Any]] = []

    def add(self, source: str, message: str) -> None:
        """Add a step from the "system", the "user" or the "agent"."""
        number, now = len(self._steps) + 1, datetime.now(UTC).isoformat()
        self._steps.append(
            {"step_id": number, "timestamp": now, "source": source, "message": message}
        )

    def add_reply(self, reply: Reply) -> None:
        self.add("agent", reply.text)
        self._steps[-1]["metrics"] = _metrics(reply.usage)
        if reply.message.reasoning:
            self._steps[-1]["reasoning_content"] = reply.message.reasoning

    def add_calls(self, calls: Sequence[Call], results: Sequence[str]) -> None:
        """Add the last reply's calls, and what came of them."""
        self._steps[-1]["tool_calls"] = [
            {"tool_call_id": call.id, "function_name": call.tool, "arguments": call.arguments}
            for call in calls
        ]
        self._steps[-1]["observation"] = {
            "results": [
                {"source_call_id": call.id, "content": result}
                for call, result in zip(calls, results, strict=True)
            ]
        }

    def to_json(self, usage: Usage) -> bytes:
        totals = {f"total_{name}": value for name, value in _metrics(usage).items()}
        document = {
            "schema_version": SCHEMA_VERSION,
            "session_id": str(uuid.uuid4()),
            "agent": self._agent,
            "steps": self._steps,
            "final_metrics": totals | {"total_steps": len(self._steps)},
        }
        return json.dumps(document, indent=1).encode()


def _metrics(usage: Usage) -> dict[str, float | None]:
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost_usd": cost_of(usage),
    }
