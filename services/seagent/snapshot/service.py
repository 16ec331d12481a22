import asyncio
import tempfile
from collections.abc import AsyncIterator, Collection, Iterator

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB, bounded, require_few
from seagent.core.messages import M, batches, file_pieces
from seagent.core.settings import Settings
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.snapshot.repository import OBJECT_ID, Repository
from seagent.snapshot.sources import Sources
from seagent.v1 import snapshot_pb2 as pb
from seagent.v1 import snapshot_pb2_grpc as rpc

_MAX_OBJECTS = 10_000


class SnapshotService(rpc.SnapshotServiceServicer, Service):
    name = "seagent.v1.SnapshotService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._sources = Sources(settings)

    async def ResolveSnapshot(
        self, request: pb.ResolveSnapshotRequest, context: Context
    ) -> pb.ResolveSnapshotResponse:
        _, commit = await self._sources.resolve(request.repo, request.revision)
        return pb.ResolveSnapshotResponse(snapshot=pb.Snapshot(repo=request.repo, commit=commit))

    async def ListFiles(
        self, request: pb.ListFilesRequest, context: Context
    ) -> AsyncIterator[pb.ListFilesResponse]:
        # They become git's arguments.
        if len(request.paths) > _MAX_OBJECTS or len("".join(request.paths).encode()) > MIB:
            raise InvalidInputError(f"paths: at most {_MAX_OBJECTS:,} and 1 MiB in one call")
        repository = await self._open(request.snapshot)
        async for files in _batches(repository.files(request.snapshot.commit, request.paths)):
            yield pb.ListFilesResponse(files=files)

    async def ReadBlobs(
        self, request: pb.ReadBlobsRequest, context: Context
    ) -> AsyncIterator[pb.ReadBlobsResponse]:
        blob_ids = _object_ids("blob_ids", request.blob_ids)
        repository = await self._open(request.snapshot)
        async for pieces in _batches(repository.blobs(blob_ids)):
            yield pb.ReadBlobsResponse(pieces=pieces)

    async def ListCommits(
        self, request: pb.ListCommitsRequest, context: Context
    ) -> AsyncIterator[pb.ListCommitsResponse]:
        limit = bounded("limit", request.limit, default=1000, most=100_000)
        repository = await self._open(request.snapshot)
        if request.snapshot.without_history:
            return
        async for commits in _batches(repository.commits(request.snapshot.commit, limit)):
            yield pb.ListCommitsResponse(commits=commits)

    async def ListChanges(
        self, request: pb.ListChangesRequest, context: Context
    ) -> AsyncIterator[pb.ListChangesResponse]:
        commits = _object_ids("commits", request.commits)
        repository = await self._open(request.snapshot)
        if request.snapshot.without_history:
            return
        async for changes in _batches(repository.changes(commits)):
            yield pb.ListChangesResponse(changes=changes)

    async def ReadPack(
        self, request: pb.ReadPackRequest, context: Context
    ) -> AsyncIterator[pb.ReadPackResponse]:
        repository = await self._open(request.snapshot)
        with tempfile.TemporaryFile() as pack:
            await asyncio.to_thread(repository.write_pack, request.snapshot.commit, pack)
            pack.seek(0)
            for data in file_pieces(pack):
                yield pb.ReadPackResponse(data=data)

    async def PruneMirrors(
        self, request: pb.PruneMirrorsRequest, context: Context
    ) -> pb.PruneMirrorsResponse:
        freed = await self._sources.prune(request.unused_since.ToNanoseconds() / 1e9)
        return pb.PruneMirrorsResponse(freed_bytes=freed)

    async def _open(self, snapshot: pb.Snapshot) -> Repository:
        if not OBJECT_ID.fullmatch(snapshot.commit):
            raise InvalidInputError("snapshot.commit must be a full hash, from ResolveSnapshot")
        repository, _ = await self._sources.resolve(snapshot.repo, snapshot.commit)
        return repository


def _object_ids(field: str, values: Collection[str]) -> Collection[str]:
    require_few(field, values, _MAX_OBJECTS)
    if not all(map(OBJECT_ID.fullmatch, values)):
        raise InvalidInputError(f"{field} must be full git hashes")
    return dict.fromkeys(values)


async def _batches(messages: Iterator[M]) -> AsyncIterator[list[M]]:
    groups = batches(messages)
    while group := await asyncio.to_thread(next, groups, None):
        yield group
