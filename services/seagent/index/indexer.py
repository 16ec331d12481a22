"""Builds a snapshot's corpus from parsed blobs, parsing only those not seen before."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from weakref import WeakValueDictionary

from cachetools import LRUCache

from seagent.core.errors import NotFoundError
from seagent.core.git import tree_path
from seagent.core.limits import MIB
from seagent.core.locks import locked
from seagent.core.messages import batches
from seagent.core.settings import Settings
from seagent.index.blobs import BlobCache
from seagent.index.corpus import Corpus
from seagent.index.parsing import Columns
from seagent.index.worker import Worker
from seagent.languages.grammars import language_of
from seagent.languages.roles import is_generated
from seagent.sdk.snapshots import SnapshotReader, is_ordinary
from seagent.v1.snapshot_pb2 import FILE_KIND_ABSENT, File, Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

FORMAT_VERSION = 2  # raise this when chunks or terms change
MAX_FILE_BYTES = MIB
_BATCH_BYTES = 16 * MIB
_LEAST_BYTES = 2048  # a file counts as at least this, so that a batch stays within a call's limit
_MEMORY_BYTES = 256 * MIB  # for corpora. A larger one is kept alone.
_MAX_ABSENT = 0.5  # Snapshot has warned of them. Past this share, a ranking means nothing.

Key = tuple[str, str, str]  # repository, commit and folder


class Indexer:
    def __init__(self, settings: Settings, snapshots: SnapshotServiceStub) -> None:
        self._home = settings.home
        self._snapshots = snapshots
        self._blobs = BlobCache(settings.home, "blobs", FORMAT_VERSION, Columns)
        self._worker = Worker()
        self._last: dict[str, Columns] = {}  # the next commit is likely to share most of them
        self._corpora = LRUCache[Key, Corpus](_MEMORY_BYTES, lambda c: min(c.size, _MEMORY_BYTES))
        self._building = WeakValueDictionary[Key, asyncio.Lock]()
        self._builds = asyncio.Semaphore(3)  # enough for one to read while another parses
        self._parsing = asyncio.Lock()

    async def corpus(self, snapshot: Snapshot, folder: str) -> tuple[Corpus, int]:
        """Return the corpus, and how many blobs had to be parsed for it."""
        folder = tree_path(folder)
        key = snapshot.repo, snapshot.commit, folder
        async with self._building.setdefault(key, asyncio.Lock()):
            if corpus := self._corpora.get(key):
                return corpus, 0
            async with self._builds:
                files = list(filter(is_indexed, await self.files(snapshot, folder)))
                corpus, parsed = await self._build(snapshot, files)
            self._corpora[key] = corpus
            return corpus, parsed

    async def read(
        self, snapshot: Snapshot, files: Iterable[File]
    ) -> AsyncIterator[list[tuple[File, bytes]]]:
        """Read files a batch at a time, to bound memory."""
        reader = SnapshotReader(self._snapshots, snapshot)
        for batch in batches(files, lambda file: max(file.size, _LEAST_BYTES), _BATCH_BYTES):
            contents = await reader.blobs(file.blob_id for file in batch)
            yield [(file, contents[file.blob_id]) for file in batch]

    async def prune(self, unused_since: float) -> None:
        self._last = {}
        await asyncio.to_thread(self._blobs.prune, unused_since)

    def close(self) -> None:
        self._worker.close()

    async def files(self, snapshot: Snapshot, folder: str) -> list[File]:
        files = await SnapshotReader(self._snapshots, snapshot).files([folder] if folder else [])
        if folder and not files:
            raise NotFoundError(f"the commit {snapshot.commit[:12]} has no folder {folder[:200]}")
        absent = sum(file.kind == FILE_KIND_ABSENT for file in files)
        if absent > _MAX_ABSENT * len(files):
            raise NotFoundError(
                f"the partial clone lacks {absent:,} of the commit's {len(files):,} files, and "
                "they cannot be fetched. Check the network and the login, or use a full clone."
            )
        return files

    async def _build(self, snapshot: Snapshot, files: list[File]) -> tuple[Corpus, int]:
        keys = list(map(blob_key, files))
        blobs = {key: self._last[key] for key in keys if key in self._last}
        blobs |= await asyncio.to_thread(self._blobs.load, set(keys) - blobs.keys())
        new = {key: file for key, file in zip(keys, files, strict=True) if key not in blobs}
        parsed = 0
        async for batch in self.read(snapshot, new.values()):
            async with self._parsing, locked(self._home, "parsing"):
                parsed += await asyncio.to_thread(self._parse, batch, blobs)
        self._last = blobs
        pairs = zip(files, map(blobs.__getitem__, keys), strict=True)
        return await asyncio.to_thread(Corpus, pairs), parsed

    def _parse(self, batch: list[tuple[File, bytes]], blobs: dict[str, Columns]) -> int:
        """Add a batch to `blobs`. Another call or process may have parsed some meanwhile."""
        blobs |= self._blobs.load([blob_key(file) for file, _ in batch])
        new = {
            blob_key(f): (language_of(f.path), content)
            for f, content in batch
            if blob_key(f) not in blobs
        }
        parsed = dict(zip(new, self._worker.parse(list(new.values())), strict=True))
        self._blobs.add(parsed)
        blobs |= parsed
        return len(parsed)


def is_indexed(file: File) -> bool:
    return is_ordinary(file) and file.size <= MAX_FILE_BYTES and not is_generated(file.path)


def blob_key(file: File) -> str:
    return f"{file.blob_id}.{language_of(file.path)}"
