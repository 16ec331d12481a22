import asyncio
import tempfile
from collections.abc import AsyncIterator, Collection, Iterator

from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.git import require_revision
from seagent.core.limits import MIB, bounded, require_few
from seagent.core.messages import M, batches, file_pieces
from seagent.core.sanitize import is_inside, without_secrets
from seagent.core.settings import Settings
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.snapshot.repository import MAX_PATH, OBJECT_ID, Repository
from seagent.snapshot.sources import Sources
from seagent.v1 import snapshot_pb2 as pb
from seagent.v1 import snapshot_pb2_grpc as rpc

_MAX_OBJECTS = 10_000
_MAX_COMMITS = 100_000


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
        _require_few_paths(request.paths)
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
        limit = bounded("limit", request.limit, default=1000, most=_MAX_COMMITS)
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

    async def ReadHistory(
        self, request: pb.ReadHistoryRequest, context: Context
    ) -> AsyncIterator[pb.ReadHistoryResponse]:
        _require_inside(request.paths)
        repository = await self._open(request.snapshot)
        first, entries = await asyncio.to_thread(_history, repository, request)
        yield first
        for batch in batches(entries):
            yield pb.ReadHistoryResponse(entries=batch)

    async def ReadPatch(
        self, request: pb.ReadPatchRequest, context: Context
    ) -> AsyncIterator[pb.ReadPatchResponse]:
        _require_inside(request.paths)
        _object_ids("base_commit", [base := request.base_commit])
        repository, newer = await self._open(request.snapshot), request.snapshot.commit
        if not await asyncio.to_thread(repository.commit, base):
            raise NotFoundError(f"the repository has no commit {base}")
        with tempfile.TemporaryFile() as patch:
            await asyncio.to_thread(repository.write_patch, base, newer, request.paths, patch)
            patch.seek(0)
            for data in file_pieces(patch):
                yield pb.ReadPatchResponse(data=data)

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


def _history(
    repository: Repository, request: pb.ReadHistoryRequest
) -> tuple[pb.ReadHistoryResponse, list[pb.HistoryEntry]]:
    newest, without, is_shallow = request.snapshot.commit, [], repository.is_shallow()
    first = pb.ReadHistoryResponse(origin=without_secrets(repository.origin()))
    if request.after:
        require_revision(request.after)
        if after := repository.commit(request.after):
            without.append(after)
        elif is_shallow:
            first.is_cut_short = True
            return first, []
        else:
            name = without_secrets(request.snapshot.repo)
            raise NotFoundError(f"{name} has no commit, branch or tag {request.after}")
    if request.since.seconds > 0:
        without += filter(None, [repository.last_before(newest, request.since.seconds)])
    entries = repository.history(newest, without, request.paths, _MAX_COMMITS + 1)
    if len(entries) > _MAX_COMMITS:
        raise InvalidInputError(f"the range has over {_MAX_COMMITS:,} commits. Narrow it.")
    first.is_cut_short = is_shallow and not all(entry.parents for entry in entries)
    return first, entries


def _require_few_paths(paths: Collection[str]) -> None:
    """They become git's arguments."""
    if len(paths) > _MAX_OBJECTS or len("".join(paths).encode()) > MIB:
        raise InvalidInputError(f"paths: at most {_MAX_OBJECTS:,} and 1 MiB in one call")


def _require_inside(paths: Collection[str]) -> None:
    _require_few_paths(paths)
    if not all(is_inside(path) and len(path) <= MAX_PATH for path in paths):
        raise InvalidInputError("paths must lie below the repository's root")


def _object_ids(field: str, values: Collection[str]) -> Collection[str]:
    require_few(field, values, _MAX_OBJECTS)
    if not all(map(OBJECT_ID.fullmatch, values)):
        raise InvalidInputError(f"{field} must be full git hashes")
    return dict.fromkeys(values)


async def _batches(messages: Iterator[M]) -> AsyncIterator[list[M]]:
    groups = batches(messages)
    while group := await asyncio.to_thread(next, groups, None):
        yield group
