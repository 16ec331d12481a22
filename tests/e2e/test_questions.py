import json
from urllib.request import Request, urlopen

import pytest

from seagent.core.settings import load_settings
from seagent.llm import Call, Message
from seagent.llm.errors import ContextOverflowError
from seagent.llm.registry import Providers
from seagent.solvers.tools.registry import TOOLS
from tests.support.commands import ROOT, seagent_json
from tests.support.servers import Server


def test_a_real_model_server_answers_and_judges(demo, setting, monkeypatch):
    """The model is too small to be right, so the report is held to what it really said."""
    origin, exchanges = setting("MODEL_URL").removesuffix("/v1"), []

    def relay(method, path, headers, body):
        """It asks for no stream, so that the test can read the replies."""
        asked = body and {k: v for k, v in json.loads(body).items() if not k.startswith("stream")}
        sent = json.dumps(asked).encode() if body else None
        with urlopen(
            Request(origin + path, sent, {"Content-Type": "application/json"})
        ) as response:
            reply = json.load(response)
        if body and "Say OK" not in body.decode():
            exchanges.append((asked, reply))
        return 200, reply

    with Server(relay) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        report = seagent_json(
            *("qa", "run", ROOT / "examples/demo/questions.yaml", "--label=durations"),
            *("--model", setting("MODEL"), "--judge-model", setting("MODEL")),
            *("--context-tokens", 300, "--reply-tokens", 30, "--parameters", '{"seed": 1}'),
        )
    (case,) = report["cases"]
    said = [reply["choices"][0]["message"]["content"] for _, reply in exchanges]
    assert [turn["answer"] for turn in case["turns"]] == said[:2]
    for turn, (request, _), text in zip(case["turns"], exchanges[2:], said[2:], strict=True):
        shown, mark = json.loads(request["messages"][1]["content"]), json.loads(text)
        assert (shown["answer"], shown["reference"]) == (turn["answer"], turn["answer_summary"])
        assert (turn["judgement"], turn["judge_reason"]) == (mark["verdict"], mark["reason"])
    counted = sum(reply["usage"]["prompt_tokens"] for _, reply in exchanges)
    assert (report["usage"]["calls"], report["usage"]["input_tokens"]) == (4, counted)


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
async def test_a_real_model_server_over_each_api(setting, api):
    url = setting("MODEL_URL")
    providers = Providers(load_settings(openai_base_url=url, anthropic_base_url=url, model_api=api))
    model = providers.model(setting("MODEL"), reply_tokens=16, parameters='{"temperature": 0}')
    talk = [Message("user", "The capital of France is which city? Explain at length.")]
    first = await model.reply(talk)
    assert ("Paris" in first.text, first.usage.output_tokens, first.warnings) == (True, 16, ())
    called = Message("assistant", calls=[Call("c1", "bash", {"command": "ls"})])
    talk += [first.message, Message("user", "Look."), called, Message("tool", "a.py", call_id="c1")]
    assert (await model.reply(talk, TOOLS)).usage.input_tokens > first.usage.input_tokens
    with pytest.raises(ContextOverflowError):
        await model.reply([Message("user", "word " * 10_000)])
    await providers.close()
