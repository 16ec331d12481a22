import json
from urllib.request import Request, urlopen

from tests.support.commands import ROOT, seagent_json
from tests.support.servers import Server


def test_a_real_model_server_answers_and_judges(demo, setting, monkeypatch):
    """The model is too small to be right, so the report is held to what it really said."""
    origin, exchanges = setting("MODEL_URL").removesuffix("/v1"), []

    def relay(method, path, headers, body):
        request = Request(origin + path, body or None, {"Content-Type": "application/json"})
        with urlopen(request) as response:
            reply = json.load(response)
        if body and "Say OK" not in body.decode():
            exchanges.append((json.loads(body), reply))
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
