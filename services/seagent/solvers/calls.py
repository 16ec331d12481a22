"""Reads the tool calls that a reply writes as text."""

import re

from seagent.llm import Call
from seagent.solvers.replies import read_reply

_ARGUMENT = {"bash": "command", "search": "query", "submit": "explanation"}
_OPENING = re.compile(r"^[ \t]*<(bash|search|edit|submit)>", re.MULTILINE)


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
