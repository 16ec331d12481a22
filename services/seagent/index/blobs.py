"""What the index knows of each blob, kept on disk so that a blob is parsed once."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seagent.index.terms import count_terms
from seagent.languages.chunks import Chunk, chunk_file
from seagent.runtime.errors import UnavailableError
from seagent.v1.index_pb2 import SymbolKind

# Raise this when chunks or terms change. The index is only a cache, so a new one starts empty.
FORMAT_VERSION = 1

POSTING = np.dtype([("term", "<u4"), ("chunk", "<u4"), ("count", "<u2")])


class BlobKey(NamedTuple):
    blob_id: str
    language: str


class Outline(NamedTuple):
    """A chunk without its text."""

    name: str
    kind: SymbolKind.ValueType
    start_line: int
    end_line: int
    text_id: int


@dataclass(frozen=True)
class ParsedBlob:
    chunks: list[Outline]
    postings: NDArray[np.void]  # of POSTING


def searchable_text(chunk: Chunk) -> str:
    """Give what is indexed for a chunk. The path is left out, so that a move costs nothing."""
    return f"{chunk.name}\n{chunk.text}"


def text_id(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def parse_blob(language: str, content: bytes) -> ParsedBlob:
    outlines, postings = [], []
    for number, chunk in enumerate(chunk_file(language, content)):
        text = searchable_text(chunk)
        outlines.append(
            Outline(chunk.name, chunk.kind, chunk.start_line, chunk.end_line, text_id(text))
        )
        postings += [(term, number, min(n, 0xFFFF)) for term, n in count_terms(text).items()]
    return ParsedBlob(outlines, np.array(postings, POSTING))


class BlobCache:
    def __init__(self, home: Path) -> None:
        self._path = home / "index" / f"blobs-v{FORMAT_VERSION}.sqlite"

    def load(self, keys: Iterable[BlobKey]) -> dict[BlobKey, ParsedBlob]:
        """Give those of the blobs that have been parsed."""
        query = "SELECT chunks, postings FROM blobs WHERE blob_id = ? AND language = ?"
        with self._transaction() as database:
            database.execute("BEGIN")  # one read lock for all of them
            return {
                key: ParsedBlob(
                    list(map(Outline._make, json.loads(row[0]))), np.frombuffer(row[1], POSTING)
                )
                for key in keys
                if (row := database.execute(query, key).fetchone())
            }

    def add(self, contents: dict[BlobKey, bytes]) -> dict[BlobKey, ParsedBlob]:
        parsed = {key: parse_blob(key.language, content) for key, content in contents.items()}
        with self._transaction() as database:
            database.executemany(
                "INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)",
                [(*key, json.dumps(b.chunks), b.postings.tobytes()) for key, b in parsed.items()],
            )
        return parsed

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=120)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS blobs "
                    "(blob_id, language, chunks, postings, PRIMARY KEY (blob_id, language))"
                )
                yield database
        except sqlite3.Error as error:
            raise UnavailableError(f"the index at {self._path}: {error}") from None
