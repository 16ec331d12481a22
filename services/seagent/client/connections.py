"""Where a client's services are: on a server, or in this process. Each is reached on first use."""

import asyncio
from collections.abc import Collection
from contextlib import AsyncExitStack
from functools import partial
from typing import Protocol

from seagent.core.callers import Caller
from seagent.core.errors import NotReadyError
from seagent.core.messages import enum_name
from seagent.rpc.channels import SERVICES, Stubs, connect, require_server
from seagent.sdk.runs import find_run
from seagent.v1.execution_pb2 import Sandbox


class Connection(Protocol):
    token: str

    async def stubs(self, sandbox: int | None = None) -> Stubs:
        """Return services that offer this kind of sandbox. Zero is the default, and None is any."""

    async def stubs_of(self, run_id: str) -> Stubs:
        """Return services that can work on a run."""

    async def close(self) -> None: ...


class Remote:
    def __init__(self, address: str, caller: Caller) -> None:
        self.token = caller.token
        self._address = address
        self._caller = caller
        self._stubs: Stubs | None = None
        self._opening, self._open = asyncio.Lock(), AsyncExitStack()

    async def stubs(self, sandbox: int | None = None) -> Stubs:
        async with self._opening:
            if not self._stubs:
                await require_server(self._caller, self._address)
                channels = connect(self._caller, lambda _: self._address)
                self._stubs = await self._open.enter_async_context(channels)
        return self._stubs

    async def stubs_of(self, run_id: str) -> Stubs:
        return await self.stubs()

    async def close(self) -> None:
        self._stubs = None
        await self._open.aclose()


class Embedded:
    """Services offer one kind of sandbox, so each kind that is asked for gets its own."""

    def __init__(self, needed: Collection[str] = SERVICES, **overrides: str | None) -> None:
        try:
            from seagent import stack
            from seagent.core.settings import load_settings
        except ModuleNotFoundError:
            raise NotReadyError(
                "seagent-client cannot run the services itself: "
                "pass a server's address, set SEAGENT_SERVER, or install seagent"
            ) from None
        self._settings = load_settings(**overrides)
        self.token = self._settings.caller.token
        self._start = partial(stack.embedded, names=needed)
        self._stubs: dict[str, Stubs] = {}
        self._opening, self._open = asyncio.Lock(), AsyncExitStack()

    async def stubs(self, sandbox: int | None = None) -> Stubs:
        if sandbox is None and self._stubs:
            return next(iter(self._stubs.values()))
        kind = enum_name(Sandbox, sandbox) if sandbox else self._settings.sandbox
        async with self._opening:
            if kind not in self._stubs:
                services = self._start(self._settings.model_copy(update={"sandbox": kind}))
                self._stubs[kind] = await self._open.enter_async_context(services)
        return self._stubs[kind]

    async def stubs_of(self, run_id: str) -> Stubs:
        run = await find_run((await self.stubs()).evaluation, run_id)
        return await self.stubs(run.spec.sandbox)

    async def close(self) -> None:
        self._stubs.clear()
        await self._open.aclose()
