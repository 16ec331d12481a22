"""Anthropic's Messages."""

from collections.abc import AsyncIterator, Sequence
from itertools import groupby

from seagent.llm import Call, Ending, Json, Message, Original, Tool
from seagent.llm.apis import CACHE_MARK, NOTHING, UNSTREAMED, Adapter, Fallback, read_call, without
from seagent.llm.errors import ContextOverflowError, RejectedError
from seagent.llm.prices import Tokens, reported_cost
from seagent.llm.server import ANTHROPIC

_REPLY_TOKENS = 32_000  # the API needs a limit, and every model since Claude 4 takes this one
_FEWER_REPLY_TOKENS = 4096
_ENDINGS: dict[str, Ending] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}
_PLACES = {
    "reasoning_effort": "output_config.effort",
    "max_completion_tokens": "max_tokens",
    "stop": "stop_sequences",
}
_PIECES = {"text": "text", "thinking": "thinking", "signature": "signature", "partial_json": "json"}


def _with_fewer_tokens(body: Json) -> Json:
    is_ours = body["max_tokens"] == _REPLY_TOKENS
    return body | {"max_tokens": _FEWER_REPLY_TOKENS} if is_ours else body


def _unmarked(body: Json) -> Json:
    plain = without(*CACHE_MARK)
    turns = [turn | {"content": list(map(plain, turn["content"]))} for turn in body["messages"]]
    system = {"system": list(map(plain, body["system"]))} if "system" in body else {}
    return body | {"messages": turns} | system


class Messages(Adapter):
    api, maker, path = "messages", ANTHROPIC, "/v1/messages"
    probe_tokens = 0  # the run's own limit, which a small server may refuse
    own_fields = frozenset(["system"])
    places = _PLACES
    fallbacks = (
        UNSTREAMED,
        Fallback("cache_control", "caching is not asked for", _unmarked),
        Fallback(
            r"max_tokens.{0,60}(maximum|at most|less than|too large)",
            f"a reply may have {_FEWER_REPLY_TOKENS:,} tokens",
            _with_fewer_tokens,
            (RejectedError, ContextOverflowError),
        ),
    )

    def request(
        self, messages: Sequence[Message], tools: Sequence[Tool], schema: Json | None
    ) -> Json:
        system = [block for each in messages if each.role == "system" for block in _write(each)]
        talk = (each for each in messages if each.role != "system")
        turns: list[Json] = [  # the results of a turn's calls must all be in the next one
            {"role": role, "content": [block for each in group for block in _write(each)]}
            for role, group in groupby(talk, lambda m: m.role.replace("tool", "user"))
        ]
        if self._caches:
            asked = [turn["content"] for turn in turns if turn["role"] == "user"]
            # The last but one as well, since the server looks back only 20 blocks from a mark.
            for blocks in filter(None, (system, asked[0], *asked[-2:])):
                blocks[-1] |= CACHE_MARK
        body: Json = {"messages": turns, "max_tokens": self._terms.reply_tokens or _REPLY_TOKENS}
        if system:
            body["system"] = system
        if tools:
            body["tools"] = [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": tool.parameters,
                }
                for tool in tools
            ]
        if schema:
            from anthropic import transform_schema  # which words the limits that it cannot enforce

            body["output_config"] = {
                "format": {"type": "json_schema", "schema": transform_schema(schema)}
            }
        return body

    async def join(self, events: AsyncIterator[Json]) -> Json:
        answer, usage, blocks = dict[str, object](), dict[str, object](), dict[int, Json]()
        async for event in events:
            counts = event.get("message", event).get("usage") or {}  # each is a total so far
            usage |= {name: count for name, count in counts.items() if count}
            if event["type"] == "content_block_start":
                blocks[event["index"]] = event["content_block"]
            elif event["type"] == "content_block_delta":
                block = blocks[event["index"]]
                for name in _PIECES.keys() & event["delta"].keys():
                    block[_PIECES[name]] = (block.get(_PIECES[name]) or "") + event["delta"][name]
            elif event["type"] == "message_delta":
                answer |= event["delta"]
        if not answer:
            raise ValueError("the stream broke off")
        return answer | {"content": list(blocks.values()), "usage": usage}

    def read(self, answer: Json) -> tuple[Message, Ending, Tokens]:
        ending = _ENDINGS.get(answer.get("stop_reason") or "", "stop")
        return _read(answer["content"]), ending, _tokens(answer.get("usage") or {})


def _write(message: Message) -> Sequence[Json]:
    if message.original:
        return message.original.items
    text = message.text if message.text.strip() else NOTHING
    if message.role == "tool":
        return [{"type": "tool_result", "tool_use_id": message.call_id, "content": text}]
    said: list[Json] = [{"type": "text", "text": text}]
    calls = list(map(_write_call, message.calls))
    return calls if calls and not message.text.strip() else said + calls


def _write_call(call: Call) -> Json:
    return {"type": "tool_use", "id": call.id, "name": call.tool, "input": call.arguments}


def _read(content: list[Json]) -> Message:
    calls, back = list[Call](), list[Json]()
    for block in content:
        if block["type"] in ("thinking", "redacted_thinking"):
            back.append(block)
        elif block["type"] == "tool_use":
            arguments = block.get("json") or block.get("input")
            calls.append(read_call(block.get("id"), block.get("name"), arguments, calls))
            back.append(_write_call(calls[-1]))
        elif block["type"] == "text" and block["text"].strip():
            back.append({"type": "text", "text": block["text"]})
    text, reasoning = ("".join(b.get(name) or "" for b in content) for name in ("text", "thinking"))
    if not back or "thinking" in back[-1]["type"]:  # a turn may not end with that
        back.append({"type": "text", "text": NOTHING})
    return Message(
        "assistant", text, calls, reasoning=reasoning, original=Original("messages", back)
    )


def _tokens(usage: Json) -> Tokens:
    cached = usage.get("cache_read_input_tokens") or 0
    written = usage.get("cache_creation_input_tokens") or 0
    return Tokens(
        input=(usage.get("input_tokens") or 0) + cached + written,
        output=usage.get("output_tokens") or 0,
        cached=cached,
        written=written,
        written_for_an_hour=(usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")
        or 0,
        cost=reported_cost(usage),
    )
