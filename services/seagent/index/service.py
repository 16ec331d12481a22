import asyncio
from itertools import chain

import grpc

from seagent.index.indexer import Indexer
from seagent.index.semantic import SemanticSearch
from seagent.runtime.channels import Stubs
from seagent.runtime.errors import InvalidInputError
from seagent.runtime.messages import bounded, require_known
from seagent.runtime.serving import Context, Service
from seagent.runtime.settings import Settings
from seagent.v1 import index_pb2 as pb
from seagent.v1 import index_pb2_grpc as rpc

_MAX_LOOKUPS = 1000


class IndexService(rpc.IndexServiceServicer, Service):
    name = "seagent.v1.IndexService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._embedding_model = settings.embedding_model
        self._indexer = Indexer(settings, stubs.snapshot)
        self._semantic = SemanticSearch(settings, self._indexer)

    def register(self, server: grpc.aio.Server) -> None:
        rpc.add_IndexServiceServicer_to_server(self, server)

    async def close(self) -> None:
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
        corpus, parsed = await self._indexer.corpus(request.snapshot)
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
        corpus, _ = await self._indexer.corpus(request.snapshot)
        if _is_semantic(request.mode):
            text = "\n".join(phrase.text for phrase in request.query)
            scores = await self._semantic.scores(request.snapshot, corpus, text)
        else:
            scores = await asyncio.to_thread(corpus.lexical_scores, request.query)
        weights = {entry.role: entry.weight for entry in request.role_weights}
        return pb.SearchIndexResponse(files=corpus.rank(scores, weights, limit))

    async def FindFiles(
        self, request: pb.FindFilesRequest, context: Context
    ) -> pb.FindFilesResponse:
        _require_few("paths", len(request.paths))
        corpus, _ = await self._indexer.corpus(request.snapshot)
        return pb.FindFilesResponse(files=chain(*map(corpus.find_files, request.paths)))

    async def FindSymbols(
        self, request: pb.FindSymbolsRequest, context: Context
    ) -> pb.FindSymbolsResponse:
        _require_few("names", len(request.names))
        corpus, _ = await self._indexer.corpus(request.snapshot)
        return pb.FindSymbolsResponse(symbols=chain(*map(corpus.find_symbols, request.names)))


def _is_semantic(mode: pb.SearchMode.ValueType) -> bool:
    require_known(pb.SearchMode, mode, "mode")
    return mode == pb.SEARCH_MODE_SEMANTIC


def _require_few(field: str, count: int) -> None:
    if count > _MAX_LOOKUPS:
        raise InvalidInputError(f"{field}: at most {_MAX_LOOKUPS:,} in one call")
