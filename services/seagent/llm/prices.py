"""What a reply cost: by SEAGENT_PRICES, or else by its server's word, or else by genai-prices."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from seagent.core.errors import NotReadyError
from seagent.core.settings import Price
from seagent.llm import Json, Model
from seagent.v1.usage_pb2 import Usage


@dataclass(frozen=True)
class Tokens:
    """What a server counted for one reply."""

    input: int = 0  # with those that were read from the cache, or written to it
    output: int = 0  # with reasoning
    cached: int = 0
    written: int = 0
    written_for_an_hour: int = 0  # of those written; they cost more
    service_tier: str | None = None
    cost: float | None = None  # if it says


def require_price(model: Model, so_far: Usage) -> None:
    """Refuse a budget that could not be kept."""
    if not (model.has_price or so_far.priced_calls):
        raise NotReadyError(
            f"a budget needs the price of {model.name}, in dollars for a million tokens. Set "
            f'SEAGENT_PRICES=\'{{"{model.name}": {{"input": 1, "cached": 0.1, "output": 8}}}}\''
        )


def reported_cost(usage: Json) -> float | None:
    """Return the dollars in a usage object, as OpenRouter gives them over each API."""
    cost = usage.get("cost")
    if not (isinstance(cost, int | float) and 0 <= cost < math.inf):
        return None
    if usage.get("is_byok"):  # then that is only its fee, and the provider bills the rest
        cost += (usage.get("cost_details") or {}).get("upstream_inference_cost") or 0
    return float(cost)


class Pricing:
    def __init__(self, model: str, url: str, own_prices: Mapping[str, Price]) -> None:
        self._model = model
        self._url = url
        self.own_price = own_prices.get(model)

    @cached_property
    def provider(self) -> str | None:
        """Return whose price list has the model: that of the address, or else its maker's."""
        from genai_prices import Usage, calc_price

        with suppress(LookupError):
            return calc_price(Usage(), self._model, provider_api_url=self._url).provider.id
        # A tag, as in deepseek-r1:14b, or Ollama's port means a copy of one's own.
        if ":" not in self._model and ":11434" not in self._url:
            with suppress(LookupError):  # "litellm" takes a name with or without its maker's
                return calc_price(Usage(), self._model, provider_id="litellm").provider.id
        return None

    def usage(self, tokens: Tokens) -> Usage:
        usage = Usage(
            calls=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cached_tokens=tokens.cached,
            cache_write_tokens=tokens.written,
        )
        if priced := self._cost(tokens):
            usage.priced_calls, usage.cost = 1, priced[0]
            usage.price_sources.append(priced[1])
        return usage

    def _cost(self, tokens: Tokens) -> tuple[float, str] | None:
        if self.own_price and tokens.input:
            return _at(self.own_price, tokens), "SEAGENT_PRICES"
        if tokens.cost is not None:
            return tokens.cost, "server"
        return self._listed_cost(tokens) if tokens.input and self.provider else None

    def _listed_cost(self, tokens: Tokens) -> tuple[float, str] | None:
        import genai_prices

        with suppress(ValueError, LookupError):  # counts that contradict each other
            counted = genai_prices.Usage(
                input_tokens=tokens.input,
                output_tokens=tokens.output,
                cache_read_tokens=tokens.cached,
                cache_write_tokens=tokens.written,
                cache_write_1h_tokens=tokens.written_for_an_hour,
            )
            price = genai_prices.calc_price(
                counted,
                self._model.removeprefix(f"{self.provider}/"),
                provider_id=self.provider,
                price_context={"service_tier": tokens.service_tier}
                if tokens.service_tier
                else None,
            )
            return float(price.total_price), f"genai-prices {genai_prices.__version__}"
        return None


def _at(price: Price, tokens: Tokens) -> float:
    return 1e-6 * (
        (tokens.input - tokens.cached - tokens.written) * price.input
        + tokens.cached * (price.input if price.cached is None else price.cached)
        + tokens.written * (price.input if price.cache_write is None else price.cache_write)
        + tokens.output * price.output
    )
