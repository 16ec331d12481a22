"""What the pipeline and the agent share: the talk with the model, and what it has cost."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from seagent.core.messages import enum_name, enum_value
from seagent.core.settings import Settings
from seagent.core.usage import add_usage, is_spent, total_usage
from seagent.llm import Message, Model, Reply, Tool
from seagent.llm.errors import ContextOverflowError, ToolsRefusedError
from seagent.llm.prices import require_price
from seagent.llm.prompts import Prompts, estimate_tokens, shortened
from seagent.llm.registry import Providers
from seagent.llm.stored import packed, unpacked
from seagent.llm.trajectory import Trajectory
from seagent.rpc.channels import Stubs
from seagent.sdk.workspaces import Workspace
from seagent.solvers import Solution, SolveContext
from seagent.solvers.options import model_name
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.localization_pb2 import Locations
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.usage_pb2 import Receipt, Usage

message = Prompts(__package__).message


@dataclass
class ModelSolver:
    strategy: Callable[["ModelSession"], Awaitable[Solution]]
    settings: Settings
    stubs: Stubs
    providers: Providers
    tools: Sequence[Tool] = ()  # that the strategy offers
    runs_in_suggestion = True

    async def check(self, request: pb.CheckSolverRequest) -> pb.CheckSolverResponse:
        options, model = request.solver, self._model(request.solver)
        checked = pb.CheckSolverResponse(solver=options)
        checked.solver.model, checked.solver.api = model.name, enum_value(ModelApi, model.api)
        needs_price = bool(request.budgeted or options.max_cost)
        always_call = request.always_call or (needs_price and not model.has_price)  # it may say
        try:
            reply = await model.check(() if options.text_tools else self.tools, always_call)
        except ToolsRefusedError as error:
            checked.warnings.append(text_tools_warning(error))
            reply = await model.check(always_call=True)
        checked.warnings.extend(reply.warnings)
        if needs_price:
            require_price(model, reply.usage)
        return checked

    async def solve(self, context: SolveContext) -> Solution:
        model = self._model(context.options)
        snapshot, locations = await context.snapshot(), await context.locations()
        async with context.workspace() as workspace:
            session = ModelSession(context, model, self.stubs, snapshot, locations, workspace)
            try:
                found = await self.strategy(session)
            finally:
                await context.store_trajectory(session.trajectory.to_json(session.usage))
        failure = "" if found.patch else found.failure[:1000]
        return Solution(f"{found.explanation}\n".lstrip(), found.patch, failure)

    def _model(self, options: pb.Solver) -> Model:
        name = model_name(options, self.settings)
        caches = bool(self.tools) or options.samples > 1
        return self.providers.model(
            name, options.api, options.reply_tokens, options.parameters, caches
        )


def text_tools_warning(refusal: ToolsRefusedError) -> str:
    return f"the agent writes its tool calls as text, since {refusal}"


def quoted(reply: Reply, tokens: int) -> Message:
    """Return a reply for a talk without tools. A long one would leave no room for the next."""
    if reply.message.calls or estimate_tokens(reply.text) > tokens:
        return Message("assistant", shortened(reply.text, tokens))
    return reply.message


class ModelSession:
    def __init__(
        self,
        context: SolveContext,
        model: Model,
        stubs: Stubs,
        snapshot: Snapshot,
        locations: Locations,
        workspace: Workspace,
    ) -> None:
        self.issue, self.options, self.stubs = context.issue, context.options, stubs
        self.snapshot, self.locations, self.workspace = snapshot, locations, workspace
        self.usage = total_usage(each.usage for each in context.stored_replies if not each.reply)
        name = f"seagent-{enum_name(pb.Strategy, self.options.strategy)}"
        self.trajectory = Trajectory(name, model.name)
        self._context = context
        self._model = model
        self._stored = deque(stored for stored in context.stored_replies if stored.reply)
        self._seconds = 0.0

    def tell(self, *messages: Message) -> None:
        """Note in the trajectory what the model is about to be told."""
        for each in messages:
            self.trajectory.add(each.role, each.text)

    async def ask(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        """Return the next reply. One that an earlier try has paid for comes first.

        Those are matched by their order, not their prompts: a command's output differs each time.
        """
        if self._stored:
            reply = unpacked(self._stored.popleft())
        else:
            try:
                reply = await self._model.reply(messages, tools)
            except ContextOverflowError as error:
                if error.usage.calls:
                    add_usage(self.usage, error.usage)
                    await self.warn(str(error), error.usage)
                raise
            await self._context.store_reply(packed(reply))
        add_usage(self.usage, reply.usage)
        self._seconds += reply.seconds
        self.trajectory.add_reply(reply)
        return reply

    async def warn(self, warning: str, paid: Usage | None = None) -> None:
        """Put a warning in the trajectory and the report."""
        self.trajectory.add("system", warning)
        await self._context.store_reply(Receipt(usage=paid, warnings=[warning]))

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Count work towards the time limit. Waiting for the model's server does not count."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._seconds += time.monotonic() - began

    @property
    def seconds_left(self) -> int:
        return int(self.options.max_seconds - self._seconds)

    def spent(self) -> str:
        """Name the limit that has been reached, if one has."""
        if self._stored:
            return ""
        if self.options.max_cost and self.usage.calls:
            require_price(self._model, self.usage)
        if is_spent(self.options.max_cost, self.usage):
            return f"the cost limit of ${self.options.max_cost:g}"
        if self._seconds >= self.options.max_seconds:
            return f"the time limit of {self.options.max_seconds:,} s"
        return ""
