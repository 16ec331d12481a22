"""Chat models and embeddings. A `Model` takes typed messages, whatever API it is reached by."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from seagent.v1.usage_pb2 import Usage

Json = dict[str, Any]
Role = Literal["system", "user", "assistant", "tool"]
Ending = Literal["stop", "length", "refusal"]


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def api(self) -> str: ...

    @property
    def has_price(self) -> bool:
        """Whether its cost is known without a word from its server."""

    async def reply(
        self,
        messages: Sequence["Message"],
        tools: Sequence["Tool"] = (),
        schema: Json | None = None,
    ) -> "Reply":
        """`schema` asks for JSON of that form. errors.py lists what this raises."""

    async def check(self, tools: Sequence["Tool"] = (), always_call: bool = False) -> "Reply":
        """Raise an error unless a request with these tools would be answered."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json  # a JSON schema


@dataclass(frozen=True)
class Call:
    """A tool call, native or read from text."""

    id: str
    tool: str
    arguments: Json


@dataclass(frozen=True)
class Original:
    """An assistant's turn as its API wants it back, with its signed or encrypted reasoning."""

    api: str
    items: Sequence[Json]


@dataclass(frozen=True)
class Message:
    role: Role
    text: str = ""
    calls: Sequence[Call] = ()
    call_id: str = ""  # of the call that a tool's message answers
    reasoning: str = ""  # as far as it is readable
    original: Original | None = None


@dataclass(frozen=True)
class Reply:
    message: Message = Message("assistant")
    ending: Ending = "stop"
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0  # of the try that was answered
    warnings: Sequence[str] = ()  # how the request had to be changed for the server

    @property
    def text(self) -> str:
        return self.message.text

    @property
    def truncated(self) -> bool:
        return self.ending == "length"

    @property
    def refused(self) -> bool:
        return self.ending == "refusal"
