"""What holds over every API, and how one is chosen."""

import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.settings import load_settings
from seagent.llm import Call, Message
from seagent.llm.errors import ToolsRefusedError
from seagent.llm.parameters import read_parameters
from seagent.llm.registry import Providers
from seagent.llm.stored import packed, unpacked
from seagent.solvers.tools.registry import TOOLS
from seagent.v1.usage_pb2 import Receipt
from tests.support import apis
from tests.support.schemas import conforms, request_type
from tests.support.servers import call, failure

HELLO = [Message("system", "Be kind."), Message("user", "hello")]
SCHEMA = {"type": "object", "properties": {"a": {"type": "string", "maxLength": 5}}}


def calls(*made):
    return {"content": "Both.", "tool_calls": [each["tool_calls"][0] for each in made]}


async def talk(asked, steps, through=lambda reply: reply, result="done"):
    messages, replies = list(HELLO), []
    for _ in range(steps):
        replies.append(reply := through(await asked.reply(messages, TOOLS)))
        answers = [Message("tool", result, call_id=each.id) for each in reply.message.calls]
        messages += [reply.message, *(answers or [Message("user", "Go on.")])]
    return replies


@pytest.mark.parametrize("through", [lambda reply: reply, lambda reply: unpacked(packed(reply))])
async def test_a_talk_has_the_makers_types_and_gives_reasoning_back(model, connect, api, through):
    both = calls(call("bash", command="é"), call("no such.tool", '{"cut": '))
    model.script = [both, "No call.", call("submit", explanation=""), "Bye."]
    replies = await talk(connect(api, reply_tokens=99, caches=True), 4, through, result="")
    assert [(each.tool, each.arguments) for each in replies[0].message.calls] == [
        ("bash", {"command": "é"}),
        ("no_such_tool", {}),
    ]
    assert [(each.text, each.warnings) for each in replies[:2]] == [("Both.", ()), ("No call.", ())]
    assert all(conforms(request, request_type(api)) for request in model.requests)
    assert not conforms(model.requests[-1] | {"tools": [{"colour": "red"}]}, request_type(api))
    sent = json.dumps(model.requests[-1])
    assert sent.count('"signature":') + sent.count('"encrypted_content":') == 3 * (api != "chat")


async def test_odd_replies_leave_a_history_that_is_taken(model, connect, api):
    nameless = calls(call("bash", command="a"), call("bash", command="b"))
    for each in nameless["tool_calls"]:
        each["id"] = ""
    cut = {"content": "", "finish_reason": "length"}
    model.script = [nameless, cut, " \n", {"refusal": "No."}, "x" * 10**7, "\ud800", "Bye."]
    replies = await talk(connect(api), 7)
    assert [each.ending for each in replies[:5]] == ["stop", "length", "stop", "refusal", "length"]
    assert len({each.id for each in replies[0].message.calls}) == 2
    assert (replies[5].text, [each.warnings for each in replies]) == ("\ufffd", [()] * 7)
    assert len(json.dumps(model.requests[-1])) < 20_000


async def test_a_schema_has_the_makers_types(model, connect, api):
    model.script = ["{}"]
    await connect(api).reply(HELLO, schema=SCHEMA)
    assert conforms(model.requests[0], request_type(api))
    assert "json_schema" in json.dumps(model.requests[0])


@pytest.mark.parametrize(
    ("api", "name"), [("messages", "claude-sonnet-4-5"), ("chat", "anthropic/claude-sonnet-4.5")]
)
async def test_most_input_of_a_long_talk_is_read_from_the_cache(model, connect, api, name):
    async def share(caches):
        model.script = [call("bash", command=f"cat {number}") for number in range(30)]
        replies = await talk(connect(api, name, caches=caches), 30, result="a line of code\n" * 200)
        return sum(r.usage.cached_tokens for r in replies) / sum(
            r.usage.input_tokens for r in replies
        )

    assert await share(False) == 0
    assert await share(True) > 0.9


async def test_reasoning_that_a_changed_history_voids_is_left_out_and_later_reasoning_is_not(
    model, connect
):
    model.script, asked = [call("bash", command="ls"), "One.", "Two."], connect("messages")
    first = (await asked.reply(HELLO, TOOLS)).message
    changed = [Message("user", "other"), first, Message("tool", "ok", call_id=first.calls[0].id)]
    second = await asked.reply(changed, TOOLS)
    third = await asked.reply([*changed, second.message, Message("user", "Go on.")], TOOLS)
    assert ("earlier reasoning" in second.warnings[0], third.warnings) == (True, ())
    assert json.dumps(model.requests[-1]).count('"signature":') == 1


async def test_a_reply_that_the_first_release_stored_goes_back_over_any_api(model, connect, api):
    made = {"index": 0, "id": "c1", "function": {"name": "bash", "arguments": '{"command": "ls"}'}}
    said = {"role": "assistant", "content": "", "tool_calls": [made], "reasoning_content": "Hm."}
    reply = unpacked(Receipt(reply=zlib.compress(json.dumps([said, "tool_calls", 2]).encode())))
    assert (reply.message.calls, reply.seconds) == ([Call("c1", "bash", {"command": "ls"})], 2)
    model.script = ["Bye."]
    await connect(api).reply([*HELLO, reply.message, Message("tool", "a", call_id="c1")], TOOLS)
    assert ("Hm." in json.dumps(model.requests)) == (api == "chat")


async def test_the_quirks_of_chat_streams_are_joined(model, connect):
    def made(name, **more):
        return {"index": 0, "id": name, "function": {"name": name, "arguments": "{}"}} | more

    signed = {"extra_content": {"google": {"thought_signature": "s"}}}
    thought = {"type": "reasoning.text", "index": 0, "format": "f"}
    secret = {"type": "reasoning.encrypted", "index": 0, "data": "d"}
    deltas = [
        {"role": "assistant", "content": None, "reasoning_details": [thought | {"text": "a"}]},
        {"role": "assistant", "reasoning_details": [thought | {"text": "b", "signature": "x"}]},
        {"content": [{"type": "text", "text": "Hi"}], "reasoning_details": [secret, secret]},
        {"tool_calls": [made("one", **signed), made("two")]},
    ]
    chunks = [{"choices": [{"delta": delta, "finish_reason": "stop"}]} for delta in deltas]
    model.script = [(200, apis.stream(chunks)), "Bye."]
    await talk(connect(), 2)
    back = model.requests[1]["messages"][2]
    assert back["reasoning_details"] == [thought | {"text": "ab", "signature": "x"}, secret, secret]
    assert [sorted(each) for each in back["tool_calls"]] == [
        ["extra_content", "function", "id", "type"],
        ["function", "id", "type"],
    ]
    assert back["content"] == "Hi"


@given(st.text(), st.lists(st.dictionaries(st.text(), st.text(), max_size=3), max_size=3))
@pytest.mark.parametrize(
    ("api", "path"),
    [
        ("chat", "/v1/chat/completions"),
        ("responses", "/v1/responses"),
        ("messages", "/v1/messages"),
    ],
)
async def test_a_stream_is_read_as_what_was_said(api, path, text, arguments):
    async def events():
        said = calls(*(call("t", json.dumps(each)) for each in arguments)) | {"content": text}
        for event in server.events(server.answer({"model": "m", "messages": []}, said)):
            yield event

    server, adapter = apis.BY_PATH[path](), Providers(load_settings(model_api=api)).model("m")
    message, _, _ = adapter.read(await adapter.join(events()))
    assert (message.text, [each.arguments for each in message.calls]) == (text, arguments)


OPENAI, CLAUDE = {"OPENAI_API_KEY": "k"}, {"ANTHROPIC_API_KEY": "k"}


@pytest.mark.parametrize(
    ("variables", "name", "parameters", "expected"),
    [
        (OPENAI, "gpt-5-codex", '{"reasoning_effort": "high"}', "responses"),
        (OPENAI | {"OPENAI_BASE_URL": "https://api.openai.com/v1/"}, "gpt-5", "", "responses"),
        (OPENAI, "gpt-4.1", '{"seed": 1}', "chat"),
        (OPENAI | CLAUDE, "Claude-opus-4-5", "", "messages"),
        (OPENAI | CLAUDE, "gpt-5", "", "responses"),
        (CLAUDE | {"OPENAI_BASE_URL": "http://gateway/v1"}, "claude-opus-4-5", "", "chat"),
        (OPENAI | {"SEAGENT_MODEL_API": "Chat"}, "gpt-5", "", "chat"),
    ],
)
def test_the_default_api(connect, monkeypatch, variables, name, parameters, expected):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    assert connect(name=name, parameters=parameters).api == expected


async def test_the_parameters_of_chat_serve_for_every_api(model, connect, api):
    model.script = ["hi"]
    parameters = '{"reasoning_effort": "high", "max_completion_tokens": 70}'
    await connect(api, parameters=parameters).reply(HELLO, schema=SCHEMA)
    sent = json.dumps(model.requests[0])
    assert conforms(model.requests[0], request_type(api))
    assert ('effort": "high"' in sent, 'tokens": 70' in sent, "json_schema" in sent) == (True,) * 3


async def test_a_request_holds_only_what_was_asked_for(model, connect):
    model.script = ["hi"]
    await connect(parameters='{"top_k": 5}').reply(HELLO[1:])
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    messages = [{"role": "user", "content": "hello"}]
    assert model.requests == [{"model": "scripted", "messages": messages, "top_k": 5} | streamed]


@pytest.mark.parametrize("text", ["{", "[]", '{"model": "other"}', '{"a": NaN}'])
def test_bad_parameters_are_refused(text):
    with pytest.raises(InvalidInputError, match="parameters"):
        read_parameters(text)


async def test_the_check_makes_the_call_that_the_run_will_make(model, connect, api):
    await connect(api, "gpt-5", reply_tokens=50).check(TOOLS)
    model.script = ["hi"]
    await connect(api, "gpt-5", reply_tokens=50).reply(HELLO, TOOLS)
    talk_only = dict.fromkeys(["messages", "input", "system"])
    assert model.probes[0] | talk_only == model.requests[0] | talk_only


async def test_a_model_that_a_server_of_ones_own_lists_is_called_only_on_request(model, connect):
    await connect().check(TOOLS)
    assert model.requests == model.probes == []
    model.script = [failure(400, "tools are a mystery to me")]
    with pytest.raises(ToolsRefusedError):
        await connect().check(TOOLS, always_call=True)
    assert model.requests[0]["max_completion_tokens"] == 16


async def test_checks_say_what_to_fix(model, connect, api, monkeypatch):
    with pytest.raises(NotReadyError, match="has no model 'other'"):
        await connect(api, "other").check()
    setting = "ANTHROPIC_API_KEY" if api == "messages" else "OPENAI_API_KEY"
    model.key = "right"
    monkeypatch.setenv(setting, "sk-wrong-secret")
    with pytest.raises(NotReadyError, match=f"Check {setting}") as caught:
        await connect(api).check()
    assert "sk-wrong" not in str(caught.value)
    monkeypatch.setenv(setting, "right\n")
    assert not (await connect(api).check(always_call=True)).warnings


async def test_with_no_key_and_no_server_nothing_is_called(connect, api):
    with pytest.raises(NotReadyError, match=r"Set (OPENAI|ANTHROPIC)_API_KEY"):
        await connect(api).check()
