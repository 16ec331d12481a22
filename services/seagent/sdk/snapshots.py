"""Reads a snapshot through its service, joining what arrives in pieces."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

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

    async def contents(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Return the ordinary files at or below these paths."""
        wanted = list(paths)
        files = list(filter(is_ordinary, await self.files(wanted))) if wanted else []
        blobs = await self.blobs(file.blob_id for file in files) if files else {}
        return {file.path: blobs[file.blob_id] for file in files}

    async def history(self, **range_: Any) -> pb.ReadHistoryResponse:
        """Take the fields of a ReadHistoryRequest."""
        whole = pb.ReadHistoryResponse()
        request = pb.ReadHistoryRequest(snapshot=self._snapshot, **range_)
        async for batch in self._stub.ReadHistory(request):
            whole.MergeFrom(batch)
        return whole

    async def patch(self, base_commit: str, paths: Iterable[str]) -> bytes:
        request = pb.ReadPatchRequest(snapshot=self._snapshot, base_commit=base_commit, paths=paths)
        return b"".join([piece.data async for piece in self._stub.ReadPatch(request)])

    async def pack(self) -> bytes:
        pieces = self._stub.ReadPack(pb.ReadPackRequest(snapshot=self._snapshot))
        return b"".join([piece.data async for piece in pieces])


async def resolve_snapshot(stub: SnapshotServiceStub, repo: str, revision: str) -> pb.Snapshot:
    request = pb.ResolveSnapshotRequest(repo=repo, revision=revision)
    return (await stub.ResolveSnapshot(request)).snapshot


def is_ordinary(file: pb.File) -> bool:
    """Tell a file with content of its own from a symbolic link or a submodule."""
    return file.kind in (pb.FILE_KIND_REGULAR, pb.FILE_KIND_EXECUTABLE)
