import pytest
from structlog.testing import capture_logs

from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.v1.index_pb2 import FindFilesRequest
from seagent.v1.snapshot_pb2 import ReadPackRequest
from tests.snapshot.test_snapshots import everything_in
from tests.support.calls import drained, refusal

BIG = b"x = 1\n" * 1000


@pytest.fixture
def clone_with(repo, tmp_path):
    repo.commit({"small.py": "y = 2\n", "src/big.py": BIG})
    repo.git("config", "uploadpack.allowFilter", "true")

    def clone(leaving_out):
        folder = tmp_path / leaving_out
        options = "--quiet", "--no-checkout", f"--filter={leaving_out}"
        repo.git("clone", *options, f"file://{repo.path}", folder)
        return folder

    return clone


@pytest.mark.parametrize("leaving_out", ["blob:limit=1k", "blob:none", "tree:0"])
async def test_what_a_clone_lacks_is_fetched_and_kept_elsewhere(stubs, clone_with, leaving_out):
    before = everything_in(clone := clone_with(leaving_out))
    snapshot = await resolve_snapshot(stubs.snapshot, str(clone), "")
    reader = SnapshotReader(stubs.snapshot, snapshot)
    (file,) = await reader.files(["src"])
    assert await reader.blobs([file.blob_id]) == {file.blob_id: BIG}
    assert await drained(stubs.snapshot.ReadPack(ReadPackRequest(snapshot=snapshot)))
    assert everything_in(clone) == before


async def test_without_its_origin_a_clone_serves_what_it_has(stubs, repo, clone_with, tmp_path):
    async def indexed(clone):
        snapshot = await resolve_snapshot(stubs.snapshot, str(clone), "")
        request = FindFilesRequest(snapshot=snapshot, paths=["small.py", "src/big.py"])
        return [file.path for file in (await stubs.index.FindFiles(request)).files]

    most, nothing = clone_with("blob:limit=1k"), clone_with("blob:none")
    repo.path.rename(tmp_path / "gone")
    with capture_logs() as logged:
        assert await indexed(most) == ["small.py"]
    assert any("partial clone lacks" in entry["event"] for entry in logged)
    assert "cannot be fetched" in await refusal(indexed(nothing), "NOT_FOUND")
