"""OpenAI's Chat Completions, which nearly every server and gateway speaks."""

import re
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import asdict

from seagent.llm import Call, Ending, Json, Message, Original, Tool
from seagent.llm.apis import (
    CACHE_MARK,
    NOTHING,
    UNSTREAMED,
    Adapter,
    Fallback,
    arguments_of,
    read_call,
    without,
)
from seagent.llm.errors import Complaint
from seagent.llm.prices import Tokens, reported_cost
from seagent.llm.server import OPENAI

# Each provider wants its reasoning back under a name of its own.
_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
# The fields that a stream sends in pieces. Some servers repeat the others in every chunk.
_PIECEWISE = {
    "content",
    "refusal",
    "arguments",
    "reasoning_content",
    "reasoning",
    "text",
    "summary",
}
_OF_THE_END = ("finish_reason", "native_finish_reason", "error")
_ENDINGS: dict[str, Ending] = {
    "length": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
}


def _each_message(change: Callable[[Json], Json]) -> Callable[[Json], Json]:
    return lambda body: body | {"messages": list(map(change, body["messages"]))}


def _with_old_limit(body: Json) -> Json:
    return {"max_tokens" if k == "max_completion_tokens" else k: v for k, v in body.items()}


def _with_blank_reasoning(message: Json) -> Json:
    return {"reasoning_content": ""} | message if message["role"] == "assistant" else message


def _with_null_content(message: Json) -> Json:
    return message | {"content": None} if message["content"] == "" else message


def _unmarked(message: Json) -> Json:
    return message | {"content": _text_of(message["content"])} if message["content"] else message


class ChatCompletions(Adapter):
    api, maker, path = "chat", OPENAI, "/chat/completions"
    fallbacks = (
        Fallback("max_completion_tokens", "the limit is sent as max_tokens", _with_old_limit),
        Fallback(
            "stream_options|include_usage", "usage is not asked for", without("stream_options")
        ),
        UNSTREAMED,
        Fallback("cache_control", "caching is not asked for", _each_message(_unmarked)),
        Fallback(
            r"(missing|lacks|without).{0,20}reasoning"
            r"|reasoning.{0,60}(missing|required|passed back)",
            "turns without reasoning are sent with a blank one",
            _each_message(_with_blank_reasoning),
        ),
        Fallback(
            r"reasoning(?!.effort)|extra_content",
            "reasoning is not sent back",
            _each_message(without(*_REASONING)),
        ),
        Fallback("empty|blank", "empty content is sent as null", _each_message(_with_null_content)),
    )

    def request(
        self, messages: Sequence[Message], tools: Sequence[Tool], schema: Json | None
    ) -> Json:
        sent = list(map(write_message, messages))
        body: Json = {"messages": sent, "stream_options": {"include_usage": True}}
        if self._caches and self._must_ask_for_caching():
            asked = [each for each in sent if each["role"] != "assistant"]
            for each in asked:
                each["content"] = [{"type": "text", "text": each["content"]}]
            for each in (*asked[:2], asked[-1]):  # the rules, the task, and all so far
                each["content"][0] |= CACHE_MARK
        if tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in tools]
        if schema:
            form = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        if self._terms.reply_tokens:
            body["max_completion_tokens"] = self._terms.reply_tokens
        return body

    async def join(self, events: AsyncIterator[Json]) -> Json:
        choice: Json = {"message": {}}
        answer: Json = {"choices": [choice]}
        chunk: Json = {}
        async for chunk in events:
            answer |= {name: chunk[name] for name in ("usage", "service_tier") if chunk.get(name)}
            for part in (chunk.get("choices") or ())[:1]:
                delta = part.get("delta") or {}
                _merge(choice["message"], delta | {"content": _text_of(delta.get("content"))})
                choice |= {name: part[name] for name in _OF_THE_END if part.get(name)}
        ends_with_usage = chunk.get("usage") and not chunk.get("choices")
        if "finish_reason" not in choice and "error" not in choice and not ends_with_usage:
            raise ValueError("the stream broke off")
        return answer

    def read(self, answer: Json) -> tuple[Message, Ending, Tokens]:
        choice = answer["choices"][0]
        if choice.get("error") or choice.get("finish_reason") == "error":  # a gateway's provider
            raise Complaint(choice.get("error") or choice.get("native_finish_reason") or "an error")
        reason = "refusal" if choice["message"].get("refusal") else choice.get("finish_reason")
        return read_message(choice["message"]), read_ending(reason), _tokens(answer)

    def _must_ask_for_caching(self) -> bool:
        through_openrouter = "openrouter" in self.server.url
        return bool(re.search("claude|^qwen/" if through_openrouter else "claude", self.name, re.I))


def write_message(message: Message) -> Json:
    if message.original:
        return message.original.items[0]
    written: Json = {"role": message.role, "content": message.text}
    if message.calls:
        return written | {"tool_calls": list(map(_write_call, message.calls))}
    if message.role == "tool":
        written["tool_call_id"] = message.call_id
    return written if message.text.strip() else written | {"content": NOTHING}


def read_message(received: Json) -> Message:
    text = _text_of(received.get("content") or received.get("refusal"))
    made, calls = received.get("tool_calls") or (), list[Call]()
    for each in made:
        function = each["function"]
        calls.append(
            read_call(each.get("id"), function.get("name"), function.get("arguments"), calls)
        )
    back = write_message(Message("assistant", text, calls)) | _reasoning_in(received)
    for written, each in zip(back.get("tool_calls", ()), made, strict=True):
        written.update(_reasoning_in(each))  # Gemini signs the call itself
    reasoning = received.get("reasoning_content") or received.get("reasoning")
    readable = reasoning if isinstance(reasoning, str) else ""
    return Message("assistant", text, calls, reasoning=readable, original=Original("chat", [back]))


def read_ending(finish_reason: str | None) -> Ending:
    return _ENDINGS.get(finish_reason or "", "stop")


def _write_call(call: Call) -> Json:
    function = {"name": call.tool, "arguments": arguments_of(call)}
    return {"id": call.id, "type": "function", "function": function}


def _reasoning_in(received: Json) -> Json:
    return {name: received[name] for name in _REASONING if received.get(name) is not None}


def _text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content or ())


def _merge(whole: Json, delta: Json) -> None:
    for name, value in delta.items():
        if isinstance(value, dict):
            _merge(whole.setdefault(name, {}), value)
        elif name in ("tool_calls", "reasoning_details"):
            for piece in value or ():
                _merge(_entry_for(piece, whole.setdefault(name, [])), piece)
        elif name in _PIECEWISE and isinstance(value, str):
            whole[name] = whole.get(name, "") + value
        elif value or (value is not None and name not in whole):
            whole[name] = value


def _entry_for(piece: Json, entries: list[Json]) -> Json:
    """Return the entry that a piece continues, or a new one. Gemini gives all calls one index."""

    def agrees(entry: Json, name: str) -> bool:
        return piece.get(name) in (None, "") or entry.get(name) in (None, "", piece[name])

    is_named = (piece.get("function") or {}).get("name")
    is_whole = "data" in piece or (is_named and piece.get("index") is None and not piece.get("id"))
    for entry in () if is_whole else reversed(entries):
        if all(agrees(entry, name) for name in ("index", "id", "type")):
            return entry
    entries.append({})
    return entries[-1]


def _tokens(answer: Json) -> Tokens:
    usage = answer.get("usage") or {}
    details, prompt = usage.get("prompt_tokens_details") or {}, usage.get("prompt_tokens") or 0
    cached = details.get("cached_tokens") or 0
    written = details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens") or 0
    if prompt < cached + written:  # some gateways count only the rest, as Anthropic does
        prompt += cached + written
    return Tokens(
        input=prompt,
        # Gemini and Grok count their thinking in the total alone.
        output=max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt),
        cached=cached,
        written=written,
        service_tier=answer.get("service_tier"),
        cost=reported_cost(usage),
    )
