"""Where a client's services are: on a server, or in this process. Each is reached on first use."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Protocol

from seagent.core.callers import Caller
from seagent.core.errors import AbortedError, NotReadyError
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


class _Opened:
    """Stubs by a key, each opened once, and all closed together."""

    def __init__(self) -> None:
        self.stubs: dict[str, Stubs] = {}
        self._changing, self._stack = asyncio.Lock(), AsyncExitStack()
        self._is_closed = False

    async def get(
        self, key: str, opening: Callable[[], AbstractAsyncContextManager[Stubs]]
    ) -> Stubs:
        async with self._changing:
            if self._is_closed:
                raise AbortedError("the client was closed")
            if key not in self.stubs:
                self.stubs[key] = await self._stack.enter_async_context(opening())
            return self.stubs[key]

    async def close(self) -> None:
        async with self._changing:
            self._is_closed = True
            await self._stack.aclose()


class Remote:
    def __init__(self, address: str, caller: Caller) -> None:
        self.token = caller.token
        self._address = address
        self._caller = caller
        self._opened = _Opened()

    async def stubs(self, sandbox: int | None = None) -> Stubs:
        return await self._opened.get("", self._connect)

    async def stubs_of(self, run_id: str) -> Stubs:
        return await self.stubs()

    async def close(self) -> None:
        await self._opened.close()

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Stubs]:
        await require_server(self._caller, self._address)
        async with connect(self._caller, lambda _: self._address) as stubs:
            yield stubs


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
        self._opened = _Opened()

    async def stubs(self, sandbox: int | None = None) -> Stubs:
        kind = enum_name(Sandbox, sandbox) if sandbox else self._settings.sandbox
        if sandbox is None:
            kind = next(iter(self._opened.stubs), kind)
        settings = self._settings.model_copy(update={"sandbox": kind})
        return await self._opened.get(kind, partial(self._start, settings))

    async def stubs_of(self, run_id: str) -> Stubs:
        run = await find_run((await self.stubs()).evaluation, run_id)
        return await self.stubs(run.spec.sandbox)

    async def close(self) -> None:
        await self._opened.close()
