"""Reads the tool calls in a reply, whether native or written as text."""

import json
import re

from seagent.llm.chat import Message, Reply
from seagent.llm.trajectory import Call
from seagent.solvers.replies import read_reply

_ARGUMENT = {"bash": "command", "search": "query", "submit": "explanation"}
_OPENING = re.compile(r"^[ \t]*<(bash|search|edit|submit)>", re.MULTILINE)


def native_calls(reply: Reply) -> list[Call]:
    """Return the reply's calls. Broken ones are mended, or the server would refuse them back."""
    calls = []
    for number, call in enumerate(reply.message.get("tool_calls", ())):
        function = call["function"]
        call["id"], call["type"] = call.get("id") or f"call_{number}", "function"
        function["name"] = re.sub(r"[^\w-]", "_", str(function.get("name")), flags=re.ASCII)[:64]
        arguments = _object(function.get("arguments"))
        function["arguments"] = json.dumps(arguments, ensure_ascii=False)
        calls.append(Call(str(call["id"]), function["name"], arguments))
    return calls


def text_calls(text: str) -> list[Call]:
    """Return the first block's calls. What follows it is the model's guess at the result."""
    opening = _OPENING.search(text)
    if not opening:
        return []
    tool = opening[1]
    body, closed, _ = text[opening.end() :].partition(f"</{tool}>")
    if not closed:
        return []
    if tool != "edit":
        return [Call("text_0", tool, {_ARGUMENT[tool]: body.strip()})]
    proposal = read_reply(body)
    if proposal.problems or any(edit.deletes for edit in proposal.edits):
        return []
    return [
        Call(
            f"text_{number}",
            "edit",
            {"path": e.path, "search": "\n".join(e.search), "replace": "\n".join(e.replace)},
        )
        for number, e in enumerate(proposal.edits)
    ]


def _object(arguments: object) -> Message:
    try:
        value = json.loads(arguments) if isinstance(arguments, str) else arguments
        value = json.loads(
            json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="replace")
        )
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
