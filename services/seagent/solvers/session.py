"""One issue being solved: what a strategy has to work with, and what it has spent."""

import json
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from seagent.core.errors import InvalidInputError
from seagent.core.messages import enum_name
from seagent.core.usage import add_usage
from seagent.llm.chat import Chat, Message, Messages, Reply
from seagent.llm.prompts import Prompts
from seagent.llm.trajectory import Trajectory
from seagent.rpc.channels import Stubs
from seagent.sdk.workspaces import Workspace
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.usage_pb2 import Receipt, Usage

_prompts = Prompts(__package__)
message = _prompts.message


@dataclass(frozen=True)
class Solution:
    explanation: str = ""
    patch: bytes = b""
    failure: str = ""  # why there is no patch, if there is none


class Job:
    def __init__(
        self, request: pb.SuggestRequest, stubs: Stubs, chat: Chat, send: Callable[[Receipt], None]
    ) -> None:
        self.request, self.solver, self.stubs = request, request.solver, stubs
        self.workspace = Workspace(stubs.execution, request.workspace)
        self.usage = Usage()
        name = f"seagent-{enum_name(pb.Strategy, self.solver.strategy)}"
        self.trajectory = Trajectory(name, chat.model)
        self._chat = chat
        self._send = send
        self._paid = deque(receipt for receipt in request.receipts if receipt.reply)
        self._seconds = 0.0

    def tell(self, *messages: Message) -> None:
        """Note in the trajectory what the model is about to be told."""
        for each in messages:
            self.trajectory.add(each["role"], each["content"])

    async def ask(self, messages: Messages, tools: Sequence[Message] = ()) -> Reply:
        """Return the next reply. One that an interrupted call has paid for comes first.

        Those are matched by their order, not their prompts: a command's output differs each time.
        """
        if self._paid:
            reply = _from_receipt(self._paid.popleft())
        else:
            reply = await self._chat.reply(messages, tools)
            kept = json.dumps([reply.message, reply.ending, reply.seconds])
            self._send(Receipt(usage=reply.usage, reply=zlib.compress(kept.encode())))
        add_usage(self.usage, reply.usage)
        self._seconds += reply.seconds
        self.trajectory.add_reply(reply)
        return reply

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Count work towards the time limit. Waiting for the model's server is not the solver's."""
        began = time.monotonic()
        yield
        self._seconds += time.monotonic() - began

    def spent(self) -> str:
        """Name the limit that has been reached, if one has."""
        if self._paid:
            return ""
        if self.solver.max_cost and self.usage.cost >= self.solver.max_cost:
            return f"the cost limit of ${self.solver.max_cost:g}"
        if self._seconds >= self.solver.max_seconds:
            return f"the time limit of {self.solver.max_seconds:,} s"
        return ""


def _from_receipt(receipt: Receipt) -> Reply:
    try:
        said, ending, seconds = json.loads(zlib.decompressobj().decompress(receipt.reply, 2**26))
    except (zlib.error, ValueError, TypeError):
        raise InvalidInputError("receipts: one of them is not from this solver") from None
    return Reply(said, ending, receipt.usage, seconds)
