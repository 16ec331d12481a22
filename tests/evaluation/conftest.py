import pytest

from seagent.v1 import evaluation_pb2 as pb
from tests.support.commands import write_jsonl
from tests.support.tasks import upload


@pytest.fixture
def spec_of(stubs, repo, tmp_path):
    """Upload rows, and return a spec that grades their gold patches, unless told otherwise."""

    async def make(*rows, predictions="gold", **more):
        dataset = pb.DatasetSource(uri=await upload(stubs, write_jsonl(tmp_path / "d.jsonl", rows)))
        source = predictions and pb.PredictionSource(uri=predictions)
        return pb.RunSpec(dataset=dataset, predictions=source, **more)

    return make
