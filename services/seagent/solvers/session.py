"""What the pipeline and the agent share: the talk with the model, and what it has cost."""

import json
import time
import zlib
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.messages import enum_name
from seagent.core.settings import Settings
from seagent.core.usage import add_usage
from seagent.llm.chat import Chat, Message, Messages, Reply, read_parameters
from seagent.llm.prompts import Prompts
from seagent.llm.server import ModelServer
from seagent.llm.trajectory import Trajectory
from seagent.rpc.channels import Stubs
from seagent.sdk.workspaces import Workspace
from seagent.solvers import Solution, SolveContext
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.localization_pb2 import Locations
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.usage_pb2 import Receipt, Usage

message = Prompts(__package__).message


@dataclass
class ModelSolver:
    strategy: Callable[["ModelSession"], Awaitable[Solution]]
    settings: Settings
    stubs: Stubs
    models: ModelServer
    runs_in_suggestion = True

    async def check(self, options: pb.Solver, budgeted: bool) -> pb.Solver:
        chat = self._chat(options, budgeted)
        await chat.check()
        checked = pb.Solver(model=chat.model)
        checked.MergeFrom(options)
        return checked

    async def solve(self, context: SolveContext) -> Solution:
        chat = self._chat(context.options, budgeted=False)
        snapshot, locations = await context.snapshot(), await context.locations()
        async with context.workspace() as workspace:
            session = ModelSession(context, chat, self.stubs, snapshot, locations, workspace)
            try:
                found = await self.strategy(session)
            finally:
                await context.store_trajectory(session.trajectory.to_json(session.usage))
        failure = "" if found.patch else found.failure[:1000]
        return Solution(f"{found.explanation}\n".lstrip(), found.patch, failure)

    def _chat(self, options: pb.Solver, budgeted: bool) -> Chat:
        model = options.model or self.settings.model
        if not model:
            raise NotReadyError(
                "no model is chosen. Pass --model or set SEAGENT_MODEL. "
                "To grade patches that you already have, pass --predictions."
            )
        if (budgeted or options.max_cost) and model not in self.settings.prices:
            raise NotReadyError(
                f"a budget needs the price of {model}, in dollars for a million tokens. Set "
                f'SEAGENT_PRICES=\'{{"{model}": {{"input": 1, "cached": 0.1, "output": 8}}}}\''
            )
        return Chat(self.models, model, options.reply_tokens, read_parameters(options.parameters))


class ModelSession:
    def __init__(
        self,
        context: SolveContext,
        chat: Chat,
        stubs: Stubs,
        snapshot: Snapshot,
        locations: Locations,
        workspace: Workspace,
    ) -> None:
        self.issue, self.options, self.stubs = context.issue, context.options, stubs
        self.snapshot, self.locations, self.workspace = snapshot, locations, workspace
        self.usage = Usage()
        name = f"seagent-{enum_name(pb.Strategy, self.options.strategy)}"
        self.trajectory = Trajectory(name, chat.model)
        self._context = context
        self._chat = chat
        self._stored = deque(stored for stored in context.stored_replies if stored.reply)
        self._seconds = 0.0

    def tell(self, *messages: Message) -> None:
        """Note in the trajectory what the model is about to be told."""
        for each in messages:
            self.trajectory.add(each["role"], each["content"])

    async def ask(self, messages: Messages, tools: Sequence[Message] = ()) -> Reply:
        """Return the next reply. One that an earlier try has paid for comes first.

        Those are matched by their order, not their prompts: a command's output differs each time.
        """
        if self._stored:
            reply = _unpacked(self._stored.popleft())
        else:
            reply = await self._chat.reply(messages, tools)
            packed = zlib.compress(
                json.dumps([reply.message, reply.ending, reply.seconds]).encode()
            )
            await self._context.store_reply(Receipt(usage=reply.usage, reply=packed))
        add_usage(self.usage, reply.usage)
        self._seconds += reply.seconds
        self.trajectory.add_reply(reply)
        return reply

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Count work towards the time limit. Waiting for the model's server does not count."""
        began = time.monotonic()
        yield
        self._seconds += time.monotonic() - began

    def spent(self) -> str:
        """Name the limit that has been reached, if one has."""
        if self._stored:
            return ""
        if self.options.max_cost and self.usage.cost >= self.options.max_cost:
            return f"the cost limit of ${self.options.max_cost:g}"
        if self._seconds >= self.options.max_seconds:
            return f"the time limit of {self.options.max_seconds:,} s"
        return ""


def _unpacked(stored: Receipt) -> Reply:
    try:
        said, ending, seconds = json.loads(zlib.decompressobj().decompress(stored.reply, 2**26))
    except (zlib.error, ValueError, TypeError):
        raise InvalidInputError("receipts: one of them is not from this solver") from None
    return Reply(said, ending, stored.usage, seconds)
