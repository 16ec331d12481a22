"""Every tool: how it is offered to a model, and how a call to it is checked."""

from collections.abc import Iterator

from pydantic import ValidationError

from seagent.core.words import abridged
from seagent.llm import Call, Tool
from seagent.solvers.tools import Action, ToolError
from seagent.solvers.tools.bash import Bash
from seagent.solvers.tools.edit import Edit
from seagent.solvers.tools.search import Search
from seagent.solvers.tools.submit import Submit
from seagent.solvers.tools.view import View

ACTIONS: dict[str, type[Action]] = {
    "bash": Bash,
    "view": View,
    "search": Search,
    "edit": Edit,
    "submit": Submit,
}
_FAULTS = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such argument",
    "string_too_long": "it may have {max_length:,} characters at most",
}


def _offer(name: str, action: type[Action]) -> Tool:
    """Keep to the few words of JSON Schema that every server takes."""
    schema = action.model_json_schema()
    properties = {
        argument: {key: about[key] for key in ("type", "description") if key in about}
        for argument, about in schema["properties"].items()
    }
    parameters = {"type": "object", "properties": properties, "required": schema["required"]}
    return Tool(name, " ".join(schema["description"].split()), parameters)


TOOLS = [_offer(name, action) for name, action in ACTIONS.items()]


def action_of(call: Call) -> Action:
    if not (action := ACTIONS.get(call.tool)):
        raise ToolError(f"There is no tool {call.tool}. The tools are {', '.join(ACTIONS)}.")
    try:
        return action.model_validate({n: v for n, v in call.arguments.items() if v is not None})
    except ValidationError as error:
        raise ToolError(
            f"Nothing was done. The arguments of {call.tool} must be a JSON object with "
            f"{', '.join(action.model_fields)}. Wrong: {abridged(list(_faults(error)))}."
        ) from None


def _faults(error: ValidationError) -> Iterator[str]:
    for each in error.errors():
        words = _FAULTS.get(each["type"], "").format(**each.get("ctx", {})) or each["msg"]
        yield f"{''.join(map(str, each['loc']))[:50]} ({words})"
