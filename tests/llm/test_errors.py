"""What servers say when they do not answer, in wordings from their docs and from bug reports."""

import asyncio
import json
import time

import pytest

from seagent.core.errors import ModelUnusableError, NotReadyError, UnavailableError
from seagent.core.settings import load_settings
from seagent.llm import Message, errors
from seagent.llm.embeddings import Embedder
from seagent.llm.registry import Providers
from seagent.solvers.tools.registry import TOOLS
from tests.support import apis
from tests.support.servers import Server, call, failure

HELLO = [Message("user", "hello")]
WORDINGS = {
    errors.ContextOverflowError: [
        (400, "This model's maximum prompt length is 131072 but the request contains 537812"),
        (400, "prompt is too long: 213462 tokens > 200000 maximum"),
        (400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000"),
        (400, "The input token count (1196265) exceeds the maximum number of tokens allowed"),
        (400, "Please reduce the length of the messages or completion."),
        (400, "prompt token count of 140000 exceeds the limit of 128000"),
        (400, "Range of input length should be [1, 129024]"),
        (400, "Your request exceeded model token limit: 262144"),
        (400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192"),
        (422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8192"),
        (400, "the input token count is 1200000 but model only supports up to 1048576"),
        (413, ""),
        (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000"),
        (500, "the request exceeds the available context size"),
        (500, "input (600 tokens) is too large to process"),
        (502, "Your input exceeds the context window of this model"),
    ],
    ModelUnusableError: [
        (402, ""),
        (400, "Your credit balance is too low to access the API."),
        (400, "You have reached your specified workspace API usage limits."),
        (400, "Budget has been exceeded! Current cost: 10.2, Max budget: 10"),
        (429, "You exceeded your current quota, please check your plan and billing details."),
        (429, "Insufficient balance or no resource package."),
        (403, "Key limit exceeded (total limit)."),
        (401, "no"),
        (403, "no"),
        (400, "API key not valid. Please pass a valid API key."),
        (404, "This model is only supported in v1/responses and not in v1/chat/completions."),
        (404, "model 'x' not found"),
    ],
    errors.ToolsRefusedError: [
        (404, "No endpoints found that support tool use."),
        (400, "Function tools with reasoning_effort are not supported for gpt-5.4 in /v1/chat."),
        (400, "registry/library/gemma3 does not support tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice to be set'),
        (500, "tools param requires --jinja flag"),
    ],
    errors.BadGenerationError: [
        (400, "Failed to call a function. (tool_use_failed)"),
        (500, "error parsing tool call: raw='the prompt is too long'"),
        (500, "Failed to parse tool call arguments as JSON"),
    ],
    errors.FilteredError: [
        (400, "Output blocked by content filtering policy"),
        (403, "Your input was flagged for violence"),
    ],
    UnavailableError: [
        (429, "Too many tokens, please wait before trying again."),
        (429, "You exceeded your current quota. Please retry in 20.5s."),
        (429, "Rate limit reached on tokens per min. Add a payment method under billing."),
        (429, "This request would exceed the rate limit of 30,000 input tokens per minute."),
        (504, "The request took too long"),
        (429, "Too many tokens, please try again later"),
        (503, "Request waited too long in the queue"),
        (529, "Overloaded"),
        (500, "context deadline exceeded"),
    ],
    errors.RejectedError: [
        (400, "Unsupported parameter: 'temperature'"),
        (400, "max_tokens is too large: 50000."),
        (400, "messages.2.tool_calls: unknown field"),
        (400, "Invalid tool_call_id in messages[3]"),
    ],
    NotReadyError: [(403, "<!DOCTYPE html><html>Attention required")],
}


@pytest.mark.parametrize("kind", WORDINGS)
def test_each_wording_is_of_its_kind_in_any_envelope(kind):
    names = dict.fromkeys(["url", "model", "said", "url_setting", "key_setting"], "")
    for status, text in WORDINGS[kind]:
        error = {"message": text, "failed_generation": "out of credits, context length"}
        for complaint in (
            errors.Complaint({"error": error}, status),
            errors.Complaint([{"error": error}], status),
            errors.Complaint({"error": text}, status),
            errors.Complaint(text, status),
            errors.Complaint({"error": error | {"code": status}}, 200),
            errors.Complaint({"message": "It failed", "metadata": {"raw": text}}, status),
        ):
            assert type(errors.error_for(complaint, **names)) is kind, text


async def test_geminis_quota_for_a_minute_is_no_lack_of_credit(model, connect):
    details = [{"violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}]}]
    error = {"message": "You exceeded your current quota.", "details": details}
    model.script = [(429, [{"error": error}], {"retry-after-ms": 1}), "hi"]
    assert (await connect().reply(HELLO)).text == "hi"


async def test_a_rate_limit_is_waited_out_for_as_long_as_it_says(model, connect, api):
    times = []

    def script(_):
        times.append(time.monotonic())
        return "hi" if len(times) > 1 else (429, {"error": {}}, {"Retry-After": 1})

    model.script = script
    assert (await connect(api).reply(HELLO)).text == "hi"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("answer", "tries"),
    [
        (failure(503, "down"), 5),
        ((429, {}, {"Retry-After": 3600}), 1),
        (failure(429, "no", "insufficient_quota"), 1),
    ],
)
async def test_only_what_may_soon_pass_is_tried_again(model, connect, answer, tries):
    model.script = lambda _: answer
    with pytest.raises((UnavailableError, ModelUnusableError)):
        await connect().reply(HELLO)
    assert len(model.requests) == tries


async def test_an_error_inside_a_200_is_that_error(model, connect, api):
    error = {"code": 402, "message": "the purse is empty"}
    event = {"type": "error", "error": error}
    model.script = [(200, {"choices": None, "error": error}), (200, apis.stream([event]))]
    model.script += {
        "chat": [(200, {"choices": [{"message": {}, "finish_reason": "error", "error": error}]})],
        "responses": [(200, apis.stream([{"type": "response.failed", "response": event}]))],
    }.get(api, [])
    while model.script:
        with pytest.raises(ModelUnusableError, match=r"out of credit.*the purse is empty"):
            await connect(api).reply(HELLO)


async def test_what_is_no_whole_reply_is_asked_for_again(model, connect, api, monkeypatch):
    monkeypatch.setattr("seagent.llm.server._BACKOFF", lambda _: 0)
    begun = {"type": "message_start", "choices": [{"delta": {"content": "half"}}]}
    begun["usage"] = {"prompt_tokens": 1}
    model.script = [(200, b"<html>"), (200, {}), (200, apis.stream([begun])), "whole"]
    assert (await connect(api).reply(HELLO)).text == "whole"


@pytest.mark.parametrize("pings", [False, True])
async def test_a_stall_is_named(model, connect, api, monkeypatch, pings):
    def stalling():
        for _ in range(400):
            yield b": ping\n\n" * pings
            time.sleep(0.02)

    monkeypatch.setenv("SEAGENT_MODEL_STALL_SECONDS", "0.1")
    model.script = lambda _: (200, stalling())
    with pytest.raises(UnavailableError, match=r"stalled.*SEAGENT_MODEL_STALL_SECONDS"):
        await connect(api).reply(HELLO)
    assert len(model.requests) <= 1


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        ({"finish_reason": "content_filter"}, "refusal"),
        (failure(400, "flagged", "cyber_policy"), "refusal"),
        (failure(400, "max_tokens or model output limit was reached"), "length"),
        (failure(400, "it did not parse", "tool_use_failed"), "stop"),
    ],
)
async def test_what_the_model_did_is_a_reply(model, connect, answer, ending):
    model.script = [answer]
    assert (await connect().reply(HELLO, TOOLS)).ending == ending


@pytest.mark.parametrize(
    ("api", "complaint", "gone", "come"),
    [
        ("chat", "Unrecognized request argument: max_completion_tokens", "max_comp", "max_tokens"),
        ("chat", "Extra inputs are not permitted: stream_options", "stream_options", '"stream"'),
        ("chat", "Your organization must be verified to stream this model.", "stream", ""),
        ("chat", "property 'reasoning_content' is unsupported", "reasoning_content", ""),
        ("chat", "`reasoning_content` must be passed back", None, '"reasoning_content": ""'),
        ("chat", "The text field is blank.", '"content": ""', '"content": null'),
        ("chat", "unknown field cache_control", "cache_control", ""),
        ("responses", "Encrypted content is not supported with this model.", "encrypted", ""),
        ("messages", "system.0.cache_control: Extra inputs are not permitted", "cache_control", ""),
        ("messages", "max_tokens is too large for the context length", "32000", "4096"),
    ],
)
async def test_a_fallback_is_reported_and_kept(model, connect, api, complaint, gone, come):
    asked = connect(api, "claude-x", reply_tokens=50 * (api == "chat"), caches=True)
    model.script = [call("bash", command="ls") | {"reasoning_content": "Hm."}]
    first = (await asked.reply(HELLO, TOOLS)).message
    answered = Message("tool", "a", call_id=first.calls[0].id)
    messages = [*HELLO, first, answered, Message("assistant", "So."), *HELLO]
    model.script = lambda _: (
        failure(400, complaint)
        if come not in (sent := json.dumps(model.requests[-1])) or (gone and gone in sent)
        else "hi"
    )
    assert (await asked.reply(messages, TOOLS)).warnings
    assert not (await asked.reply(messages, TOOLS)).warnings


@pytest.mark.parametrize("complaint", ["stream", "reasoning_content is missing", "bad signature"])
async def test_fallbacks_come_to_an_end(model, connect, api, complaint):
    model.script, asked = ["hi"], connect(api)
    first = await asked.reply(HELLO)
    model.script = lambda _: failure(400, complaint)
    with pytest.raises(errors.RejectedError, match=complaint):
        await asked.reply([*HELLO, first.message, *HELLO])


@pytest.mark.parametrize(("counted", "is_cut"), [(2050, True), (6500, False), (0, False)])
async def test_a_prompt_that_was_cut_in_silence_is_an_overflow(model, connect, counted, is_cut):
    usage = {"prompt_tokens": counted, "completion_tokens": 1}
    model.script = [(200, {"choices": [{"message": {"content": "hi"}}], "usage": usage})]
    replying = connect().reply([Message("user", "    total = add(first, second)\n" * 1000)])
    if is_cut:
        with pytest.raises(errors.ContextOverflowError, match="OLLAMA_CONTEXT_LENGTH") as caught:
            await replying
        assert caught.value.usage.input_tokens == counted
    else:
        assert (await replying).text == "hi"


@pytest.mark.parametrize(
    ("key", "shown"),
    [
        ("sk-1234", "[key] may not exceed none"),
        *((k, "sk-1234 may not exceed none") for k in ("x", "none")),
    ],
)
async def test_a_key_is_blanked_and_a_dummy_is_not(model, connect, monkeypatch, key, shown):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    model.script = [(400, b"sk-1234 may not exceed none")]
    with pytest.raises(errors.RejectedError) as caught:
        await connect().reply(HELLO)
    assert str(caught.value).endswith(shown)


async def test_calls_share_a_limit(model):
    inside, most = [], []

    def script(_):
        inside.append(1)
        time.sleep(0.05)
        most.append(len(inside))
        return inside.pop() and "hi"

    model.script, providers = script, Providers(load_settings(model_concurrency=2))
    await asyncio.gather(*(providers.model("scripted").reply(HELLO) for _ in range(8)))
    assert max(most) <= 2


async def test_texts_are_cut_to_what_the_embedder_takes_and_keep_their_order():
    refused = []

    def respond(method, path, headers, body):
        texts = json.loads(body)["input"]
        if (longest := max(map(len, texts))) > 2000:
            refused.append((longest, texts[0][0]))
            return failure(500, "input (600 tokens) is too large to process")
        first, second = ({"embedding": [len(text)]} for text in texts)
        return 200, {"data": [second | {"index": 1}, first]}

    with Server(respond) as server:
        embedder = Embedder(load_settings(openai_base_url=server.url, embedding_model="small"))
        for letter in "ab":
            assert await embedder.embed([letter * 9000, "short"]) == [[2000], [5]]
    assert refused == [(8000, "a"), (4000, "a")]
