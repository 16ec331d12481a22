"""Serves the webhook, and works through the inbox one event at a time."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import structlog

from seagent.core.errors import NotFoundError, NotReadyError, status_of
from seagent.core.locks import Lock
from seagent.core.settings import Settings, revealed
from seagent.github.answering import Answerer
from seagent.github.client import RateLimitedError
from seagent.github.inbox import Event, Inbox
from seagent.github.projects import Registry
from seagent.github.webhook import webhook_app
from seagent.rpc.channels import Stubs
from seagent.rpc.http import serving_http

# GitHub allows 80 new comments a minute and 500 an hour, and asks for a second between two.
_PAUSE_SECONDS = 1
_ANSWERS_AN_HOUR = 400
_RETRY_SECONDS = (1, 5, 30, 120, 600, 3600, 6 * 3600, 24 * 3600)

log = structlog.get_logger()


@asynccontextmanager
async def running(settings: Settings, stubs: Stubs, listen: str) -> AsyncIterator[str]:
    """Answer issues until the block ends. Yields the webhook's address."""
    for name in ("github_webhook_secret", "github_token"):
        if not revealed(getattr(settings, name)):
            raise NotReadyError(f"set {name.upper()}: docs/github.md says how")
    registry = Registry(settings.projects)
    if not registry.all():
        log.warning("no repository is answered until you run `seagent project add`")
    lock = Lock(settings.home, "github")
    if not await lock.acquire_soon():
        raise NotReadyError(f"another `seagent serve github` is using {settings.home}")
    try:
        with closing(Inbox(settings.home / "github" / "inbox.sqlite")) as inbox:
            app = webhook_app(revealed(settings.github_webhook_secret).encode(), registry, inbox)
            async with serving_http(app, listen) as address, asyncio.TaskGroup() as tasks:
                work = tasks.create_task(_work(inbox, registry, Answerer(settings, stubs, inbox)))
                yield address
                work.cancel()
    finally:
        lock.release()


async def _work(inbox: Inbox, registry: Registry, answerer: Answerer) -> None:
    limits = 0  # rate limits hit in a row
    while True:
        event = await inbox.next()
        while inbox.answered_since(time.time() - 3600) >= _ANSWERS_AN_HOUR:
            await asyncio.sleep(60)
        try:
            await _handle(event, inbox, registry, answerer)
            limits = 0
        except RateLimitedError as error:  # it applies to the token, and so to every event
            # GitHub asks for growing waits, and may ban a client that keeps retrying.
            seconds = max(error.seconds, min(error.seconds * 2**limits, 3600))
            limits += 1
            log.warning("waiting for GitHub's rate limit", seconds=round(seconds))
            await asyncio.sleep(seconds)
        except Exception as error:
            reason = status_of(error)[1]
            if isinstance(error, NotFoundError) or event.tries == len(_RETRY_SECONDS):
                log.error("gave up", key=event.key, error=reason)
                inbox.drop(event)
            else:
                log.warning("will try again", key=event.key, error=reason)
                inbox.postpone(event, _RETRY_SECONDS[event.tries])
        await asyncio.sleep(_PAUSE_SECONDS)


async def _handle(event: Event, inbox: Inbox, registry: Registry, answerer: Answerer) -> None:
    registration = registry.find(event.repo)
    if registration and event.issue:
        await answerer.answer(event, registration)
        inbox.finish(event)
    else:
        if registration:
            await answerer.refresh(registration)
        inbox.drop(event)
