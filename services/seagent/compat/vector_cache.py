"""Caches vectors on disk by embedder and text, so that no text is paid for twice."""

import re
import sqlite3
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

from seagent.core.errors import InvalidInputError
from seagent.core.messages import content_hash

FORMAT_VERSION = 1
_BATCH = 32
_VECTOR_SETTING = re.compile(r"dim|^size$|width|seed|normali[sz]e")
_IRRELEVANT = re.compile(r"(^|_)(last|query|api_key)(_|$)")  # to a document's vector


class Embeddings(Protocol):
    """Turns texts into vectors, as LangChain's embedders do."""

    def embed_documents(self, texts: list[str], /) -> list[list[float]]: ...

    def embed_query(self, text: str, /) -> list[float]: ...


def identity_of(embeddings: Embeddings, depth: int = 3) -> str:
    """Tell embedders apart without calling them: by class, settings and the embedders they wrap.

    Numbers count only if their names suggest that they affect vectors: others may be counters.
    """
    kind = type(embeddings)
    named = {name: getattr(embeddings, name, None) for name in ("model", "model_name")}
    attributes = {**vars(kind), **getattr(embeddings, "__dict__", {}), **named}
    return content_hash(kind.__qualname__, *sorted(_settings(attributes, depth)))


def _settings(attributes: dict[str, Any], depth: int) -> Iterator[str]:
    for name, value in attributes.items():
        if name.startswith("__") or _IRRELEVANT.search(name):
            continue
        if isinstance(value, str) or (isinstance(value, int) and _VECTOR_SETTING.search(name)):
            yield f"{name}={value!a}"
        elif depth and isinstance(value, dict) and name.endswith("kwargs"):
            yield from (f"{name}.{each}" for each in _settings(value, depth - 1))
        elif depth and hasattr(type(value), "embed_documents"):
            yield f"{name}={identity_of(value, depth - 1)}"


def vectors_of(
    texts: Sequence[str], embeddings: Embeddings, identity: str, folder: Path
) -> Iterator[list[float]]:
    """Return each text's vector, embedding only the new ones. Each batch is kept as it arrives."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"vectors-v{FORMAT_VERSION}.sqlite"
    with closing(sqlite3.connect(file, timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")

        def cached(key: str) -> bytes:
            row = cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
            return bytes(row[0]) if row else b""

        keys = [content_hash(identity, text) for text in texts]
        new = list({k: t for k, t in zip(keys, texts, strict=True) if not cached(k)}.items())
        for start in range(0, len(new), _BATCH):
            batch = dict(new[start : start + _BATCH])
            vectors = embeddings.embed_documents(list(batch.values()))
            if len(vectors) != len(batch):
                raise InvalidInputError(
                    f"embed_documents gave {len(vectors)} vectors for {len(batch)} texts"
                )
            with cache:
                rows = zip(batch, (array("f", each).tobytes() for each in vectors), strict=True)
                cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        for key in keys:
            yield array("f", cached(key)).tolist()
