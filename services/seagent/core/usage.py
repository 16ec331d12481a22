"""Sums and words what models were paid for."""

from typing import Any

from seagent.core.messages import fields_of
from seagent.v1.usage_pb2 import Usage


def add_usage(total: Usage, more: Usage) -> None:
    for descriptor, count in more.ListFields():
        setattr(total, descriptor.name, getattr(total, descriptor.name) + count)


def cost_of(usage: Usage) -> float | None:
    """Return None unless every call's price is known."""
    return round(usage.cost, 8) if usage.priced_calls >= usage.calls else None


def usage_document(usage: Usage) -> dict[str, Any]:
    return fields_of(usage) | {"cost": cost_of(usage)}


def cost_summary(usage: Usage) -> str:
    cost = cost_of(usage)
    return "cost unknown" if cost is None else f"${cost:,.4f}"


def usage_summary(usage: Usage) -> str:
    return (
        f"{usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached), "
        f"{usage.output_tokens:,} out, {cost_summary(usage)}"
    )
