"""The connection to a model's server, through its maker's package."""

import asyncio
import importlib
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import httpx2
import structlog
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    wait_exponential,
    wait_random,
)

from seagent.core.errors import NotReadyError, SeagentError, UnavailableError
from seagent.core.limits import MIB
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings
from seagent.llm import Json
from seagent.llm.errors import Complaint, OutputLimitError, error_for

T = TypeVar("T")
Join = Callable[[AsyncIterator[Json]], Awaitable[Json]]  # a stream, as the one object it stands for

TRIES = 5
_BACKOFF = wait_exponential(multiplier=0.5) + wait_random(0, 0.25)
_LONGEST_PAUSE_SECONDS = 120
LONGEST_REPLY = 12  # times the stall limit, since pings could keep a dead reply open for ever
MAX_STREAM_BYTES = 128 * MIB  # a stream spends some 200 bytes on each token

log = structlog.get_logger()


@dataclass(frozen=True)
class Maker:
    package: str
    client: str
    url: str  # of its own service


OPENAI = Maker("openai", "AsyncOpenAI", "https://api.openai.com/v1")
ANTHROPIC = Maker("anthropic", "AsyncAnthropic", "https://api.anthropic.com")


@dataclass(frozen=True)
class Account:
    """An address and its key. Either may be empty."""

    url: str
    key: str
    url_setting: str  # for messages
    key_setting: str

    def __bool__(self) -> bool:
        return bool(self.url or self.key)

    def without_key(self, text: str) -> str:
        is_secret = len(self.key) >= 8 or (len(self.key) >= 4 and not self.key.isalpha())
        return text.replace(self.key, "[key]") if is_secret else text  # not a word, such as "none"

    def __repr__(self) -> str:
        return f"Account({self.url_setting})"


class TryAgainError(UnavailableError):
    pause: float | None = None  # the seconds that the server asked for


class ModelServer:
    def __init__(self, settings: Settings, maker: Maker, account: Account) -> None:
        self._maker = maker
        self.account = account
        self._stall_seconds = settings.model_stall_seconds
        # A call keeps its place while it waits out a rate limit, which holds the others back.
        self._slots = asyncio.Semaphore(settings.model_concurrency)
        self.base_url = (account.url or maker.url).rstrip("/")
        if maker is ANTHROPIC:  # its paths have the version
            self.base_url = self.base_url.removesuffix("/v1")
        self.url = without_secrets(account.url or maker.url).rstrip("/")

    async def post(
        self, path: str, body: Json, read: Callable[[Json], T], join: Join | None = None
    ) -> tuple[T, float]:
        """Return what `read` makes of the answer, and the seconds of the try that got it."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TryAgainError),
            wait=pause_after,
            stop=lambda at: (
                at.attempt_number == TRIES or at.upcoming_sleep > _LONGEST_PAUSE_SECONDS
            ),
            reraise=True,
        )
        async with self._slots:
            return await retrying(self._try, path, body, read, join)

    async def lists(self, model: str) -> bool:
        client = self._client.with_options(timeout=min(30, self._stall_seconds))
        with suppress(Exception):  # whatever is wrong, a call gives a better message
            return any(each.id == model for each in (await client.models.list()).data)
        return False

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.close()

    @cached_property
    def _sdk(self) -> Any:
        return importlib.import_module(self._maker.package)  # late, since it takes seconds

    @cached_property
    def _client(self) -> Any:
        if not (account := self.account):
            raise NotReadyError(
                f"there is no key for the model. Set {account.key_setting}, or point "
                f"{account.url_setting} at a server that needs none."
            )
        return getattr(self._sdk, self._maker.client)(
            base_url=self.base_url,
            api_key=account.key or "none",
            max_retries=0,  # it goes by the status alone, and stops at a stream's first byte
            timeout=self._sdk.Timeout(self._stall_seconds, connect=10),
        )

    async def _try(
        self, path: str, body: Json, read: Callable[[Json], T], join: Join | None
    ) -> tuple[T, float]:
        client, sdk, model, began = self._client, self._sdk, body["model"], time.monotonic()
        try:
            async with asyncio.timeout(LONGEST_REPLY * self._stall_seconds):
                stream = await client.post(
                    path, body=body, cast_to=object, stream=True, stream_cls=sdk.AsyncStream[object]
                )
                async with stream:
                    if join and "event-stream" in stream.response.headers.get("content-type", ""):
                        answer = await join(_events(stream))
                    else:  # a server may ignore the wish for a stream
                        answer = await _whole(stream.response)
            if answer.get("error"):
                raise Complaint(answer)
            return read(answer), time.monotonic() - began
        except Complaint as complaint:
            raise self.error_for(model, complaint) from None
        except (sdk.APIConnectionError, httpx2.HTTPError, TimeoutError) as error:
            raise self._silence(error.__cause__ or error, error) from None
        except sdk.APIError as error:  # a status, or an error inside a stream
            said = Complaint(error.body, getattr(error, "status_code", 200))
            headers = getattr(getattr(error, "response", None), "headers", None)
            raise self.error_for(model, said, headers) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise TryAgainError(
                f"{self.url} sent no whole answer to {path}. Check {self.account.url_setting}."
            ) from None

    def _silence(self, *errors: BaseException) -> UnavailableError:
        stalls = {
            httpx2.ReadTimeout: f"it sent nothing for {self._stall_seconds:g} s",
            TimeoutError: f"its reply took over {LONGEST_REPLY * self._stall_seconds:g} s",
        }
        if stall := next((stalls[type(each)] for each in errors if type(each) in stalls), ""):
            log.warning("the model server has stalled", url=self.url)
            return UnavailableError(
                f"the model server at {self.url} stalled: {stall}. "
                "If it is only slow, raise SEAGENT_MODEL_STALL_SECONDS."
            )
        return TryAgainError(
            f"the model server at {self.url} does not answer ({type(errors[0]).__name__}). "
            f"Start it, or check {self.account.url_setting}."
        )

    def error_for(
        self, model: str, complaint: Complaint, headers: Mapping[str, str] | None = None
    ) -> SeagentError:
        said = self.account.without_key(complaint.text)
        error = error_for(
            complaint,
            said=said.encode(errors="replace")[:600].decode(errors="ignore"),
            model=model,
            url=self.url,
            url_setting=self.account.url_setting,
            key_setting=self.account.key_setting,
        )
        if isinstance(error, UnavailableError):
            error = TryAgainError(str(error))
            error.pause = _retry_after(headers or {})
        return error


async def _events(stream: Any) -> AsyncIterator[Json]:
    async for event in stream:
        _require_bounded(stream.response)
        yield event


async def _whole(response: httpx2.Response) -> Json:
    data = bytearray()
    async for piece in response.aiter_bytes():
        _require_bounded(response)
        data += piece
    answer: Json = json.loads(data)
    return answer


def _require_bounded(response: httpx2.Response) -> None:
    if response.num_bytes_downloaded > MAX_STREAM_BYTES:
        raise OutputLimitError(f"the model's server sent over {MAX_STREAM_BYTES // MIB} MiB")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * seconds)
    return None


def pause_after(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "pause", None)
    return asked or _BACKOFF(state)
