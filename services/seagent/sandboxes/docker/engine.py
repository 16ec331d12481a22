"""The Docker API from asyncio. Its client blocks, so each call has a thread of its own."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from typing import TypeVar

import docker

from seagent.core.errors import UnavailableError

T = TypeVar("T")

_CALL_SECONDS = 300
_CONNECTIONS = 1024


class Engine:
    async def ask(self, question: Callable[[docker.APIClient], T]) -> T:
        """Make calls that may be left behind when cancelled, even at exit: reads, waits, pulls."""
        future: Future[T] = Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(question(self._api))
                except (docker.errors.DockerException, OSError) as error:
                    future.set_exception(UnavailableError(f"Docker: {explanation(error)}"))
                except Exception as error:
                    future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return await asyncio.wrap_future(future)

    async def change(self, action: Callable[[docker.APIClient], T]) -> T:
        """Make calls that end before a cancellation does, so that a clean-up sees their effect."""
        task = asyncio.ensure_future(self.ask(action))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            await asyncio.gather(task, return_exceptions=True)
            raise

    def close(self) -> None:
        if "_api" in vars(self):
            self._api.close()

    @cached_property
    def _api(self) -> docker.APIClient:
        return docker.from_env(timeout=_CALL_SECONDS, max_pool_size=_CONNECTIONS).api


def explanation(error: BaseException) -> str:
    """Return the engine's own words, or else the first cause, without the client's wrapping."""
    if said := getattr(error, "explanation", None):
        return str(said)
    return explanation(error.__context__) if error.__context__ else str(error)
