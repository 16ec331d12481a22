"""Reads a snapshot through its service, joining what arrives in pieces."""

from collections import defaultdict
from collections.abc import Iterable

from seagent.v1 import snapshot_pb2 as pb
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub


class SnapshotReader:
    def __init__(self, stub: SnapshotServiceStub, snapshot: pb.Snapshot) -> None:
        self._stub = stub
        self._snapshot = snapshot

    async def files(self, paths: Iterable[str] = ()) -> list[pb.File]:
        batches = self._stub.ListFiles(pb.ListFilesRequest(snapshot=self._snapshot, paths=paths))
        return [file async for batch in batches for file in batch.files]

    async def blobs(self, blob_ids: Iterable[str]) -> dict[str, bytes]:
        pieces = defaultdict(list)
        request = pb.ReadBlobsRequest(snapshot=self._snapshot, blob_ids=blob_ids)
        async for batch in self._stub.ReadBlobs(request):
            for piece in batch.pieces:
                pieces[piece.blob_id].append(piece.data)
        return {blob_id: b"".join(parts) for blob_id, parts in pieces.items()}


async def resolve_snapshot(stub: SnapshotServiceStub, repo: str, revision: str) -> pb.Snapshot:
    request = pb.ResolveSnapshotRequest(repo=repo, revision=revision)
    return (await stub.ResolveSnapshot(request)).snapshot


def is_ordinary(file: pb.File) -> bool:
    """Tell a file with content of its own from a symbolic link or a submodule."""
    return file.kind in (pb.FILE_KIND_REGULAR, pb.FILE_KIND_EXECUTABLE)
