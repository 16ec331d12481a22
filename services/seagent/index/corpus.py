"""One snapshot's index in memory: its files, their chunks, and lookups by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seagent.index.blobs import BlobKey, ParsedBlob
from seagent.index.bm25 import Bm25
from seagent.languages.roles import role_of
from seagent.v1 import index_pb2 as pb

_MAX_FOUND = 20
_SYMBOLS_PER_FILE = 10


@dataclass(frozen=True)
class Scores:
    """How well each file as a whole, and each chunk, matches a query."""

    files: NDArray[np.float64]
    chunks: NDArray[np.float64]


class Corpus:
    def __init__(
        self, manifest: Mapping[str, BlobKey], blobs: Mapping[BlobKey, ParsedBlob]
    ) -> None:
        self.manifest = {path: key for path, key in manifest.items() if blobs[key].chunks}
        parsed = [blobs[key] for key in self.manifest.values()]
        self.paths = list(self.manifest)
        self.chunks = [chunk for blob in parsed for chunk in blob.chunks]
        self._roles = [role_of(path) for path in self.paths]
        sizes = np.array([len(blob.chunks) for blob in parsed], np.intp)
        self._first_chunk = np.concatenate([[0], np.cumsum(sizes)])
        self.file_of_chunk = np.repeat(np.arange(len(parsed)), sizes)
        self._bm25 = Bm25(self.paths, parsed, self.file_of_chunk)

    def lexical_scores(self, query: Iterable[pb.Phrase]) -> Scores:
        return Scores(*self._bm25.score(query))

    def semantic_scores(self, similarities: Mapping[int, float]) -> Scores:
        """Spread the nearest texts' similarities over their chunks. A file is its best chunk."""
        # Cosines crowd together, so the farthest hit sets the floor, just above no hit at all.
        floor = min(similarities.values(), default=0.0) - 1e-6
        chunks = np.array([similarities.get(c.text_id, floor) - floor for c in self.chunks])
        return Scores(self._best_of_each_file(chunks), chunks)

    def rank(
        self, scores: Scores, role_weights: Mapping[pb.FileRole.ValueType, float], limit: int
    ) -> Iterator[pb.FileMatch]:
        """Order files by the mean of their own score and their best chunk's."""
        weights = np.array([role_weights.get(role, 1.0) for role in self._roles])
        chunks = _scaled(scores.chunks * weights[self.file_of_chunk])
        files = (_scaled(scores.files * weights) + self._best_of_each_file(chunks)) / 2
        for file in _best(files, limit):
            first, stop = self._first_chunk[file : file + 2]
            symbols = [
                pb.SymbolMatch(symbol=self._symbol(first + chunk), score=chunks[first + chunk])
                for chunk in _best(chunks[first:stop], _SYMBOLS_PER_FILE)
            ]
            yield pb.FileMatch(path=self.paths[file], score=files[file], symbols=symbols)

    def find_files(self, query: str) -> list[pb.FoundFile]:
        parts = query.replace("\\", "/").split("/")
        shared = {
            file: _shared_ending(parts, self.paths[file].split("/"))
            for file in self._files_by_name.get(parts[-1], ())
        }
        most = max(shared.values(), default=0)
        return [
            pb.FoundFile(
                query=query, path=self.paths[file], role=self._roles[file], shared_components=most
            )
            for file in [file for file, count in shared.items() if count == most][:_MAX_FOUND]
        ]

    def find_symbols(self, query: str) -> list[pb.FoundSymbol]:
        roles = {
            chunk: self._roles[self.file_of_chunk[chunk]]
            for chunk in self._chunks_by_name.get(query.rpartition(".")[2], ())
            if f".{self.chunks[chunk].name}".endswith(f".{query}")
        }
        source_first = sorted(roles, key=lambda chunk: roles[chunk] != pb.FILE_ROLE_SOURCE)
        return [
            pb.FoundSymbol(query=query, symbol=self._symbol(chunk), role=roles[chunk])
            for chunk in source_first[:_MAX_FOUND]
        ]

    @cached_property
    def _files_by_name(self) -> dict[str, list[int]]:
        files = defaultdict(list)
        for file, path in enumerate(self.paths):
            files[path.rpartition("/")[2]].append(file)
        return files

    @cached_property
    def _chunks_by_name(self) -> dict[str, list[int]]:
        chunks = defaultdict(list)
        for number, chunk in enumerate(self.chunks):
            if chunk.name:
                chunks[chunk.name.rpartition(".")[2]].append(number)
        return chunks

    def _best_of_each_file(self, chunks: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.maximum.reduceat(chunks, self._first_chunk[:-1])

    def _symbol(self, number: int) -> pb.Symbol:
        chunk = self.chunks[number]
        return pb.Symbol(
            path=self.paths[self.file_of_chunk[number]],
            name=chunk.name,
            kind=chunk.kind,
            start_line=chunk.start_line,
            end_line=chunk.end_line,
        )


def _scaled(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    return scores / float(scores.max(initial=0) or 1)


def _best(scores: NDArray[np.float64], limit: int) -> list[int]:
    return [int(at) for at in np.argsort(-scores, kind="stable")[:limit] if scores[at] > 0]


def _shared_ending(one: list[str], other: list[str]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(one), len(other)))
