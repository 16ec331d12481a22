"""Usage objects from the providers' docs and from published logs, against sums worked by hand."""

import json

import pytest

from seagent.core.usage import cost_of
from seagent.llm import Message

EMPTY = {"choices": [{"message": {"content": ""}}], "output": [], "content": []}
OPENAI = {
    "prompt_tokens": 2006,
    "completion_tokens": 300,
    "total_tokens": 2306,
    "prompt_tokens_details": {"cached_tokens": 1920},
}
RESPONSES = {
    "input_tokens": 2006,
    "output_tokens": 300,
    "input_tokens_details": {"cached_tokens": 1920},
}
ANTHROPIC = {"input_tokens": 21, "output_tokens": 393}
WRITTEN = ANTHROPIC | {"cache_creation_input_tokens": 188086, "cache_read_input_tokens": 0}
READ = ANTHROPIC | {"cache_creation_input_tokens": 0, "cache_read_input_tokens": 188086}
HOUR = WRITTEN | {"cache_creation": {"ephemeral_1h_input_tokens": 188086}}
GEMINI = {"prompt_tokens": 20, "completion_tokens": 424, "total_tokens": 1016}
OPENROUTER = {
    "prompt_tokens": 12521,
    "completion_tokens": 627,
    "total_tokens": 13148,
    "cost": 0.05553125,
    "is_byok": False,
    "prompt_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 12518},
    "cost_details": {"upstream_inference_cost": 0.04853125},
}


@pytest.fixture
def priced(model, connect, monkeypatch):
    async def usage_of(api, name, usage, prices=None, **more):
        monkeypatch.setenv("SEAGENT_PRICES", json.dumps({name: prices} if prices else {}))
        model.script = [(200, EMPTY | {"usage": usage} | more)]
        return (await connect(api, name).reply([Message("user", "hi")])).usage

    return usage_of


@pytest.mark.parametrize(
    ("api", "name", "usage", "microdollars"),
    [
        ("chat", "gpt-4o", OPENAI, 86 * 2.5 + 1920 * 1.25 + 300 * 10),
        ("responses", "gpt-5-mini", RESPONSES, 86 * 0.25 + 1920 * 0.025 + 300 * 2),
        ("messages", "claude-sonnet-4-5", WRITTEN, 21 * 3 + 188086 * 3.75 + 393 * 15),
        ("messages", "claude-sonnet-4-5", READ, 21 * 3 + 188086 * 0.3 + 393 * 15),
        ("messages", "claude-sonnet-4-5", HOUR, 21 * 3 + 188086 * 6 + 393 * 15),
        ("chat", "gemini-2.5-flash", GEMINI, 20 * 0.3 + (1016 - 20) * 2.5),
        (
            "chat",
            "anthropic/claude-haiku-4.5",
            OPENROUTER | {"cost": None},
            3 + 12518 * 1.25 + 627 * 5,
        ),
    ],
)
async def test_a_known_model_is_priced_by_its_name(priced, api, name, usage, microdollars):
    usage = await priced(api, name, usage)
    assert usage.cost == pytest.approx(microdollars / 1e6)
    assert usage.price_sources[0].startswith("genai-prices ")


async def test_the_flex_tier_costs_half(priced):
    usage = await priced("responses", "gpt-5", RESPONSES, service_tier="flex")
    assert usage.cost == pytest.approx((86 * 1.25 + 1920 * 0.125 + 300 * 10) / 2e6)


async def test_the_servers_cost_beats_the_list_and_the_users_prices_beat_both(priced):
    name, own = "anthropic/claude-sonnet-4.5", {"input": 2, "cache_write": 4, "output": 10}
    reported = await priced("chat", name, OPENROUTER)
    assert (reported.cost, reported.price_sources) == (0.05553125, ["server"])
    assert reported.cache_write_tokens == 12518
    with_own_key = await priced("chat", name, OPENROUTER | {"is_byok": True, "cost": 0.002})
    assert with_own_key.cost == pytest.approx(0.002 + 0.04853125)
    given = await priced("chat", name, OPENROUTER, own)
    assert given.cost == pytest.approx((3 * 2 + 12518 * 4 + 627 * 10) / 1e6)
    assert given.price_sources == ["SEAGENT_PRICES"]


@pytest.mark.parametrize(
    ("name", "usage"), [("scripted", OPENAI), ("gpt-oss-20b:q4", OPENAI), ("gpt-5", {})]
)
async def test_an_unknown_cost_is_not_zero(priced, name, usage):
    assert cost_of(await priced("chat", name, usage)) is None
