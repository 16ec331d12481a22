import pytest

from seagent.llm.chat import Chat
from seagent.llm.server import ContextOverflowError, ModelServer
from seagent.runtime.errors import NotReadyError, UnavailableError
from seagent.runtime.settings import load_settings
from tests.support.servers import failure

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
