"""Reads and trims an agent's request, which may be of any of the three APIs."""

import re
from collections.abc import Iterator
from typing import Any

from seagent.llm import Json, Message, Role, Tool

# The tools that the agent runs itself. A kind that is unknown today is taken for the provider's.
_OWN_TOOL = re.compile(
    r"function|custom|namespace|local_shell|apply_patch|computer.*|tool_search.*"
    r"|(bash|text_editor|memory)_\d+"
)
# These ask for a provider's tool in another way.
_PROVIDERS_FIELDS = (
    *("web_search_options", "search_parameters", "enable_search", "plugins", "mcp_servers"),
    *("container", "prompt"),
)
# These ask for another model, or for a reply that would come later.
_UNMETERED_FIELDS = ("background", "models", "fallbacks")


def make_meterable(body: Json, api: str) -> bool:
    """Return whether the request had to be changed for that."""
    is_changed = any([body.pop(name, None) for name in _UNMETERED_FIELDS])  # noqa: C419
    options = body.get("stream_options") or {}
    if api == "chat" and body.get("stream") and not options.get("include_usage"):
        body["stream_options"], is_changed = options | {"include_usage": True}, True
    return is_changed


def remove_provider_tools(body: Json) -> list[str]:
    """Take out what runs at the provider, where it could look the fix up. Return its names."""
    removed = [name for name in _PROVIDERS_FIELDS if body.pop(name, None) is not None]
    for holder in _holders(body):
        removed += [tool["type"] for tool in holder["tools"] if not _is_own(tool)]
        holder["tools"] = list(filter(_is_own, holder["tools"]))
    choice = body.get("tool_choice")
    forced = (choice.get("name") or choice.get("type")) if isinstance(choice, dict) else None
    if forced and any(name.startswith(forced) for name in removed):
        del body["tool_choice"]
    if removed and body.get("tools") == []:
        del body["tools"]
        body.pop("tool_choice", None)
    return removed


def has_link(value: Any) -> bool:
    """Tell whether a request has a file or an image that the provider would download."""
    if isinstance(value, list):
        return any(map(has_link, value))
    if not isinstance(value, dict) or str(value.get("type")).endswith("tool_use"):
        return False
    links = (value.get(name) for name in ("url", "file_url", "image_url", "file_data"))
    inner = ("messages", "input", "content", "output", "source", "image_url", "file")
    is_link = any(isinstance(each, str) and re.match(r"\s*https?:", each, re.I) for each in links)
    return is_link or any(has_link(value[name]) for name in inner if name in value)


def tools_in(body: Json) -> Iterator[Tool]:
    for holder in _holders(body):
        for offered in holder["tools"]:
            tool = offered.get("function") or offered
            schema = tool.get("parameters") or tool.get("input_schema") or {}
            yield Tool(tool.get("name") or tool["type"], tool.get("description") or "", schema)


def told_in(body: Json) -> Iterator[Message]:
    """Yield what the model is told. Its own turns are known from its replies."""
    if rules := _text(body.get("system") or body.get("instructions")):
        yield Message("system", rules)
    for item in _items(body):
        content = item.get("content")
        results = [b for b in content if "tool_use_id" in b] if isinstance(content, list) else []
        for result in results:
            yield Message("tool", _text(result.get("content")), call_id=result["tool_use_id"])
        if call_id := item.get("tool_call_id") or ("output" in item and item.get("call_id")):
            yield Message("tool", _text(content or item.get("output")), call_id=call_id)
        elif item.get("role") in ("system", "developer", "user") and _text(content):
            role: Role = "user" if item["role"] == "user" else "system"
            yield Message(role, _text(content))


def _is_own(tool: Json) -> bool:
    if tool.get("type") == "shell":  # it can run in the provider's container
        return bool((tool.get("environment") or {}).get("type", "local") == "local")
    return bool(_OWN_TOOL.fullmatch(tool.get("type") or "custom"))


def _holders(body: Json) -> Iterator[Json]:
    """Yield all that has a list of tools: the request, its items, and namespaces in those."""
    pending = [body, *_items(body)]
    while pending:
        if isinstance((holder := pending.pop()).get("tools"), list):
            yield holder
            pending += holder["tools"]


def _items(body: Json) -> list[Json]:
    items = body.get("messages") or body.get("input") or []
    return [{"role": "user", "content": items}] if isinstance(items, str) else items


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("text"))
    return str(content or "")
