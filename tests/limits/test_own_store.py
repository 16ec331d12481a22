"""A URL is read with the server's keys, so none may lead into the server's store."""

import pytest

from seagent.controller.uploads import Uploads
from seagent.core.errors import InvalidInputError
from seagent.core.settings import load_settings
from seagent.evaluation.inputs import Inputs
from seagent.store import Store
from seagent.v1.evaluation_pb2 import DatasetSource, RunSpec
from tests.support.servers import free_port

INSIDE = "S3://bucket//store/runs/r/plan"


@pytest.fixture
def settings(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "key")
    return load_settings(store_url="s3://bucket/store")


async def test_a_dataset(settings):
    with pytest.raises(InvalidInputError, match=r"dataset: .* own store"):
        await Inputs(Store(settings), (), None).dataset(DatasetSource(uri=INSIDE))


@pytest.mark.parametrize(("suite", "answers"), [(INSIDE, ""), ("bundled", INSIDE)])
async def test_an_evaluation_runs_questions(settings, stubs, suite, answers):
    spec = {"dataset": {"uri": suite}, "questions": {"answers": answers}}
    with pytest.raises(InvalidInputError, match="own store"):
        await Uploads(settings, None, stubs).replace_uris(RunSpec(), spec)
