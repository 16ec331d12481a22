"""The three APIs as a stand-in speaks them. Each refuses what its service's docs rule out."""

import hashlib
import itertools
import json

_IDS = itertools.count()


def stream(events):
    for event in events:
        name = f"event: {event['type']}\n" if "type" in event else ""
        yield f"{name}data: {json.dumps(event)}\n\n".encode()


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def digest(*parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def text_of(content):
    return content if isinstance(content, str) else "".join(p["text"] for p in content or ())


def unmarked(block):
    return {name: value for name, value in block.items() if name != "cache_control"}


class PromptCache:
    """Anthropic's rules. A mark stores all up to it, and looks back 20 blocks for a hit."""

    def __init__(self):
        self._stored = set()

    def count(self, blocks):
        """Return the tokens that are neither read nor written, those read, and those written."""
        plain = list(map(unmarked, blocks))
        keys = list(itertools.accumulate(plain, digest, initial=""))
        sizes = list(itertools.accumulate((len(json.dumps(b)) // 4 for b in plain), initial=0))
        marks = [n for n, b in enumerate(blocks, 1) if "cache_control" in b and sizes[n] >= 1024]
        seen = [n for mark in marks for n in range(max(0, mark - 19), mark + 1)]
        read = max((sizes[n] for n in seen if keys[n] in self._stored), default=0)
        self._stored.update(keys[mark] for mark in marks)
        written = sizes[marks[-1]] - read if marks else 0
        return sizes[-1] - read - written, read, written


class Chat:
    def __init__(self):
        self._cache = PromptCache()

    def problem_with(self, request):
        if "stream_options" in request and not request.get("stream"):
            return "The 'stream_options' parameter is only allowed when 'stream' is enabled."
        awaited = []
        for message in request["messages"]:
            if message["role"] == "tool":
                if message["tool_call_id"] not in awaited:
                    return "A message with role 'tool' must answer a preceding one."
                awaited.remove(message["tool_call_id"])
            elif awaited:
                break
            elif message.get("tool_calls") == [] or not (
                message.get("content") or "tool_calls" in message
            ):
                return "An assistant's message needs content or calls."
            else:
                awaited = [call["id"] for call in message.get("tool_calls", ())]
        return awaited and f"These calls have no answer: {awaited}"

    def messages(self, request):
        return [each | {"content": text_of(each.get("content"))} for each in request["messages"]]

    def answer(self, request, message):
        ending = message.pop("finish_reason", "tool_calls" if "tool_calls" in message else "stop")
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        if "claude" in request["model"]:  # as through OpenRouter
            _, read, written = counted = self._cache.count(self._blocks(request))
            details = {"cached_tokens": read, "cache_write_tokens": written}
            usage = {"prompt_tokens": sum(counted), "completion_tokens": 10}
            usage["prompt_tokens_details"] = details
        choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": ending}
        return {"choices": [choice], "usage": usage}

    def events(self, answer):
        def chunk(delta, **more):
            return {"choices": [{"index": 0, "delta": delta} | more]}

        (choice,) = answer["choices"]
        for name, value in choice["message"].items():
            if name == "tool_calls":
                for index, call in enumerate(value):
                    first, rest = halves(call["function"]["arguments"])
                    opening = call | {"function": call["function"] | {"arguments": first}}
                    for piece in (opening, {"function": {"arguments": rest}}):
                        yield chunk({name: [piece | {"index": index}]})
            else:
                is_text = isinstance(value, str) and name != "role"
                yield from (chunk({name: part}) for part in (halves(value) if is_text else [value]))
        yield chunk({}, finish_reason=choice["finish_reason"])
        yield {"choices": [], "usage": answer["usage"]}

    def _blocks(self, request):
        blocks = list(request.get("tools", ()))
        for each in request["messages"]:
            blocks += each["content"] if isinstance(each["content"], list) else [each]
        return blocks


class Responses:
    """Its model always reasons."""

    def __init__(self):
        self._reasoning = {}  # by the id of the item that it led to

    def problem_with(self, request):
        items = [{k: v for k, v in item.items() if v is not None} for item in request["input"]]
        if unknown := request.keys() & {"messages", "max_tokens", "reasoning_effort", "seed"}:
            return f"Unknown parameter: {unknown}"
        if request.get("max_output_tokens", 16) < 16:
            return "Invalid 'max_output_tokens': integer below minimum value."
        for before, item, after in zip([{}, *items], items, [*items[1:], {}], strict=False):
            if item["type"] == "reasoning" and self._reasoning.get(after.get("id")) != item:
                return f"Item {item['id']} was changed, or lacks its required following item."
            if self._reasoning.get(item.get("id"), before) != before:
                return f"Item {item['id']} was provided without its required 'reasoning' item."
        made, answered = (
            [item["call_id"] for item in items if item["type"] == kind]
            for kind in ("function_call", "function_call_output")
        )
        return made != answered and "No output found for a function call."

    def messages(self, request):
        return [
            {"role": "tool", "content": item["output"]}
            if "output" in item
            else {"role": item.get("role", "assistant"), "content": text_of(item.get("content"))}
            for item in request["input"]
            if item["type"] != "reasoning"
        ]

    def answer(self, request, message):
        output = []
        if text := message.get("content") or message.get("refusal"):
            part = {"type": "output_text", "text": text, "annotations": [], "logprobs": []}
            if message.get("refusal"):
                part = {"type": "refusal", "refusal": text}
            output.append({"type": "message", "role": "assistant", "content": [part]})
        for call in message.get("tool_calls", ()):
            output.append({"type": "function_call", "call_id": call["id"]} | call["function"])
        output = [item | {"id": f"item_{next(_IDS)}", "status": "completed"} for item in output]
        reasoning = {"type": "reasoning", "id": f"rs_{next(_IDS)}", "summary": []}
        if "reasoning.encrypted_content" in request.get("include", ()):
            reasoning["encrypted_content"] = digest(reasoning)
        self._reasoning |= {item["id"]: reasoning for item in output[:1]}
        answer = {
            "id": f"resp_{next(_IDS)}",
            "status": "completed",
            "error": None,
            "output": [reasoning, *output],
        }
        if message.get("finish_reason") == "length":
            answer |= {
                "status": "incomplete",
                "incomplete_details": {"reason": "max_output_tokens"},
            }
        return answer | {"usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}}

    def events(self, answer):
        yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
        yield from ({"type": "response.output_item.done", "item": i} for i in answer["output"])
        yield {"type": f"response.{answer['status']}", "response": answer}


class Messages:
    """Its model always thinks, and signs that together with all that came before."""

    def __init__(self):
        self._cache = PromptCache()

    def problem_with(self, request):
        turns = [turn for turn in self._turns(request) if turn["role"] != "system"]
        blocks = self._blocks(request)
        if "max_tokens" not in request or request.keys() & {"reasoning_effort", "stream_options"}:
            return "Field required, or extra inputs are not permitted"
        if [turn["role"] for turn in turns] != ["user", "assistant"] * (len(turns) // 2) + ["user"]:
            return "messages: roles must alternate"
        if sum("cache_control" in block for block in blocks) > 4:
            return "A maximum of 4 blocks with cache_control may be provided."
        for at, block in enumerate(blocks):
            if block.get("type") == "text" and not block["text"].strip():
                return "messages: text content blocks must be non-empty"
            if "thinking" in block and block != self._thought(blocks[:at]):
                return "messages.1.content.0: Invalid `signature` in `thinking` block"
        for turn, answer in itertools.pairwise(turns):
            made = [block["id"] for block in turn["content"] if block["type"] == "tool_use"]
            if made != [block.get("tool_use_id") for block in answer["content"][: len(made)]]:
                return "messages.1: `tool_use` ids were found without `tool_result` blocks"
        return ""

    def messages(self, request):
        return [
            {
                "role": "tool" if "tool_use_id" in block else turn["role"],
                "content": block.get("text") or text_of(block.get("content")),
            }
            for turn in self._turns(request)
            for block in turn["content"]
            if block["type"] != "thinking"
        ]

    def answer(self, request, message):
        blocks = self._blocks(request)
        content = [self._thought(blocks)]
        if message.get("content"):
            content.append({"type": "text", "text": message["content"], "citations": None})
        for call in message.get("tool_calls", ()):
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            content.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        ending = "max_tokens" if message.get("finish_reason") == "length" else "end_turn"
        ending = "tool_use" if ending == "end_turn" and message.get("tool_calls") else ending
        names = "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
        usage = dict(zip(names, self._cache.count(blocks), strict=True)) | {"output_tokens": 10}
        ending = "refusal" if message.get("refusal") else ending
        return {"content": content, "stop_reason": ending, "usage": usage}

    def events(self, answer):
        usage = answer["usage"] | {"output_tokens": 1}
        start = {"id": f"msg_{next(_IDS)}", "role": "assistant", "content": [], "usage": usage}
        yield {"type": "message_start", "message": start}
        yield {"type": "ping"}
        for index, block in enumerate(answer["content"]):
            streamed = [n for n in ("text", "thinking", "signature", "input") if n in block]
            empty = block | {name: {} if name == "input" else "" for name in streamed}
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            for name in streamed:
                kind, field = ("input_json", "partial_json") if name == "input" else (name, name)
                for part in halves(block[name]):
                    delta = {"type": f"{kind}_delta", field: part}
                    yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        delta, usage = {"stop_reason": answer["stop_reason"]}, {"output_tokens": 10}
        yield {"type": "message_delta", "delta": delta, "usage": usage}
        yield {"type": "message_stop"}

    def _blocks(self, request):
        said = [block for turn in self._turns(request) for block in turn["content"]]
        return [*request.get("tools", ()), *said]

    def _turns(self, request):
        def blocks(content):
            return [{"type": "text", "text": content}] if isinstance(content, str) else content

        turns = [{"role": "system", "content": request.get("system", [])}, *request["messages"]]
        return [turn | {"content": blocks(turn["content"])} for turn in turns]

    def _thought(self, before):
        return {"type": "thinking", "thinking": "Hm.", "signature": digest(*map(unmarked, before))}


BY_PATH = {"/v1/chat/completions": Chat, "/v1/responses": Responses, "/v1/messages": Messages}
