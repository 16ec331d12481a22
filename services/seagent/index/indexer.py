"""Builds a snapshot's corpus from parsed blobs, parsing only those not seen before."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from seagent.index.blobs import BlobCache, BlobKey
from seagent.index.corpus import Corpus
from seagent.languages.chunks import language_of
from seagent.languages.roles import is_generated
from seagent.runtime.messages import MIB
from seagent.runtime.settings import Settings
from seagent.runtime.snapshots import SnapshotReader, is_ordinary
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

MAX_FILE_BYTES = MIB
_BLOBS_AT_ONCE = 200
_CORPORA_IN_MEMORY = 8


class Indexer:
    def __init__(self, settings: Settings, snapshots: SnapshotServiceStub) -> None:
        self._snapshots = snapshots
        self._blobs = BlobCache(settings.home)
        self._corpora: dict[str, Corpus] = {}  # by commit, the last used last
        # One build at a time: commits share most blobs, and parsing holds the GIL anyway.
        self._building = asyncio.Lock()

    async def corpus(self, snapshot: Snapshot) -> tuple[Corpus, int]:
        """Give the corpus, and how many blobs had to be parsed for it."""
        if corpus := self._recall(snapshot):
            return corpus, 0
        manifest = {
            file.path: BlobKey(file.blob_id, language_of(file.path))
            for file in await SnapshotReader(self._snapshots, snapshot).files()
            if is_ordinary(file) and file.size <= MAX_FILE_BYTES and not is_generated(file.path)
        }
        async with self._building:
            if corpus := self._recall(snapshot):
                return corpus, 0
            blobs = await asyncio.to_thread(self._blobs.load, set(manifest.values()))
            new = list(set(manifest.values()) - blobs.keys())
            async for contents in self.read(snapshot, new):
                blobs |= await asyncio.to_thread(self._blobs.add, contents)
            corpus = await asyncio.to_thread(Corpus, manifest, blobs)
            self._corpora[snapshot.commit] = corpus
            if len(self._corpora) > _CORPORA_IN_MEMORY:
                del self._corpora[next(iter(self._corpora))]
            return corpus, len(new)

    async def read(
        self, snapshot: Snapshot, keys: Sequence[BlobKey]
    ) -> AsyncIterator[dict[BlobKey, bytes]]:
        """Read blobs a batch at a time, to bound memory."""
        reader = SnapshotReader(self._snapshots, snapshot)
        for start in range(0, len(keys), _BLOBS_AT_ONCE):
            batch = keys[start : start + _BLOBS_AT_ONCE]
            contents = await reader.blobs(key.blob_id for key in batch)
            yield {key: contents[key.blob_id] for key in batch}

    def _recall(self, snapshot: Snapshot) -> Corpus | None:
        corpus = self._corpora.pop(snapshot.commit, None)
        if corpus:
            self._corpora[snapshot.commit] = corpus
        return corpus
