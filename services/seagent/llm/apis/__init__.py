"""What the adapters of all APIs share. Each says how to word a request and how to read a reply."""

import json
import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from prometheus_client import Counter

from seagent.core.limits import MIB
from seagent.llm import Call, Ending, Json, Message, Reply, Tool, errors
from seagent.llm.parameters import refuse_fields, with_parameters
from seagent.llm.prices import Pricing, Tokens
from seagent.llm.prompts import least_tokens, shortened
from seagent.llm.server import Maker, ModelServer

NOTHING = "(nothing)"  # in place of an empty message, which most servers refuse
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}

_MAX_REPLY_BYTES = MIB
_KEPT_TOKENS = 4000  # of a larger reply
_SMALLEST_CONTEXT = 1024
# Signed reasoning is void once what came before it has changed, as when old steps are dropped.
_VOID_REASONING = re.compile(
    r"signature|encrypted.content|thinking.{0,30}block|required.{0,20}item", re.IGNORECASE
)
_ENDINGS: dict[type[Exception], Ending] = {
    errors.FilteredError: "refusal",
    errors.OutputLimitError: "length",
    errors.BadGenerationError: "stop",
}
_TOKENS = Counter("seagent_model_tokens", "Tokens that the chat model counted.", ["direction"])


@dataclass(frozen=True)
class Terms:
    """What holds for all of a model's requests."""

    reply_tokens: int = 0
    parameters: Json = field(default_factory=dict)
    caches: bool = False  # its prompts repeat. Writing to the cache costs more than plain input.


@dataclass(frozen=True)
class Fallback:
    """A plainer form of a request, for a server that refuses it with these words."""

    words: str
    warning: str
    change: Callable[[Json], Json]
    kinds: Container[type[Exception]] = (errors.RejectedError,)


def without(*names: str) -> Callable[[Json], Json]:
    return lambda body: {name: value for name, value in body.items() if name not in names}


UNSTREAMED = Fallback(
    r"\bstream(ing)?\b", "replies are not streamed", without("stream", "stream_options")
)


class Adapter(ABC):
    """A `Model`. It sends no temperature or stop by default: reasoning models refuse them."""

    api: ClassVar[str]
    maker: ClassVar[Maker]
    path: ClassVar[str]
    probe_tokens: ClassVar[int] = 16
    own_fields: ClassVar[frozenset[str]] = frozenset()
    places: ClassVar[Mapping[str, str]] = {}  # of the parameters that Chat Completions names
    fallbacks: ClassVar[Sequence[Fallback]]

    def __init__(self, server: ModelServer, name: str, pricing: Pricing, terms: Terms) -> None:
        refuse_fields(terms.parameters, self.own_fields)
        self.name = name
        self.server = server
        self._pricing = pricing
        self._terms = terms
        self._caches = terms.caches and "cache_control" not in terms.parameters
        self._taken: list[Fallback] = []
        self._void: list[Message] = []

    @abstractmethod
    def request(
        self, messages: Sequence[Message], tools: Sequence[Tool], schema: Json | None
    ) -> Json:
        """Return the fields of a request, beside `model`, `stream` and the parameters."""

    @abstractmethod
    async def join(self, events: AsyncIterator[Json]) -> Json:
        """Return what the server would have sent without a stream."""

    @abstractmethod
    def read(self, answer: Json) -> tuple[Message, Ending, Tokens]: ...

    @property
    def has_price(self) -> bool:
        return bool(self._pricing.own_price or self._pricing.provider)

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[Tool] = (), schema: Json | None = None
    ) -> Reply:
        warnings: list[str] = []
        while True:
            body = self._body(messages, tools, schema)
            try:
                reply, seconds = await self.server.post(self.path, body, self.reply_in, self.join)
            except errors.RejectedError as error:
                if warning := self._fall_back(error, body, messages, warnings):
                    warnings.append(warning)
                elif ending := _ENDINGS.get(type(error)):  # the model's doing, so it is a reply
                    said = Message("assistant", str(error) if ending == "refusal" else "")
                    warnings += [str(error)] * isinstance(error, errors.BadGenerationError)
                    return Reply(said, ending, warnings=tuple(warnings))
                elif tools and _doubts_tools(error, messages):
                    raise errors.ToolsRefusedError(str(error)) from None
                else:
                    raise
            else:
                self._require_uncut(messages, reply)
                return replace(reply, seconds=seconds, warnings=tuple(warnings))

    async def check(self, tools: Sequence[Tool] = (), always_call: bool = False) -> Reply:
        # A provider lists models that it serves over other APIs only. A server of one's own lists
        # what it runs, and may need minutes to load that for a call.
        is_plain = self.api == "chat" and not (self._terms.parameters or self._pricing.provider)
        if is_plain and not always_call and await self.server.lists(self.name):
            return Reply()
        terms = self._terms
        if not (terms.parameters or terms.reply_tokens):
            terms = replace(terms, reply_tokens=self.probe_tokens)
        probe = type(self)(self.server, self.name, self._pricing, terms)
        return await probe.reply(
            [Message("system", "Be brief."), Message("user", "Say OK.")], tools
        )

    def _body(
        self, messages: Sequence[Message], tools: Sequence[Tool], schema: Json | None
    ) -> Json:
        def sendable(message: Message) -> Message:
            holds = message.original and message.original.api == self.api
            return (
                message if holds and message not in self._void else replace(message, original=None)
            )

        fields = self.request(list(map(sendable, messages)), tools, schema)
        body = {"model": self.name, "stream": True} | fields
        body = with_parameters(body, self._terms.parameters, self.places)
        for fallback in self._taken:
            body = fallback.change(body)
        return body

    def _fall_back(
        self, error: Exception, body: Json, messages: Sequence[Message], tried: Sequence[str]
    ) -> str:
        """Change later requests in a way that may meet the server's complaint, and say how."""
        said = str(error).partition(f"{self.name}: ")[2]
        signed = [each for each in messages if each.original and each not in self._void]
        if signed and type(error) is errors.RejectedError and _VOID_REASONING.search(said):
            self._void += signed
            return f"{self.name}: the server refused earlier reasoning, so that was left out"
        for fallback in self.fallbacks:
            warning = f"{self.name}: the server refused a request, so {fallback.warning}"
            is_meant = warning not in tried and re.search(fallback.words, said, re.IGNORECASE)
            if is_meant and type(error) in fallback.kinds and fallback.change(body) != body:
                self._taken.append(fallback)
                return warning
        return ""

    def reply_in(self, answer: Json) -> Reply:
        message, ending, tokens = self.read(_encodable(answer))
        usage = self._pricing.usage(tokens)
        _TOKENS.labels("input").inc(usage.input_tokens)
        _TOKENS.labels("output").inc(usage.output_tokens)
        if message.original and _is_huge(message.original.items):
            calls = () if _is_huge(message.calls) else message.calls
            message = Message("assistant", shortened(message.text, _KEPT_TOKENS), calls)
            ending = ending if calls else "length"
        return Reply(message, ending, usage)

    def _require_uncut(self, messages: Sequence[Message], reply: Reply) -> None:
        """Ollama drops what does not fit, and says so only by the number of tokens it counts."""
        counted = reply.usage.input_tokens
        if counted < _SMALLEST_CONTEXT or self._pricing.provider:  # providers refuse instead
            return
        # A chat template may strip the thinking from the assistant's own turns.
        sent = sum(least_tokens(each.text) for each in messages if each.role != "assistant")
        if counted < sent:
            raise errors.ContextOverflowError(
                f"the server of {self.name} cut a prompt of over {sent:,} tokens to {counted:,}. "
                "Raise its context length, as with OLLAMA_CONTEXT_LENGTH.",
                reply.usage,
            )


def read_call(call_id: Any, name: Any, arguments: Any, earlier: Sequence[Call]) -> Call:
    """Return a call, repaired so that no server would refuse it back."""
    if not call_id or any(call.id == call_id for call in earlier):
        call_id = secrets.token_hex(5)[:9]  # the one length that Mistral takes
    try:
        value = _encodable(json.loads(arguments) if isinstance(arguments, str) else arguments)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        value = {}
    tool = re.sub(r"[^\w-]", "_", str(name or None), flags=re.ASCII)[:64]
    return Call(str(call_id), tool, value if isinstance(value, dict) else {})


def arguments_of(call: Call) -> str:
    return json.dumps(call.arguments, ensure_ascii=False)


def _doubts_tools(error: Exception, messages: Sequence[Message]) -> bool:
    """Until a call has been made, any complaint about tools can only be about our offer of them."""
    is_vague = type(error) is errors.RejectedError and not any(each.calls for each in messages)
    return is_vague and bool(re.search(r"\btool", str(error), re.IGNORECASE))


def _encodable(value: Any) -> Any:
    """JSON can spell half of a surrogate pair, which nothing further on could encode."""
    text = json.dumps(value, ensure_ascii=False)
    return json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _is_huge(value: object) -> bool:
    return len(repr(value).encode()) > _MAX_REPLY_BYTES
