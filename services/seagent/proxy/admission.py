"""Decides whether an agent's request may go on to the model's server, and in what form."""

import hmac
import json
import secrets
from dataclasses import dataclass

from aiohttp import web

from seagent.core.limits import MIB
from seagent.llm import Json
from seagent.llm.apis import Adapter
from seagent.llm.registry import Providers
from seagent.proxy import requests
from seagent.proxy.meter import Meter
from seagent.v1 import model_pb2 as apis
from seagent.v1.suggestion_pb2 import Solver

_MAX_BYTES = 128 * MIB
_COUNTING = "/count_tokens"
_ENDPOINTS = {
    "/v1/chat/completions": apis.MODEL_API_CHAT,
    "/v1/responses": apis.MODEL_API_RESPONSES,
    "/v1/messages": apis.MODEL_API_MESSAGES,
    f"/v1/messages{_COUNTING}": apis.MODEL_API_MESSAGES,
}


class RefusedError(Exception):
    """The proxy's own answer to a request."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        error = {"type": "invalid_request_error", "message": f"seagent: {message}"}
        self.response = web.json_response({"type": "error", "error": error}, status=status)


@dataclass(frozen=True)
class Call:
    request: web.BaseRequest
    model: Adapter
    body: Json
    data: bytes  # the agent's own bytes, unless the body was changed

    @property
    def is_free(self) -> bool:
        return self.request.path.endswith(_COUNTING)

    @property
    def path(self) -> str:
        query = "?beta=true" * (self.request.query.get("beta") == "true")
        return self.model.path + _COUNTING * self.is_free + query


class Admission:
    def __init__(self, providers: Providers, options: Solver, meter: Meter) -> None:
        self.token = f"seagent-{secrets.token_hex(24)}"
        self._providers = providers
        self._options = options
        self._meter = meter
        self._models: dict[tuple[str, str], Adapter] = {}

    async def admit(self, request: web.BaseRequest) -> Call:
        logins = request.headers.get("x-api-key", ""), request.headers.get("authorization", "")[7:]
        if not any(hmac.compare_digest(ascii(each), ascii(self.token)) for each in logins):
            raise RefusedError(401, "use the key in OPENAI_API_KEY or ANTHROPIC_API_KEY")
        if request.method != "POST" or request.path not in _ENDPOINTS:
            raise RefusedError(404, f"the proxy has no {request.method} {request.path[:100]}")
        data = await request.clone(client_max_size=_MAX_BYTES).read()
        try:
            body = json.loads(data, object_pairs_hook=_without_repeats)
            model = await self._model(body["model"], request.path)
            removed = [] if self._options.provider_tools else await self._confine(body)
            is_changed = requests.make_meterable(body, model.api) or removed
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RefusedError(400, "the request is not of this API") from None
        return Call(request, model, body, json.dumps(body).encode() if is_changed else data)

    async def _model(self, name: str, path: str) -> Adapter:
        if name not in (self._options.model, *self._options.agent.models):
            await self._meter.warn(f"the agent asked for the model {name!s:.100}, and was refused")
            raise RefusedError(400, f"this run's model is {self._options.model}")
        if (name, path) not in self._models:
            self._models[name, path] = self._providers.model(name, _ENDPOINTS[path])
        if not (model := self._models[name, path]).server.account:
            raise RefusedError(404, f"there is no server for the {model.api} API")
        return model

    async def _confine(self, body: Json) -> list[str]:
        """Keep the provider from the web. Return the names of the tools that were removed."""
        if requests.has_link(body):
            await self._meter.warn("the agent asked the provider to download, and was refused")
            raise RefusedError(400, "files and images must be sent whole, and not as links")
        removed = requests.remove_provider_tools(body)
        for tool in removed:
            await self._meter.warn(f"the provider's tool {tool:.100} was removed from requests")
        return removed


def _without_repeats(pairs: list[tuple[str, object]]) -> Json:
    """The server might read the other of two fields of one name."""
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError("a field is given twice")
    return fields
