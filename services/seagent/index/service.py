import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import chain

from seagent.core.disk import size_on_disk
from seagent.core.limits import bounded, require_few
from seagent.core.messages import batches, require_known
from seagent.core.settings import Settings
from seagent.index.corpus import Corpus
from seagent.index.history import History
from seagent.index.indexer import Indexer
from seagent.index.matches import best_files, scored_files
from seagent.index.name_checks import NameChecker
from seagent.index.scores import Scores, score_text
from seagent.index.semantic import SemanticSearch
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.v1 import index_pb2 as pb
from seagent.v1 import index_pb2_grpc as rpc
from seagent.v1.snapshot_pb2 import Snapshot

_MAX_LOOKUPS = 1000
_MAX_QUERIES = 20


class IndexService(rpc.IndexServiceServicer, Service):
    name = "seagent.v1.IndexService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._embedding_model = settings.embedding_model
        self._indexer = Indexer(settings, stubs.snapshot)
        self._semantic = SemanticSearch(settings, self._indexer)
        self._names = NameChecker(settings.home, self._indexer)
        self._folder = settings.home / "index"
        self._scorers: dict[int, History | SemanticSearch] = {
            pb.ASPECT_HISTORY: History(stubs.snapshot),
            pb.ASPECT_MEANING: self._semantic,
        }

    async def close(self) -> None:
        self._indexer.close()
        await self._semantic.close()

    async def CheckSearch(
        self, request: pb.CheckSearchRequest, context: Context
    ) -> pb.CheckSearchResponse:
        if not _is_semantic(request.mode):
            return pb.CheckSearchResponse()
        await self._semantic.check()
        return pb.CheckSearchResponse(embedding_model=self._embedding_model)

    async def BuildIndex(
        self, request: pb.BuildIndexRequest, context: Context
    ) -> pb.BuildIndexResponse:
        corpus, parsed = await self._indexer.corpus(request.snapshot, request.folder)
        response = pb.BuildIndexResponse(
            files=len(corpus.paths), chunks=len(corpus.chunks), parsed_blobs=parsed
        )
        if _is_semantic(request.mode):
            response.embedded_chunks = await self._semantic.prepare(request.snapshot, corpus)
        return response

    async def SearchIndex(
        self, request: pb.SearchIndexRequest, context: Context
    ) -> pb.SearchIndexResponse:
        limit = bounded("limit", request.limit, default=10, most=1000)
        lexical = [pb.ASPECT_WORDS, pb.ASPECT_PATH]
        aspects = [pb.ASPECT_MEANING] if _is_semantic(request.mode) else lexical
        queries = [pb.Query(aspect=aspect, phrases=request.query) for aspect in aspects]
        corpus, _ = await self._indexer.corpus(request.snapshot, request.folder)
        scores = await self._scores(request.snapshot, corpus, queries)
        weights = {int(entry.role): entry.weight for entry in request.role_weights}
        return pb.SearchIndexResponse(files=best_files(corpus, scores, weights, limit))

    async def ScoreFiles(
        self, request: pb.ScoreFilesRequest, context: Context
    ) -> AsyncIterator[pb.ScoreFilesResponse]:
        limit = bounded("limit", request.limit, default=100, most=1000)
        require_few("paths", request.paths, _MAX_LOOKUPS)
        require_few("queries", request.queries, _MAX_QUERIES)
        corpus, _ = await self._indexer.corpus(request.snapshot, request.folder)
        scores = await self._scores(request.snapshot, corpus, request.queries)
        words = [pb.QueryWords(words=each.words) for each in scores]
        for files in batches(scored_files(corpus, scores, limit, request.paths)):
            yield pb.ScoreFilesResponse(files=files, words=words)

    async def FindFiles(
        self, request: pb.FindFilesRequest, context: Context
    ) -> pb.FindFilesResponse:
        require_few("paths", request.paths, _MAX_LOOKUPS)
        corpus, _ = await self._indexer.corpus(request.snapshot, request.folder)
        return pb.FindFilesResponse(files=chain(*map(corpus.find_files, request.paths)))

    async def FindSymbols(
        self, request: pb.FindSymbolsRequest, context: Context
    ) -> pb.FindSymbolsResponse:
        require_few("names", request.names, _MAX_LOOKUPS)
        corpus, _ = await self._indexer.corpus(request.snapshot, request.folder)
        return pb.FindSymbolsResponse(symbols=chain(*map(corpus.find_symbols, request.names)))

    async def CheckNames(
        self, request: pb.CheckNamesRequest, context: Context
    ) -> pb.CheckNamesResponse:
        return pb.CheckNamesResponse(names=await self._names.check(request))

    async def PruneIndex(
        self, request: pb.PruneIndexRequest, context: Context
    ) -> pb.PruneIndexResponse:
        before = await asyncio.to_thread(size_on_disk, self._folder)
        for cache in (self._indexer, self._names):
            await cache.prune(request.unused_since.ToNanoseconds() / 1e9)
        if request.vectors:
            await self._semantic.forget()
        after = await asyncio.to_thread(size_on_disk, self._folder)
        return pb.PruneIndexResponse(freed_bytes=max(0, before - after))

    async def _scores(
        self, snapshot: Snapshot, corpus: Corpus, queries: Sequence[pb.Query]
    ) -> list[Scores]:
        async def of_aspect(aspect: int) -> Iterator[Scores]:
            require_known(pb.Aspect, aspect, "aspect")
            alike = [query for query in queries if query.aspect == aspect]
            if scorer := self._scorers.get(aspect):
                return iter([await scorer.scores(snapshot, corpus, query) for query in alike])
            return iter(await asyncio.to_thread(score_text, corpus, aspect, alike))

        aspects = {query.aspect for query in queries}
        found = dict(zip(aspects, await asyncio.gather(*map(of_aspect, aspects)), strict=True))
        return [next(found[query.aspect]) for query in queries]


def _is_semantic(mode: pb.SearchMode.ValueType) -> bool:
    require_known(pb.SearchMode, mode, "mode")
    return mode == pb.SEARCH_MODE_SEMANTIC
