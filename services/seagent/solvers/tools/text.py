"""Reads the tool calls that a reply writes as text."""

import re

from seagent.llm import Call
from seagent.solvers.replies import read_reply
from seagent.solvers.tools.registry import ACTIONS

_ATTRIBUTE = re.compile(r"""(\w+)=["']?([^\s"'>]*)["']?""")
_OPENING = re.compile(rf"^[ \t]*<({'|'.join(ACTIONS)})( [^<>\n]*)?>", re.MULTILINE)


def text_calls(text: str) -> list[Call]:
    """Return the first block's calls. What follows it is the model's guess at the result.

    A block holds its tool's first argument, and has any others as attributes.
    """
    opening = _OPENING.search(text)
    if not opening:
        return []
    tool, attributes = opening[1], dict(_ATTRIBUTE.findall((opening[2] or "")[:1000]))
    body, closed, _ = text[opening.end() :].partition(f"</{tool}>")
    if not closed:
        return []
    first = next(iter(ACTIONS[tool].model_fields))
    made = _edits(body) if tool == "edit" else [{first: body.strip()}]
    return [Call(f"text_{number}", tool, each | attributes) for number, each in enumerate(made)]


def _edits(body: str) -> list[dict[str, str]]:
    proposal = read_reply(body)
    if proposal.problems or any(edit.deletes for edit in proposal.edits):
        return []
    return [
        {"path": edit.path, "search": "\n".join(edit.search), "replace": "\n".join(edit.replace)}
        for edit in proposal.edits
    ]
