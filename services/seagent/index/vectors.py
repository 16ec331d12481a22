"""One embedding model's vectors in Milvus, keyed by the text that they stand for."""

import asyncio
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from seagent.core.locks import locked
from seagent.core.messages import content_hash
from seagent.core.settings import Settings, revealed
from seagent.store.milvus import milvus_client

T = TypeVar("T")

FORMAT_VERSION = 2
_OUR_NAME = re.compile(r"chunks_v\d+_[0-9a-f]{24}")
_IDS_PER_CALL = 10_000


class Vectors:
    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._uri = settings.milvus_uri or str(settings.home / "index" / "milvus.db")
        self._token = settings.milvus_token
        self._name = f"chunks_v{FORMAT_VERSION}_{content_hash(settings.embedding_model)[:24]}"

    async def check(self) -> None:
        await self._with_client(self._load)

    async def missing(self, text_ids: Collection[int]) -> set[int]:
        def find(client: Any) -> set[int]:
            ids, stored = list(text_ids), set[int]()
            for start in range(0, len(ids) if self._load(client) else 0, _IDS_PER_CALL):
                rows = client.get(self._name, ids[start : start + _IDS_PER_CALL], ["id"])
                stored.update(row["id"] for row in rows)
            return set(ids) - stored

        return await self._with_client(find)

    async def add(self, vectors: Mapping[int, list[float]]) -> None:
        def insert(client: Any) -> None:
            rows = [{"id": text_id, "vector": vector} for text_id, vector in vectors.items()]
            if not client.has_collection(self._name):
                self._create(client, len(next(iter(vectors.values()))))
                self._load(client)
            client.upsert(self._name, rows)

        await self._with_client(insert)

    async def nearest(
        self, vector: list[float], among: Collection[int], limit: int
    ) -> dict[int, float] | None:
        """Return the cosine similarity of the nearest of the given texts, unless one is missing."""

        def search(client: Any) -> dict[int, float] | None:
            if not self._load(client):
                return None
            # The ids are numbers of our own making; Milvus Lite has no filter parameters.
            wanted = f"id in {list(among)}"
            (counted,) = client.query(self._name, wanted, ["count(*)"])
            (hits,) = client.search(self._name, [vector], wanted, limit)
            whole = counted["count(*)"] >= len(among) and len(hits) == min(limit, len(among))
            return {hit["id"]: hit["distance"] for hit in hits} if whole else None

        return await self._with_client(search) if among else {}

    async def drop_all(self) -> None:
        """Delete every model's vectors. A shared server's other collections stay."""

        def drop(client: Any) -> None:
            for name in filter(_OUR_NAME.fullmatch, client.list_collections()):
                client.drop_collection(name)

        await self._with_client(drop)

    def _create(self, client: Any, dimensions: int) -> None:
        from pymilvus import DataType

        schema = client.create_schema()
        schema.add_field("id", DataType.INT64, is_primary=True)
        schema.add_field("vector", DataType.FLOAT_VECTOR, dim=dimensions)
        # Strong, since a search follows its inserts at once.
        client.create_collection(self._name, schema=schema, consistency_level="Strong")

    def _load(self, client: Any) -> bool:
        """Make the collection searchable, if there is one. A server loads none without an index."""
        if not client.has_collection(self._name):
            return False
        if not client.list_indexes(self._name):
            # Exact: the default, a graph, misses most neighbours once a filter leaves few rows.
            index = client.prepare_index_params("vector", index_type="FLAT", metric_type="COSINE")
            client.create_index(self._name, index)
        client.load_collection(self._name)
        return True

    async def _with_client(self, work: Callable[[Any], T]) -> T:
        if "://" in self._uri:
            return await asyncio.to_thread(self._run, work)
        Path(self._uri).parent.mkdir(parents=True, exist_ok=True)
        async with locked(self._home, "milvus"):  # Milvus Lite admits one process
            return await asyncio.to_thread(self._run, work)

    def _run(self, work: Callable[[Any], T]) -> T:
        with milvus_client(self._uri, revealed(self._token)) as client:
            return work(client)
