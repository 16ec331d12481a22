"""Sums and words what models were paid for."""

from collections.abc import Iterable
from typing import Any

from seagent.core.messages import fields_of
from seagent.v1.usage_pb2 import Usage

_MAX_SOURCES = 8  # an outside solver may name any


def add_usage(total: Usage, more: Usage) -> None:
    for descriptor, count in more.ListFields():
        if descriptor.name != "price_sources":
            setattr(total, descriptor.name, getattr(total, descriptor.name) + count)
    if more.price_sources:
        total.price_sources[:] = sorted({*total.price_sources, *more.price_sources})[:_MAX_SOURCES]


def total_usage(parts: Iterable[Usage]) -> Usage:
    total = Usage()
    for each in parts:
        add_usage(total, each)
    return total


def cost_of(usage: Usage) -> float | None:
    """Return None unless every call's price is known."""
    return round(usage.cost, 8) if usage.priced_calls >= usage.calls else None


def is_spent(budget: float, usage: Usage) -> bool:
    """A budget of zero is no limit."""
    return 0 < budget <= usage.cost


def usage_document(usage: Usage) -> dict[str, Any]:
    return fields_of(usage) | {"cost": cost_of(usage), "price_sources": list(usage.price_sources)}


def cost_summary(usage: Usage) -> str:
    cost = cost_of(usage)
    return "cost unknown" if cost is None else f"${cost:,.4f}"


def usage_summary(usage: Usage) -> str:
    written = f", {usage.cache_write_tokens:,} written to the cache" * bool(
        usage.cache_write_tokens
    )
    sources = f" (prices: {', '.join(usage.price_sources)})" * bool(usage.price_sources)
    return (
        f"{usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached{written}), "
        f"{usage.output_tokens:,} out, {cost_summary(usage)}{sources}"
    )
