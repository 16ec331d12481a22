"""Search by embeddings. A chunk's text is embedded once for a model, whatever the commit."""

import asyncio
from weakref import WeakSet

from seagent.index.blobs import BlobKey, searchable_text, text_id
from seagent.index.corpus import Corpus, Scores
from seagent.index.indexer import Indexer
from seagent.index.vectors import Vectors
from seagent.languages.chunks import chunk_file
from seagent.llm.embeddings import Embedder
from seagent.llm.server import ModelServer
from seagent.runtime.locks import locked
from seagent.runtime.settings import Settings
from seagent.v1.snapshot_pb2 import Snapshot

_NEAREST = 1000
_TEXTS_PER_INSERT = 1024  # the most that an interruption can lose


class SemanticSearch:
    def __init__(self, settings: Settings, indexer: Indexer) -> None:
        self._home = settings.home
        self._indexer = indexer
        self._server = ModelServer(settings)
        self._embedder = Embedder(self._server, settings.embedding_model)
        self._vectors = Vectors(settings)
        self._embedded: WeakSet[Corpus] = WeakSet()

    async def check(self) -> None:
        await self._embedder.check()

    async def scores(self, snapshot: Snapshot, corpus: Corpus, query: str) -> Scores:
        await self.prepare(snapshot, corpus)
        (vector,) = await self._embedder.embed([query])
        text_ids = {chunk.text_id for chunk in corpus.chunks}
        return corpus.semantic_scores(await self._vectors.nearest(vector, text_ids, _NEAREST))

    async def prepare(self, snapshot: Snapshot, corpus: Corpus) -> int:
        """Embed the chunks that have no vector yet, and say how many they were."""
        self._embedder.require_model()
        if corpus in self._embedded:
            return 0
        async with locked(self._home, "embedding"):  # so that nobody pays for a text twice
            missing = await self._vectors.missing({chunk.text_id for chunk in corpus.chunks})
            count = len(missing)
            keys = {
                corpus.manifest[corpus.paths[file]]
                for chunk, file in zip(corpus.chunks, corpus.file_of_chunk, strict=True)
                if chunk.text_id in missing
            }
            async for contents in self._indexer.read(snapshot, list(keys)):
                texts = await asyncio.to_thread(_texts, contents)
                ids = list(missing & texts.keys())
                missing -= texts.keys()
                for start in range(0, len(ids), _TEXTS_PER_INSERT):
                    batch = ids[start : start + _TEXTS_PER_INSERT]
                    vectors = await self._embedder.embed([texts[text] for text in batch])
                    await self._vectors.add(dict(zip(batch, vectors, strict=True)))
        self._embedded.add(corpus)
        return count

    async def close(self) -> None:
        await self._server.close()


def _texts(contents: dict[BlobKey, bytes]) -> dict[int, str]:
    texts = (
        searchable_text(chunk)
        for key, content in contents.items()
        for chunk in chunk_file(key.language, content)
    )
    return {text_id(text): text for text in texts}
