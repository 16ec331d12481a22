"""The proxy, as a program in a workspace meets it."""

import asyncio
import json
import uuid
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.core.settings import load_settings
from seagent.llm.registry import Providers
from seagent.llm.trajectory import Trajectory
from seagent.proxy import Proxy, tunnel
from seagent.proxy.meter import Meter
from seagent.sdk.workspaces import fresh_workspace
from seagent.v1.execution_pb2 import Environment, ExecutionKey, OpenWorkspaceRequest
from seagent.v1.suggestion_pb2 import Solver
from seagent.workspaces.listener import HEADER
from seagent.workspaces.ports import segments_in
from tests.support import apis
from tests.support.servers import call, failure

HELLO = [{"role": "user", "content": [{"type": "text", "text": "hello"}]}]
OWN = {"name": "bash", "parameters": {"type": "object"}}
REQUESTS = {
    "chat/completions": {"messages": HELLO, "tools": [{"type": "function", "function": OWN}]},
    "responses": {"input": [HELLO[0] | {"type": "message"}], "tools": [OWN | {"type": "function"}]},
    "messages": {"messages": HELLO, "max_tokens": 9, "tools": [{"name": "bash"}]},
}


@pytest.fixture
def attempt(stubs):
    @asynccontextmanager
    async def opened(**options):
        async def store(receipt):
            warnings.extend(receipt.warnings)

        settings, warnings = load_settings(), []
        meter = Meter(Trajectory("agent", "scripted"), store)
        solver = Solver(model="scripted", max_steps=100, **options)
        proxy = Proxy(settings, Providers(settings), solver, meter)
        key, environment = ExecutionKey(run_uid=str(uuid.uuid4())), Environment(folder="/work")
        request = OpenWorkspaceRequest(key=key, environment=environment, agent_files={})
        async with (
            fresh_workspace(stubs.execution, request) as workspace,
            tunnel.serving(workspace, proxy.handle, lambda: None) as port,
            httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}/v1", timeout=60) as client,
        ):

            async def post(path="chat/completions", token=proxy.token, **fields):
                body = {"model": "scripted"} | REQUESTS.get(path, {}) | fields
                return await client.post(path, json=body, headers={"x-api-key": token})

            def stream():
                body, key = {"model": "scripted", "messages": HELLO}, {"x-api-key": proxy.token}
                return client.stream("POST", "chat/completions", json=body, headers=key)

            yield SimpleNamespace(
                stream=stream,
                post=post,
                proxy=proxy,
                meter=meter,
                warnings=warnings,
                url=client.base_url,
            )
        await proxy.close(0)

    return opened


@pytest.mark.parametrize("path", REQUESTS)
async def test_a_stream_passes_unchanged_and_is_metered_and_traced(attempt, model, path):
    api, request = model.apis[f"/v1/{path}"], {"model": "scripted"} | REQUESTS[path]
    answer = api.answer(request, call("bash", command="ls"))
    sent = list(apis.stream(api.events(answer)))
    model.script = [(200, iter(sent))]
    async with attempt() as a:
        assert (await a.post(path, stream=True)).content == b"".join(sent)
    assert {k: v for k, v in model.requests[0].items() if "stream" not in k} == request
    counted = answer["usage"].get("prompt_tokens") or answer["usage"]["input_tokens"]
    assert (a.meter.usage.input_tokens, a.meter.usage.output_tokens) == (counted, 10)
    trajectory = json.loads(a.meter.trajectory.to_json(a.meter.usage))
    assert trajectory["agent"]["tool_definitions"][0]["function"]["name"] == "bash"
    told, replied = trajectory["steps"]
    assert (told["message"], replied["tool_calls"][0]["arguments"]) == ("hello", {"command": "ls"})


@pytest.mark.parametrize(
    ("path", "tools", "fields"),
    [
        ("responses", ["web_search", "mcp", "code_interpreter", "not_invented_yet"], {}),
        ("messages", ["web_fetch_20250910", "code_execution_20250825"], {"mcp_servers": [{}]}),
        ("chat/completions", [], {"web_search_options": {}}),
    ],
)
async def test_the_providers_tools_are_removed_unless_allowed(attempt, model, path, tools, fields):
    offered = [*REQUESTS[path]["tools"], *({"type": name} for name in tools)]
    model.script = lambda _: "hi"
    for allowed in (False, True):
        async with attempt(provider_tools=allowed) as a:
            await a.post(path, tools=offered, **fields)
        assert len(a.warnings) == (0 if allowed else len(tools) + len(fields))
    assert model.requests[0] == {"model": "scripted"} | REQUESTS[path]
    assert model.requests[1] == model.requests[0] | {"tools": offered} | fields


async def test_a_token_opens_only_its_own_model_and_only_during_its_attempt(attempt, model):
    link = [{"role": "user", "content": [{"type": "input_file", "file_url": "https://a.invalid"}]}]
    async with attempt() as a, attempt() as other:
        refused = [
            await a.post(token=other.proxy.token),
            await a.post("files"),
            await a.post(model="scripted:online"),
            await a.post("responses", input=link),
            await a.post(tools=[1]),
        ]
        await a.proxy.close(0)
        refused.append(await a.post())
    assert [each.status_code for each in refused] == [401, 404, 400, 400, 400, 400]
    assert model.requests == []
    with pytest.raises(httpx2.TransportError):
        await asyncio.to_thread(httpx2.post, f"{a.url}chat/completions")


async def test_a_refusal_reaches_the_agent_without_the_key_and_half_a_reply_is_a_fault(
    attempt, model, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-real-key")
    half = apis.stream([{"choices": [{"delta": {"content": "half"}}]}])
    model.script = [failure(400, "sk-the-real-key: prompt is too long"), (200, half), "hi"]
    async with attempt() as a:
        assert (await a.post()).json()["error"]["message"] == "[key]: prompt is too long"
        assert not a.proxy.fault
        with pytest.raises(httpx2.TransportError):
            await a.post(stream=True)
        assert a.proxy.fault
        await a.post()
    assert not a.proxy.fault


async def test_replies_that_keep_failing_end_the_attempt_and_show_no_key(
    attempt, model, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-real-key")
    model.script, seen = lambda _: (200, {"error": {"message": "sk-the-real-key broke"}}), b""
    async with attempt() as a:
        for _ in range(5):
            assert not a.proxy.stopping.is_set()
            with suppress(httpx2.TransportError):
                async with a.stream() as response:
                    async for piece in response.aiter_bytes():
                        seen += piece
        assert (a.proxy.stopping.is_set(), len(a.warnings)) == (True, 1)
    assert (b"[key] broke" in seen, b"sk-the" in seen) == (True, False)


async def test_calls_at_once_pass_a_cost_limit_by_no_more_than_one(attempt, model):
    model.script = lambda _: "hi"
    async with attempt(max_cost=0.0003) as a:
        answers = await asyncio.gather(*(a.post() for _ in range(8)))
    assert sorted(each.status_code for each in answers) == [200] * 2 + [400] * 6


@given(st.lists(st.tuples(st.integers(0, 2**32 - 1), st.binary())), st.integers(1, 20))
async def test_frames_are_read_however_they_are_split(frames, size):
    data = b"".join(HEADER.pack(number, len(body)) + body for number, body in frames)
    pieces = (data[start : start + size] for start in range(0, len(data), size))

    async def read():
        return next(pieces, b"")

    assert [(s.connection, s.data) async for s in segments_in(SimpleNamespace(read=read))] == frames
