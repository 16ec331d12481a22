import asyncio
import json
import time

import pytest

from seagent.core.errors import InvalidInputError, NotReadyError, UnavailableError
from seagent.core.settings import load_settings
from seagent.core.usage import cost_of
from seagent.llm.chat import Chat, read_parameters
from seagent.llm.embeddings import Embedder
from seagent.llm.server import ContextOverflowError, ModelServer
from tests.support.servers import Server, failure

HELLO = [{"role": "user", "content": "hello"}]


def chat(name="scripted", **settings):
    return Chat(ModelServer(load_settings(**settings)), name)


async def test_a_rate_limit_is_waited_out(model):
    model.script = [failure(429, "slow down"), "hi"]
    reply = await chat().reply(HELLO)
    assert (reply.text, reply.usage.input_tokens, reply.usage.output_tokens) == ("hi", 100, 10)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (failure(503, "overloaded"), UnavailableError),
        ((200, b"<html>a login page</html>"), UnavailableError),
        (failure(400, "too much", "context_length_exceeded"), ContextOverflowError),
        (
            (400, [{"error": {"message": "The input token count (9) exceeds"}}]),
            ContextOverflowError,
        ),
        ((400, {"error": "the prompt is too long"}), ContextOverflowError),
        (failure(400, "unsupported parameter"), NotReadyError),
    ],
)
async def test_failures_are_told_apart(model, answer, error):
    model.script = lambda _: answer
    with pytest.raises(error):
        await chat().reply(HELLO)


async def test_checking_a_listed_model_costs_nothing(model):
    await chat().check()
    assert model.requests == []


async def test_checks_say_what_to_mend(model, monkeypatch):
    with pytest.raises(NotReadyError, match="has no model 'other'"):
        await chat("other").check()
    model.key = "right"
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong-secret")
    with pytest.raises(NotReadyError, match="Check OPENAI_API_KEY") as caught:
        await chat().check()
    assert "sk-wrong" not in str(caught.value)


async def test_with_no_key_and_no_server_nothing_is_called():
    with pytest.raises(NotReadyError, match="Set OPENAI_API_KEY"):
        await chat().check()


async def test_retry_after_is_obeyed(model):
    times = []

    def script(_):
        times.append(time.monotonic())
        return "hi" if len(times) > 1 else (429, {"error": {}}, {"Retry-After": 1})

    model.script = script
    reply = await chat().reply(HELLO)
    assert (times[1] - times[0] >= 1, reply.seconds) == (True, 0)


async def test_calls_share_a_limit(model):
    inside, most = [], []

    def script(_):
        inside.append(1)
        time.sleep(0.05)
        most.append(len(inside))
        return inside.pop() and "hi"

    model.script, server = script, ModelServer(load_settings(model_concurrency=2))
    await asyncio.gather(*(Chat(server, "scripted").reply(HELLO) for _ in range(8)))
    assert max(most) <= 2


async def test_a_request_holds_only_what_was_asked_for(model):
    unknown = failure(400, "Unrecognized request argument supplied: max_completion_tokens")
    model.script = [unknown, "hi"]
    await Chat(ModelServer(load_settings()), "scripted", 50, {"top_k": 5}).reply(HELLO)
    plain = {"model": "scripted", "messages": HELLO, "top_k": 5}
    assert model.requests == [plain | {"max_completion_tokens": 50}, plain | {"max_tokens": 50}]


@pytest.mark.parametrize("text", ["{", "[]", '{"model": "other"}', '{"a": NaN}'])
def test_bad_parameters_are_refused(text):
    with pytest.raises(InvalidInputError, match="parameters"):
        read_parameters(text)


@pytest.mark.parametrize(
    "answer",
    [
        {"refusal": "No."},
        {"finish_reason": "content_filter"},
        failure(400, "no", "content_filter"),
        failure(400, "flagged", "cyber_policy"),
    ],
)
async def test_a_refusal_is_a_reply(model, answer):
    model.script = [answer]
    assert (await chat().reply(HELLO)).refused


async def test_a_reply_that_is_cut_with_an_error_is_cut_and_passes_the_check(model):
    model.script = lambda _: failure(400, "max_tokens or model output limit was reached")
    assert (await chat().reply(HELLO)).truncated
    await chat("scripted-but-unlisted").check()
    assert model.requests[-1]["max_completion_tokens"] == 16


async def test_an_error_in_another_form_is_quoted_without_the_key(model):
    model.script = [(400, b"sk-secret may not use this")]
    with pytest.raises(NotReadyError, match=r"\[key\] may not use this"):
        await chat(openai_api_key="sk-secret").reply(HELLO)


async def test_texts_are_cut_to_what_the_embedder_takes_and_keep_their_order():
    refused = set()

    def respond(method, path, headers, body):
        texts = json.loads(body)["input"]
        if (longest := max(map(len, texts))) > 2000:
            refused.add((longest, texts[0][0]))
            return failure(500, "input (600 tokens) is too large to process")
        first, second = ({"embedding": [len(text)]} for text in texts)
        return 200, {"data": [second | {"index": 1}, first]}

    with Server(respond) as server:
        embedder = Embedder(ModelServer(load_settings(openai_base_url=server.url)), "small")
        for letter in "ab":
            assert await embedder.embed([letter * 9000, "short"]) == [[2000], [5]]
    assert refused == {(8000, "a"), (4000, "a")}


@pytest.mark.parametrize(
    ("prices", "reported", "cost"),
    [
        ({"scripted": {"input": 2, "cached": 0.5, "output": 10}}, {}, 2.4),
        ({}, {"cost": 3}, 3),
        ({}, {}, None),
    ],
)
async def test_cost(model, monkeypatch, prices, reported, cost):
    monkeypatch.setenv("SEAGENT_PRICES", json.dumps(prices))
    tokens = {"prompt_tokens": 10**6, "completion_tokens": 10**5}
    usage = tokens | reported | {"prompt_tokens_details": {"cached_tokens": 400_000}}
    model.script = [(200, {"choices": [{"message": {"content": "\ud800"}}], "usage": usage})]
    assert cost_of((await chat().reply(HELLO)).usage) == cost
