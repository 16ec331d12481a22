"""Search by embeddings. A chunk's text is embedded once for a model, whatever the commit."""

import asyncio
from weakref import WeakSet

import numpy as np

from seagent.core.errors import NotReadyError, UnavailableError
from seagent.core.locks import locked
from seagent.core.settings import Settings
from seagent.index.corpus import Corpus
from seagent.index.indexer import Indexer
from seagent.index.parsing import searchable_text, text_id
from seagent.index.scores import Scores
from seagent.index.vectors import Vectors
from seagent.languages.chunks import chunk_file
from seagent.languages.grammars import language_of
from seagent.llm.embeddings import Embedder
from seagent.v1.index_pb2 import Query
from seagent.v1.snapshot_pb2 import File, Snapshot

_NEAREST = 1000
_TEXTS_PER_INSERT = 1024  # the most that an interruption can lose


class SemanticSearch:
    def __init__(self, settings: Settings, indexer: Indexer) -> None:
        self._home = settings.home
        self._indexer = indexer
        self._embedder = Embedder(settings)
        self._vectors = Vectors(settings)
        self._embedded: WeakSet[Corpus] = WeakSet()

    async def check(self) -> None:
        """Raise NotReadyError unless the model and Milvus can be used."""
        self._embedder.require_model()
        try:
            await self._embedder.embed(["check"])
            await self._vectors.check()
        except UnavailableError as error:
            raise NotReadyError(str(error)) from None

    async def scores(self, snapshot: Snapshot, corpus: Corpus, query: Query) -> Scores:
        """Score the nearest chunks by their similarity, and a file by its best chunk."""
        await self.prepare(snapshot, corpus)
        (vector,) = await self._embedder.embed(["\n".join(each.text for each in query.phrases)])
        text_ids = corpus.chunks["text_id"].tolist()
        nearest = await self._vectors.nearest(vector, set(text_ids), _NEAREST)
        if nearest is None:  # vectors were deleted meanwhile
            self._embedded.discard(corpus)
            await self.prepare(snapshot, corpus)
            nearest = await self._vectors.nearest(vector, set(text_ids), _NEAREST)
        if nearest is None:
            raise UnavailableError("Milvus does not find all the vectors that it was just given")
        # Cosines crowd together, so the farthest hit sets the floor, just above no hit at all.
        floor = min(nearest.values(), default=0.0) - 1e-6
        chunks = np.array([nearest.get(each, floor) - floor for each in text_ids])
        return Scores(corpus.best_of_each_file(chunks), chunks)

    async def prepare(self, snapshot: Snapshot, corpus: Corpus) -> int:
        """Embed the chunks that have no vector yet, and return their number."""
        self._embedder.require_model()
        if corpus in self._embedded:
            return 0
        async with locked(self._home, "embedding"):  # so that nobody pays for a text twice
            text_ids = corpus.chunks["text_id"]
            missing = await self._vectors.missing(set(text_ids.tolist()))
            count = len(missing)
            holders = np.unique(corpus.file_of_chunk[np.isin(text_ids, list(missing))])
            async for contents in self._indexer.read(snapshot, [corpus.files[f] for f in holders]):
                texts = await asyncio.to_thread(_texts, contents)
                ids = list(missing & texts.keys())
                missing -= texts.keys()
                for start in range(0, len(ids), _TEXTS_PER_INSERT):
                    batch = ids[start : start + _TEXTS_PER_INSERT]
                    vectors = await self._embedder.embed([texts[text] for text in batch])
                    await self._vectors.add(dict(zip(batch, vectors, strict=True)))
        self._embedded.add(corpus)
        return count

    async def forget(self) -> None:
        async with locked(self._home, "embedding"):
            self._embedded.clear()
            await self._vectors.drop_all()

    async def close(self) -> None:
        await self._embedder.close()


def _texts(contents: list[tuple[File, bytes]]) -> dict[int, str]:
    texts = (
        searchable_text(chunk)
        for file, content in contents
        for chunk in chunk_file(language_of(file.path), content)
    )
    return {text_id(text): text.decode(errors="replace") for text in texts}
