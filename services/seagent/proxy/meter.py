"""What one attempt's calls have cost, and the trajectory that they make."""

from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from seagent.core.usage import add_usage
from seagent.llm import Json, Reply
from seagent.llm.trajectory import Trajectory
from seagent.proxy.requests import told_in, tools_in
from seagent.v1.usage_pb2 import Receipt, Usage

_MOST_WARNINGS = 20


class Meter:
    def __init__(self, trajectory: Trajectory, store: Callable[[Receipt], Awaitable[None]]) -> None:
        self.trajectory = trajectory
        self.usage = Usage()
        self._store = store
        self._told = Counter[tuple[str, str]]()
        self._warned: set[str] = set()

    async def count(self, request: Json, reply: Reply, model: str) -> None:
        add_usage(self.usage, reply.usage)
        with suppress(LookupError, TypeError, AttributeError):  # a form that only its server knows
            self._hear(request)
        self.trajectory.add_reply(reply, model)
        self.trajectory.add_calls(reply.message.calls)
        await self._store(Receipt(usage=reply.usage))

    async def warn(self, warning: str) -> None:
        warning = warning.encode(errors="replace").decode()
        if warning not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(warning)
            await self._store(Receipt(warnings=[warning]))

    def _hear(self, request: Json) -> None:
        """Note what a request tells the model beyond what earlier ones did."""
        self.trajectory.add_tools(list(tools_in(request)))
        times = Counter[tuple[str, str]]()
        for message in told_in(request):
            if message.role == "tool":
                self.trajectory.add_result(message.call_id, message.text)
                continue
            times[key := (message.role, message.text)] += 1
            if times[key] > self._told[key]:
                self.trajectory.add(message.role, message.text)
        self._told |= times
