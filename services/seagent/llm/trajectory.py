"""What a solver said and saw, in the Agent Trajectory Interchange Format."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime

from seagent import __version__
from seagent.core.usage import cost_of
from seagent.llm import Call, Json, Reply, Tool
from seagent.v1.usage_pb2 import Usage

SCHEMA_VERSION = "ATIF-v1.6"


class Trajectory:
    def __init__(self, agent: str, model: str, version: str = __version__) -> None:
        self._agent: Json = {"name": agent, "version": version, "model_name": model or None}
        self._steps: list[Json] = []
        self._callers: dict[str, Json] = {}  # the step that made each call

    def add_tools(self, tools: Sequence[Tool]) -> None:
        known = self._agent.setdefault("tool_definitions", [])
        for tool in tools:
            if all(each["function"]["name"] != tool.name for each in known):
                known.append({"type": "function", "function": asdict(tool)})

    def add(self, source: str, message: str) -> None:
        """Add a step from the "system", the "user" or the "agent"."""
        number, now = len(self._steps) + 1, datetime.now(UTC).isoformat()
        self._steps.append(
            {"step_id": number, "timestamp": now, "source": source, "message": message}
        )

    def add_reply(self, reply: Reply, model: str = "") -> None:
        self.add("agent", reply.text)
        if model:
            self._steps[-1]["model_name"] = model
        self._steps[-1]["metrics"] = _metrics(reply.usage)
        if reply.message.reasoning:
            self._steps[-1]["reasoning_content"] = reply.message.reasoning

    def add_calls(self, calls: Sequence[Call]) -> None:
        """Add the last reply's calls."""
        for call in calls:
            self._callers[call.id] = step = self._steps[-1]
            step.setdefault("tool_calls", []).append(
                {"tool_call_id": call.id, "function_name": call.tool, "arguments": call.arguments}
            )

    def add_result(self, call_id: str, result: str) -> None:
        if step := self._callers.pop(call_id, None):
            results = step.setdefault("observation", {"results": []})["results"]
            results.append({"source_call_id": call_id, "content": result})

    def to_json(self, usage: Usage) -> bytes:
        document = {
            "schema_version": SCHEMA_VERSION,
            "session_id": str(uuid.uuid4()),
            "agent": self._agent,
            "steps": self._steps,
            "final_metrics": _totals(usage, len(self._steps)),
        }
        return json.dumps(document, indent=1).encode()


def with_reward(trajectory: bytes, reward: float) -> bytes:
    document = json.loads(trajectory)
    document["final_metrics"]["extra"] = {"reward": reward}
    return json.dumps(document, indent=1).encode()


def joined(trajectories: Sequence[bytes], usage: Usage) -> bytes:
    """Return the trajectories of a task's steps as one. An outside solver's may not be ATIF."""
    if len(trajectories) == 1:
        return trajectories[0]
    try:
        documents = list(map(json.loads, trajectories))
        steps = [step for document in documents for step in document["steps"]]
        numbered = [step | {"step_id": number} for number, step in enumerate(steps, 1)]
        whole = documents[0] | {"steps": numbered, "final_metrics": _totals(usage, len(steps))}
    except (ValueError, LookupError, TypeError, RecursionError):
        return trajectories[-1]
    return json.dumps(whole, indent=1).encode()


def _totals(usage: Usage, steps: int) -> Json:
    totals = {f"total_{name}": value for name, value in _metrics(usage).items()}
    return totals | {"total_steps": steps}


def _metrics(usage: Usage) -> dict[str, float | None]:
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost_usd": cost_of(usage),
    }
