import asyncio
import tempfile
from collections.abc import AsyncIterator

import grpc

from seagent.runtime.channels import Stubs
from seagent.runtime.errors import InvalidInputError
from seagent.runtime.messages import batches, file_pieces
from seagent.runtime.serving import Context, Service
from seagent.runtime.settings import Settings
from seagent.snapshot.repository import OBJECT_ID, Repository
from seagent.snapshot.sources import Sources
from seagent.v1 import snapshot_pb2 as pb
from seagent.v1 import snapshot_pb2_grpc as rpc

_MAX_BLOBS = 10_000


class SnapshotService(rpc.SnapshotServiceServicer, Service):
    name = "seagent.v1.SnapshotService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._sources = Sources(settings)

    def register(self, server: grpc.aio.Server) -> None:
        rpc.add_SnapshotServiceServicer_to_server(self, server)

    async def ResolveSnapshot(
        self, request: pb.ResolveSnapshotRequest, context: Context
    ) -> pb.ResolveSnapshotResponse:
        _, commit = await self._sources.resolve(request.repo, request.revision)
        return pb.ResolveSnapshotResponse(snapshot=pb.Snapshot(repo=request.repo, commit=commit))

    async def ListFiles(
        self, request: pb.ListFilesRequest, context: Context
    ) -> AsyncIterator[pb.ListFilesResponse]:
        repository = await self._open(request.snapshot)
        groups = batches(repository.files(request.snapshot.commit))
        while files := await asyncio.to_thread(next, groups, None):
            yield pb.ListFilesResponse(files=files)

    async def ReadBlobs(
        self, request: pb.ReadBlobsRequest, context: Context
    ) -> AsyncIterator[pb.ReadBlobsResponse]:
        if len(request.blob_ids) > _MAX_BLOBS:
            raise InvalidInputError(f"blob_ids: at most {_MAX_BLOBS:,} in one call")
        if not all(map(OBJECT_ID.fullmatch, request.blob_ids)):
            raise InvalidInputError("blob_ids must be full git hashes")
        repository = await self._open(request.snapshot)
        groups = batches(repository.blobs(dict.fromkeys(request.blob_ids)))
        while pieces := await asyncio.to_thread(next, groups, None):
            yield pb.ReadBlobsResponse(pieces=pieces)

    async def ReadPack(
        self, request: pb.ReadPackRequest, context: Context
    ) -> AsyncIterator[pb.ReadPackResponse]:
        repository = await self._open(request.snapshot)
        with tempfile.TemporaryFile() as pack:
            await asyncio.to_thread(repository.write_pack, request.snapshot.commit, pack)
            pack.seek(0)
            for data in file_pieces(pack):
                yield pb.ReadPackResponse(data=data)

    async def _open(self, snapshot: pb.Snapshot) -> Repository:
        if not OBJECT_ID.fullmatch(snapshot.commit):
            raise InvalidInputError("snapshot.commit must be a full hash, from ResolveSnapshot")
        repository, _ = await self._sources.resolve(snapshot.repo, snapshot.commit)
        return repository
