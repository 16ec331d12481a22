"""Cuts a trajectory into the steps that a page shows. An outside agent's may be malformed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from seagent.web.tables import Page, paged

_STEPS, _STEP_CHARACTERS = 100, 20_000


@dataclass(frozen=True)
class Step:
    source: str
    said: list[tuple[str, str]]  # these three have titles and texts
    calls: list[tuple[str, str]]
    results: list[tuple[str, str]]
    usage: str


def steps(data: bytes, number: int = 1) -> Page[Any] | None:
    """Return a page of `Step`s, or None if the trajectory is not in ATIF."""
    with suppress(
        ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError
    ):
        page = paged(json.loads(data)["steps"], number, _STEPS)
        return replace(page, items=list(map(_step, page.items)))
    return None


def _step(step: dict[str, Any]) -> Step:
    said = {"Reasoning": step.get("reasoning_content"), "Message": step.get("message")}
    results = (step.get("observation") or {}).get("results") or ()
    return Step(
        source=_text(step["source"])[:20],
        said=[(title, _text(text)) for title, text in said.items() if text],
        calls=list(map(_call, step.get("tool_calls") or ())),
        results=[("Result", _text(each["content"])) for each in results if each.get("content")],
        usage=", ".join(_usage(step.get("metrics") or {})),
    )


def _call(call: dict[str, Any]) -> tuple[str, str]:
    arguments = "\n".join(f"{name}: {_text(value)}" for name, value in call["arguments"].items())
    return _text(call["function_name"])[:100], _text(arguments)


def _usage(metrics: dict[str, Any]) -> Iterator[str]:
    for name, form in {
        "prompt_tokens": "{:,} in",
        "cached_tokens": "{:,} cached",
        "completion_tokens": "{:,} out",
        "cost_usd": "${:,.4f}",
    }.items():
        if isinstance(value := metrics.get(name), int | float) and value:
            yield form.format(value)


def _text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, indent=1)
    half, over = _STEP_CHARACTERS // 2, len(text) - _STEP_CHARACTERS
    return f"{text[:half]}\n[... {over:,} characters ...]\n{text[-half:]}" if over > 0 else text
