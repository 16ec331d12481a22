"""Sends an agent's call on to the model's server with the real key, and its reply back."""

import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from urllib.request import getproxies

import aiohttp
from aiohttp import web

from seagent.core.errors import SeagentError
from seagent.core.settings import Settings
from seagent.llm import Json, Reply
from seagent.llm.errors import Complaint, OutputLimitError
from seagent.llm.server import ANTHROPIC, LONGEST_REPLY, MAX_STREAM_BYTES, TryAgainError
from seagent.proxy.admission import Call

_SENT_ON = ("accept", "user-agent", "anthropic-version", "anthropic-beta", "openai-beta")
_SENT_BACK = ("content-type", "request-id", "x-request-id")


class Upstream:
    def __init__(self, settings: Settings) -> None:
        stall = settings.model_stall_seconds
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(LONGEST_REPLY * stall, sock_connect=10, sock_read=stall),
            cookie_jar=aiohttp.DummyCookieJar(),
            trust_env=bool(getproxies()),  # it costs a thread for each call
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(self, call: Call) -> aiohttp.ClientResponse:
        """Return a response whose body is yet to be read."""
        server, given = call.model.server, call.request.headers
        key = server.account.key or "none"
        is_anthropics = call.model.maker is ANTHROPIC
        headers = {name: given[name] for name in _SENT_ON if name in given}
        headers |= {"x-api-key": key} if is_anthropics else {"authorization": f"Bearer {key}"}
        headers |= {"content-type": "application/json", "accept-encoding": "identity"}
        with _breaking(call):
            return await self._session.post(
                server.base_url + call.path, data=call.data, headers=headers, allow_redirects=False
            )


async def complaint_in(call: Call, response: aiohttp.ClientResponse) -> tuple[SeagentError, str]:
    """Return what an answer other than 200 means, and its text without the key."""
    with _breaking(call):
        text = call.model.server.account.without_key(await response.text(errors="replace"))
    said: object = text
    with suppress(ValueError, RecursionError):
        said = json.loads(text)
    complaint = Complaint(said, response.status)
    return call.model.server.error_for(call.model.name, complaint, response.headers), text


async def pass_on(call: Call, response: aiohttp.ClientResponse, to: web.StreamResponse) -> bytes:
    """Send a body back as it arrives, and return it. It is read whole even if the agent leaves."""
    to.headers.update({n: response.headers[n] for n in _SENT_BACK if n in response.headers})
    whole = bytearray()
    with _breaking(call):
        async for piece in response.content.iter_any():
            whole += piece
            if len(whole) > MAX_STREAM_BYTES:
                raise OutputLimitError("the model's reply is too long")
            with suppress(ConnectionError):
                await to.prepare(call.request)
                await to.write(_without_key(call, piece))
    return bytes(whole)


async def reply_in(call: Call, data: bytes, is_stream: bool) -> Reply:
    """Read a reply that has been passed on. It may turn out to be an error."""
    try:
        with _breaking(call):
            answer = await call.model.join(_events(data)) if is_stream else json.loads(data)
            if answer.get("error"):
                raise Complaint(answer)
            return call.model.reply_in(answer)
    except Complaint as complaint:
        raise call.model.server.error_for(call.model.name, complaint) from None


def _without_key(call: Call, piece: bytes) -> bytes:
    """An error inside a 200 may quote the key. A model's own words are left as they are."""
    if b'"error"' not in piece:
        return piece
    return call.model.server.account.without_key(piece.decode("latin-1")).encode("latin-1")


async def _events(stream: bytes) -> AsyncIterator[Json]:
    for line in re.finditer(rb"^data: ?(\{.*)", stream, re.MULTILINE):
        if (event := json.loads(line[1])).get("error"):
            raise Complaint(event)
        yield event


@contextmanager
def _breaking(call: Call) -> Iterator[None]:
    try:
        yield
    except (
        aiohttp.ClientError,
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        url, cause = call.model.server.url, type(error).__name__
        raise TryAgainError(f"the model server at {url} gave no whole reply ({cause})") from None
