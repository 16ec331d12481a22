"""One reply from a chat model, and what it cost."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from prometheus_client import Counter

from seagent.core.errors import InvalidInputError, UnavailableError
from seagent.llm.server import ModelServer, RefusedError, RejectedError
from seagent.v1.usage_pb2 import Usage

Message = dict[str, Any]
Messages = list[Message]

# Providers demand their reasoning back beside a tool call, each under a name of its own.
_ECHOED = ("tool_calls", "reasoning_content", "reasoning", "reasoning_details", "extra_content")
_OUR_FIELDS = {"model", "messages", "tools", "stream", "n"}
_TOKENS = Counter("seagent_model_tokens", "Tokens that the chat model counted.", ["direction"])


@dataclass(frozen=True)
class Reply:
    message: Message  # to send back as the assistant's
    ending: str  # the API's finish_reason, or "refusal"
    usage: Usage
    seconds: float = 0  # of the try that was answered

    @property
    def text(self) -> str:
        return str(self.message["content"])

    @property
    def truncated(self) -> bool:
        return self.ending == "length"

    @property
    def refused(self) -> bool:
        return self.ending in ("refusal", "content_filter")


def estimate_tokens(text: str) -> int:
    """Guess on the high side for code, so that no tokenizer has to be downloaded."""
    return len(text.encode()) * 2 // 7 + 1


def read_parameters(text: str) -> dict[str, Any]:
    try:
        parameters = json.loads(text or "{}")
        json.dumps(parameters, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"parameters must be JSON: {error}") from None
    if not isinstance(parameters, dict):
        raise InvalidInputError('parameters must be a JSON object, such as {"temperature": 0}')
    if taken := sorted(_OUR_FIELDS & parameters.keys()):
        raise InvalidInputError(f"parameters cannot set {', '.join(taken)}")
    return parameters


class Chat:
    """It sends no temperature, stop or max_tokens by default: reasoning models refuse them."""

    def __init__(
        self,
        server: ModelServer,
        model: str,
        reply_tokens: int = 0,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        self.model = model
        self._server = server
        limit = {"max_completion_tokens": reply_tokens} if reply_tokens else {}
        self._fields: dict[str, Any] = {**limit, **(parameters or {})}

    async def reply(self, messages: Messages, tools: Sequence[Message] = ()) -> Reply:
        request: dict[str, Any] = {"model": self.model, "messages": messages}
        if tools:
            request["tools"] = tools
        try:
            async with self._server.calling(self.model):
                began = time.monotonic()
                raw = await self._server.client.chat.completions.with_raw_response.create(
                    **request, extra_body=self._fields
                )
        except RefusedError as error:
            return Reply({"role": "assistant", "content": str(error)}, "refusal", Usage())
        except RejectedError as error:
            if "output limit was reached" in str(error):  # OpenAI's 400 for some cut replies
                return Reply({"role": "assistant", "content": ""}, "length", Usage())
            if "max_completion_tokens" not in str(error) or not self._use_max_tokens():
                raise
            return await self.reply(messages, tools)
        try:
            completion = json.loads(raw.content)
            reply = self._read(completion, 0 if raw.retries_taken else time.monotonic() - began)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UnavailableError(f"the server of {self.model} sent no chat completion") from None
        _TOKENS.labels("input").inc(reply.usage.input_tokens)
        _TOKENS.labels("output").inc(reply.usage.output_tokens)
        return reply

    async def check(self) -> None:
        """Raise an error unless the model can be used."""
        # Gateways list models under other names or not at all, so absence proves nothing.
        # Only a call shows whether the model takes the user's parameters.
        if self._fields.keys() - {"max_completion_tokens"} or not await self._is_listed():
            probe = Chat(self._server, self.model, 0 if self._fields else 16, self._fields)
            await probe.reply([{"role": "user", "content": "Say OK."}])

    def _read(self, completion: Any, seconds: float) -> Reply:
        # JSON can spell half of a surrogate pair, which nothing further on could encode.
        completion = json.loads(json.dumps(completion, ensure_ascii=False).encode(errors="replace"))
        choice = completion["choices"][0]
        received, ending = choice["message"], choice.get("finish_reason") or "stop"
        if ending == "error":  # how a gateway says that its provider failed half-way
            raise ValueError(ending)
        text = received.get("content") or received.get("refusal") or ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        message = {"role": "assistant", "content": text}
        if calls := received.get("tool_calls"):
            if not all(isinstance(call["function"], dict) for call in calls):
                raise ValueError(calls)  # the server's doing, not the model's
            message |= {name: received[name] for name in _ECHOED if received.get(name) is not None}
        usage = self._usage(completion.get("usage") or {})
        return Reply(message, "refusal" if received.get("refusal") else ending, usage, seconds)

    def _usage(self, counted: Mapping[str, Any]) -> Usage:
        usage = Usage(
            calls=1,
            input_tokens=counted.get("prompt_tokens") or 0,
            output_tokens=counted.get("completion_tokens") or 0,
            cached_tokens=(counted.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
        )
        if (price := self._server.prices.get(self.model)) and usage.input_tokens:
            cached_price = price.input if price.cached is None else price.cached
            usage.priced_calls = 1
            usage.cost = 1e-6 * (
                (usage.input_tokens - usage.cached_tokens) * price.input
                + usage.cached_tokens * cached_price
                + usage.output_tokens * price.output
            )
        elif isinstance(counted.get("cost"), int | float):  # as OpenRouter reports it
            usage.priced_calls, usage.cost = 1, counted["cost"]
        return usage

    def _use_max_tokens(self) -> bool:
        """Switch to the limit's older name, which is the only one that some servers know."""
        if limit := self._fields.pop("max_completion_tokens", None):
            self._fields["max_tokens"] = limit
        return bool(limit)

    async def _is_listed(self) -> bool:
        client = self._server.client.with_options(max_retries=0, timeout=30)
        with suppress(Exception):  # whatever is wrong, the probe gives a better message
            return any(model.id == self.model for model in (await client.models.list()).data)
        return False
