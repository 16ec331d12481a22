"""A Milvus collection with one vector for each text file under a folder."""

import json
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seagent.compat.texts import read_texts
from seagent.compat.vector_cache import Embeddings, identity_of, vectors_of
from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.locks import Lock
from seagent.core.messages import content_hash
from seagent.core.settings import load_settings, revealed
from seagent.store.milvus import milvus_client

FORMAT_VERSION = 1
_COLLECTION = "seagent_files"
_LABEL = "seagent.label"
_ROWS_PER_INSERT = 100

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Document:
    """A file that a search found, with the attributes of LangChain's Document."""

    id: str
    page_content: str
    metadata: dict[str, str]


class VectorStore:
    """What `create_vector_store` returns. It holds Milvus only during a search."""

    def __init__(self, uri: str, embeddings: Embeddings, key: str) -> None:
        self.uri = uri
        self._embeddings = embeddings
        self._key = key

    def similarity_search(self, query: str, k: int = 4) -> list[Document]:
        """Find the files that are most like a text.

        Args:
            query: The text.
            k: How many files to return, from 1 to 16,384.

        Returns:
            The files, nearest first by cosine. The id and metadata["filepath"] are the path.

        Raises:
            seagent.SeagentError: Milvus failed, or the store has been built anew from other files.
        """
        if not 1 <= k <= 16_384:
            raise InvalidInputError(f"k must be from 1 to 16,384, not {k}")
        vector = list(map(float, self._embeddings.embed_query(query)))
        with _opened(self.uri) as client:
            label = _label(client)
            if label.get("key") != self._key:
                raise NotReadyError(f"{self.uri} holds another store by now")
            if not label["files"]:
                return []
            if len(vector) != label["dimensions"]:
                raise InvalidInputError(
                    f"{self.uri} has {label['dimensions']} dimensions, and the query {len(vector)}."
                    " Give each embedder a `model` attribute of its own."
                )
            (hits,) = client.search(_COLLECTION, [vector], limit=k, output_fields=["text"])
        return [Document(h["id"], h["entity"]["text"], {"filepath": h["id"]}) for h in hits]


def create_vector_store(
    source_dir: StrPath, uri: StrPath, embeddings: Embeddings, commit_hash: str | None = None
) -> VectorStore:
    """Put every text file under a folder in a Milvus store, with its relative path as its id.

    A whole store of the same files and embedder is loaded as it is. Any other, such as a
    half-built one, is replaced. No text is embedded twice by one embedder, so a commit that was
    built before is copied to a new uri for nothing.

    Args:
        source_dir: The folder.
        uri: A path that ends in .db, or a Milvus server's URL.
        embeddings: Any object with embed_documents and embed_query, such as LangChain's.
        commit_hash: The commit to take the files from, if the folder is in a clone. The work
            tree is then neither read nor moved. By default the files are read from disk.

    Returns:
        The store.

    Raises:
        seagent.SeagentError: There is no such folder or commit, or Milvus failed. The embedder's
            own errors pass through.
    """
    cache = load_settings().home / "file-vectors"
    return build_vector_store(Path(source_dir), str(uri), embeddings, commit_hash, cache)


def build_vector_store(
    folder: Path, uri: str, embeddings: Embeddings, revision: str | None, cache: Path
) -> VectorStore:
    if "://" not in uri:
        if not uri.endswith(".db"):
            raise InvalidInputError(f"uri must be a Milvus server's, or end in .db: {uri}")
        uri = str(Path(uri).expanduser().resolve())
        Path(uri).parent.mkdir(parents=True, exist_ok=True)
    texts, identity = read_texts(folder, revision, Path(uri)), identity_of(embeddings)
    key = content_hash(identity, *(part for entry in texts.items() for part in entry))
    # One builder at a time for a cache, so that no text is paid for twice.
    with Lock(load_settings().home, f"vectors-{cache.resolve()}"):
        if not _holds(uri, key):
            # Some models refuse an empty text.
            inputs = [text if text.strip() else path for path, text in texts.items()]
            vectors = list(vectors_of(inputs, embeddings, identity, cache))
            with _opened(uri, clear=True) as client:
                _fill(client, key, texts, vectors)
    return VectorStore(uri, embeddings, key)


def _holds(uri: str, key: str) -> bool:
    if Path(uri).is_file():  # a store is a folder
        return False
    with _opened(uri) as client:
        from pymilvus import MilvusException

        with suppress(MilvusException):  # one of its files may be cut short
            return _label(client).get("key") == key
    return False


def _clear(store: Path) -> None:
    """Milvus Lite can neither start on a file, nor drop a collection that is damaged."""
    if not store.is_file():
        shutil.rmtree(store / "collections" / _COLLECTION, ignore_errors=True)
    elif store.stat().st_size:
        renamed = store.rename(f"{store}.{time.time_ns()}.old")
        logging.getLogger(__name__).warning("%s was no store, and is now %s", store, renamed)
    else:
        store.unlink()


def _fill(client: Any, key: str, texts: dict[str, str], vectors: list[list[float]]) -> None:
    from pymilvus import DataType

    dimensions = len(vectors[0]) if vectors else 2
    label = {"version": FORMAT_VERSION, "key": key, "files": len(texts), "dimensions": dimensions}
    schema = client.create_schema()
    schema.add_field("id", DataType.VARCHAR, is_primary=True, max_length=4096)
    schema.add_field("filepath", DataType.VARCHAR, max_length=4096)
    schema.add_field("text", DataType.VARCHAR, max_length=65_535)
    schema.add_field("vector", DataType.FLOAT_VECTOR, dim=dimensions)
    index = client.prepare_index_params()
    index.add_index("vector", index_type="FLAT", metric_type="COSINE")
    if client.has_collection(_COLLECTION):
        client.drop_collection(_COLLECTION)
    client.create_collection(
        _COLLECTION,
        schema=schema,
        index_params=index,
        consistency_level="Strong",
        properties={_LABEL: json.dumps(label)},  # Milvus Lite does not keep a description
    )
    rows = [
        {"id": path, "filepath": path, "text": text, "vector": vector}
        for (path, text), vector in zip(texts.items(), vectors, strict=True)
    ]
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        client.insert(_COLLECTION, rows[start : start + _ROWS_PER_INSERT])


def _label(client: Any) -> dict[str, Any]:
    """Return the collection's label, or {} if the label or any of the rows is missing."""
    with suppress(ValueError, LookupError):
        if client.has_collection(_COLLECTION):
            label: dict[str, Any] = json.loads(
                client.describe_collection(_COLLECTION)["properties"][_LABEL]
            )
            client.load_collection(_COLLECTION)
            (counted,) = client.query(_COLLECTION, "", ["count(*)"])
            if (label["version"], label["files"]) == (FORMAT_VERSION, counted["count(*)"]):
                return label
    return {}


@contextmanager
def _opened(uri: str, clear: bool = False) -> Iterator[Any]:
    settings = load_settings()
    token = revealed(settings.milvus_token) if uri == settings.milvus_uri else ""
    with Lock(settings.home, f"milvus-{content_hash(uri)}"):
        if clear and "://" not in uri:
            _clear(Path(uri))
        with milvus_client(uri, token) as client:
            yield client
