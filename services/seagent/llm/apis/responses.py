"""OpenAI's Responses. Nothing is stored at the server, so reasoning travels back encrypted."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict, replace

from seagent.llm import Call, Ending, Json, Message, Original, Tool
from seagent.llm.apis import (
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

# The parameters of Chat Completions that have no counterpart here, or one of another shape.
CHAT_ONLY = {
    *("seed", "stop", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs"),
    *("top_logprobs", "response_format", "prediction", "modalities", "audio"),
    *("web_search_options", "functions", "function_call", "stream_options"),
}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_PLACES = {
    "reasoning_effort": "reasoning.effort",
    "verbosity": "text.verbosity",
    "max_tokens": "max_output_tokens",
    "max_completion_tokens": "max_output_tokens",
}


class Responses(Adapter):
    api, maker, path = "responses", OPENAI, "/responses"
    own_fields = frozenset(["input"])
    places = _PLACES
    fallbacks = (
        UNSTREAMED,
        Fallback(r"encrypted.content|\binclude\b", "no reasoning is asked for", without("include")),
    )

    def request(
        self, messages: Sequence[Message], tools: Sequence[Tool], schema: Json | None
    ) -> Json:
        body: Json = {
            "input": [item for message in messages for item in _write(message)],
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }
        if tools:
            body["tools"] = [{"type": "function", "strict": False} | asdict(tool) for tool in tools]
        if schema:
            form = {"type": "json_schema", "name": "reply", "strict": True, "schema": schema}
            body["text"] = {"format": form}
        if self._terms.reply_tokens:
            body["max_output_tokens"] = self._terms.reply_tokens
        return body

    async def join(self, events: AsyncIterator[Json]) -> Json:
        items, last = [], {}
        async for event in events:
            if event["type"] == "error":
                raise Complaint(event)
            if event["type"] == "response.output_item.done":
                items.append(event["item"])
            elif event["type"] in _LAST_EVENTS:
                last = event
        response: Json = last["response"]
        return response | {"output": response.get("output") or items}

    def read(self, answer: Json) -> tuple[Message, Ending, Tokens]:
        if answer.get("status") in ("failed", "cancelled"):
            raise Complaint(f"the response is {answer['status']}")
        parts = [
            p for item in answer["output"] if item["type"] == "message" for p in item["content"]
        ]
        cut_by = (answer.get("incomplete_details") or {}).get("reason")
        ending: Ending = "length" if answer.get("status") == "incomplete" else "stop"
        if cut_by == "content_filter" or any(part["type"] == "refusal" for part in parts):
            ending = "refusal"
        return _read(answer["output"]), ending, _tokens(answer)


def _write(message: Message) -> Sequence[Json]:
    if message.original:
        return message.original.items
    text = message.text if message.text.strip() else NOTHING
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": text}]
    said: list[Json] = [{"type": "message", "role": message.role, "content": text}]
    calls = list(map(_write_call, message.calls))
    return calls if calls and not message.text.strip() else said + calls


def _write_call(call: Call) -> Json:
    arguments = arguments_of(call)
    return {"type": "function_call", "call_id": call.id, "name": call.tool, "arguments": arguments}


def _read(output: list[Json]) -> Message:
    texts, thoughts, calls, back = [], [], list[Call](), list[Json]()
    for item in output:
        if item["type"] == "reasoning":
            thoughts += [part["text"] for part in item.get("content") or item.get("summary") or ()]
            back.append({name: value for name, value in item.items() if value is not None})
        elif item["type"] == "function_call":
            calls.append(read_call(item.get("call_id"), item["name"], item["arguments"], calls))
            back.append(_write_call(calls[-1]) | _fields(item, "id"))
        elif item["type"] == "custom_tool_call":  # installed agents offer such tools
            calls.append(read_call(item["call_id"], item["name"], _fields(item, "input"), calls))
        elif item["type"] == "message":
            texts.append("".join(p.get("text") or p.get("refusal") or "" for p in item["content"]))
            part = {"type": "output_text", "text": texts[-1] or NOTHING, "annotations": []}
            said = {
                "type": "message",
                "role": "assistant",
                "status": "completed",
                "content": [part],
            }
            back.append(said | _fields(item, "id", "status", "phase"))
    message = Message("assistant", "\n".join(texts), calls, reasoning="\n\n".join(thoughts))
    while back and back[-1]["type"] == "reasoning":  # it is refused without what it led to
        back.pop()
    # The server would look for reasoning without content in its store.
    is_whole = all(
        item.get("encrypted_content") or item.get("content")
        for item in back
        if item["type"] == "reasoning"
    )
    return replace(message, original=Original("responses", back)) if back and is_whole else message


def _fields(item: Json, *names: str) -> Json:
    return {name: item[name] for name in names if item.get(name)}


def _tokens(answer: Json) -> Tokens:
    usage = answer.get("usage") or {}
    details = usage.get("input_tokens_details") or {}
    return Tokens(
        input=usage.get("input_tokens") or 0,
        output=usage.get("output_tokens") or 0,
        cached=details.get("cached_tokens") or 0,
        written=details.get("cache_write_tokens") or 0,
        service_tier=answer.get("service_tier"),
        cost=reported_cost(usage),
    )
