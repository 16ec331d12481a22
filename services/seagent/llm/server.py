"""The connection to the model's server, which translates its errors into ours."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from seagent.core.errors import NotReadyError, SeagentError, UnavailableError
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OPENAI = "https://api.openai.com/v1"
_RETRIES = 4  # the client backs off, and honours a Retry-After of up to two minutes
_REPLY_SECONDS = 900
# There is no standard code for this; these are the words of OpenAI, llama.cpp, vLLM, Anthropic
# and Gemini.
_OVERFLOW = re.compile(
    "context[ _](length|size|window)|too long|too large to process|input token count", re.IGNORECASE
)
_FILTERED = re.compile("content_filter|policy_violation|invalid_prompt|(cyber|bio)_policy")
# llama.cpp answers 500 to these, although the fault is the request's.
_NO_OUTAGE = re.compile("--jinja|too large to process")


class ContextOverflowError(NotReadyError):
    """The input does not fit the model's context."""


class RejectedError(NotReadyError):
    """The server does not take the request as it is."""


class RefusedError(RejectedError):
    """The provider's content filter stopped the request."""


class ModelServer:
    def __init__(
        self,
        settings: Settings,
        url_setting: str = "OPENAI_BASE_URL",
        key_setting: str = "OPENAI_API_KEY",
    ) -> None:
        self._url_setting, self._key_setting = url_setting, key_setting  # for messages
        self.prices = settings.prices
        # A call keeps its place while it waits out a rate limit, which holds the others back.
        self._slots = asyncio.Semaphore(settings.model_concurrency)
        self._url = settings.openai_base_url
        self._key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else ""

    @property
    def address(self) -> str:
        """Return its URL, without secrets. It is empty if there is neither a URL nor a key."""
        return without_secrets(self._url or (_OPENAI if self._key else "")).rstrip("/")

    @cached_property
    def client(self) -> "AsyncOpenAI":
        if not self._key and not self._url:
            raise NotReadyError(
                "there is no key for the model. Set OPENAI_API_KEY, or point OPENAI_BASE_URL "
                "at a server that needs none."
            )
        import openai

        return openai.AsyncOpenAI(
            base_url=self._url or _OPENAI,
            api_key=self._key.strip() or "none",
            max_retries=_RETRIES,
            timeout=openai.Timeout(_REPLY_SECONDS, connect=10),
        )

    async def close(self) -> None:
        if "client" in vars(self):
            await self.client.close()

    @asynccontextmanager
    async def calling(self, model: str) -> AsyncIterator[None]:
        """Wait for a free slot, and translate the client's errors into ours."""
        where = without_secrets(str(self.client.base_url))
        import openai

        try:
            async with self._slots:
                yield
        except openai.APIStatusError as error:
            message = f"{error.message} ({error.code})" if error.code else error.message
            if not (isinstance(error.body, dict) and isinstance(error.body.get("message"), str)):
                message += f" - {error.body}"  # the client quotes only OpenAI's form of an error
            raise self._error_of(model, where, error.status_code, message) from None
        except openai.APIError as error:
            raise UnavailableError(
                f"the model server at {where} does not answer ({error.message}). "
                f"Start it, or check {self._url_setting}."
            ) from None

    def _error_of(self, model: str, where: str, status: int, message: str) -> SeagentError:
        if status in (401, 403):  # the message may quote the key
            return NotReadyError(
                f"{where} refused the key (HTTP {status}). Check {self._key_setting}."
            )
        quote = (message.replace(self._key, "[key]") if self._key else message)[:500]
        if status == 404:
            return NotReadyError(
                f"{where} has no model {model!r}. Check the name and {self._url_setting}. ({quote})"
            )
        if status in (408, 409, 429) or (status >= 500 and not _NO_OUTAGE.search(message)):
            return UnavailableError(f"the model server at {where} failed: {quote}")
        if status == 413 or _OVERFLOW.search(message):
            return ContextOverflowError(f"the input does not fit the context of {model}: {quote}")
        kind = RefusedError if _FILTERED.search(message) else RejectedError
        return kind(f"{where} refused the request for {model}: {quote}")
