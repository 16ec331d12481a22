"""Every model API, and the choice among them. Each key goes only to the server it was given for."""

import re

from seagent.core.messages import chosen_name, require_known
from seagent.core.settings import Settings, revealed
from seagent.llm import Json
from seagent.llm.apis import Adapter, Terms
from seagent.llm.apis.chat import ChatCompletions
from seagent.llm.apis.messages import Messages
from seagent.llm.apis.responses import CHAT_ONLY, Responses
from seagent.llm.parameters import read_parameters
from seagent.llm.prices import Pricing
from seagent.llm.server import ANTHROPIC, OPENAI, Account, ModelServer
from seagent.v1.model_pb2 import MODEL_API_UNSPECIFIED, ModelApi

_ADAPTERS: dict[str, type[Adapter]] = {
    "chat": ChatCompletions,
    "responses": Responses,
    "messages": Messages,
}
_OPENAIS_OWN = re.compile(r"https://(\w+\.)?api\.openai\.com(:443)?/v1")


class Providers:
    """The servers of the usual settings, or else the one of `own`, such as a judge's."""

    def __init__(self, settings: Settings, own: Account | None = None) -> None:
        self._prices = settings.prices
        self._chosen_api = None if own else settings.model_api
        self._accounts = {
            OPENAI: own or openai_account(settings),
            ANTHROPIC: own or _anthropic_account(settings),
        }
        self._servers = {
            maker: ModelServer(settings, maker, account)
            for maker, account in self._accounts.items()
        }

    def model(
        self,
        name: str,
        api: ModelApi.ValueType = MODEL_API_UNSPECIFIED,
        reply_tokens: int = 0,
        parameters: str = "",
        caches: bool = False,
    ) -> Adapter:
        terms = Terms(reply_tokens, read_parameters(parameters), caches)
        adapter = self._adapter(name, api, terms.parameters)
        server = self._servers[adapter.maker]
        return adapter(server, name, Pricing(name, server.url, self._prices), terms)

    def address(self, name: str, api: ModelApi.ValueType = MODEL_API_UNSPECIFIED) -> str:
        """Return a model's URL, without secrets. It is empty without a URL or a key."""
        maker = self._adapter(name, api, {}).maker
        return self._servers[maker].url if self._accounts[maker] else ""

    async def close(self) -> None:
        for server in self._servers.values():
            await server.close()

    def _adapter(self, name: str, api: ModelApi.ValueType, parameters: Json) -> type[Adapter]:
        require_known(ModelApi, api, "api")
        if chosen := chosen_name(ModelApi, api) or self._chosen_api:
            return _ADAPTERS[chosen]
        if (
            "claude" in name.lower()
            and self._accounts[ANTHROPIC]
            and not self._accounts[OPENAI].url
        ):
            return Messages
        needs_chat = CHAT_ONLY & parameters.keys() or isinstance(
            parameters.get("tool_choice"), dict
        )
        if _OPENAIS_OWN.fullmatch(self._servers[OPENAI].url) and not needs_chat:
            return Responses
        return ChatCompletions


def openai_account(settings: Settings) -> Account:
    url, key = settings.openai_base_url or "", revealed(settings.openai_api_key)
    return Account(url, key, "OPENAI_BASE_URL", "OPENAI_API_KEY")


def _anthropic_account(settings: Settings) -> Account:
    url, key = settings.anthropic_base_url or "", revealed(settings.anthropic_api_key)
    return Account(url, key, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")
