import pytest

from seagent.core.messages import enum_value
from seagent.core.settings import load_settings
from seagent.llm.registry import Providers
from seagent.v1.model_pb2 import ModelApi


@pytest.fixture(params=["chat", "responses", "messages"])
def api(request):
    return request.param


@pytest.fixture
def connect():
    def model(api="unspecified", name="scripted", **terms):
        return Providers(load_settings()).model(name, enum_value(ModelApi, api), **terms)

    return model
