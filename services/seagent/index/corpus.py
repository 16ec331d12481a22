"""One snapshot's index in memory: its files, their chunks, and lookups by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from seagent.core.messages import grouped
from seagent.index.bm25 import Documents, Floats
from seagent.index.parsing import CHUNK, Columns, join
from seagent.index.terms import term_of, terms_of
from seagent.languages.roles import role_of
from seagent.v1 import index_pb2 as pb
from seagent.v1.snapshot_pb2 import File

_MAX_FOUND = 20


class Corpus:
    """Files and chunks are known by their numbers. A file's chunks follow each other."""

    def __init__(self, parsed: Iterable[tuple[File, Columns]]) -> None:
        texts = [(file, columns) for file, columns in parsed if columns.chunks]
        whole = join(columns for _, columns in texts)
        self.files = [file for file, _ in texts]
        self.paths = [file.path for file in self.files]
        self.imports = [columns.imports for _, columns in texts]
        self._names = [columns.names for _, columns in texts]
        self.roles = np.array([_about(path)[0] for path in self.paths], np.intp)
        self.chunks = chunks = np.frombuffer(whole.chunks, CHUNK)
        sizes = np.array([len(columns.chunks) // CHUNK.itemsize for _, columns in texts], np.intp)
        self.first_chunk = np.concatenate([[0], np.cumsum(sizes)])
        self.file_of_chunk = np.arange(len(texts)).repeat(sizes)
        counts = np.frombuffer(whole.counts, "<u2")
        self.words = Documents(_terms(whole.words), chunks["words"], counts, chunks["length"])
        self.name_words = Documents(_terms(whole.name_words), chunks["name_words"])
        self.path_words = Documents.of([_about(path)[1] for path in self.paths])
        self.size = 2 * sum(map(len, whole)) + 1000 * len(texts) + 1  # about its bytes in memory

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        return {path: file for file, path in enumerate(self.paths)}

    def chunks_of(self, file: int) -> slice:
        return slice(self.first_chunk[file], self.first_chunk[file + 1])

    def names_in(self, file: int) -> list[str]:
        return self._names[file].decode().split("\n")[:-1]

    def best_of_each_file(self, chunk_scores: Floats) -> Floats:
        return np.maximum.reduceat(chunk_scores, self.first_chunk[:-1])

    def symbols(self, file: int, chunks: Iterable[int]) -> Iterator[pb.Symbol]:
        names = self.names_in(file)
        for chunk in chunks:
            _, start_line, end_line, kind, *_ = self.chunks[chunk].item()
            name = names[chunk - self.first_chunk[file]]
            yield pb.Symbol(
                path=self.paths[file],
                name=name,
                kind=kind,
                start_line=start_line,
                end_line=end_line,
            )

    def find_files(self, query: str) -> list[pb.FoundFile]:
        parts = query.replace("\\", "/").split("/")
        shared = {
            file: _shared_ending(parts, self.paths[file].split("/"))
            for file in self._files_by_name.get(parts[-1], ())
        }
        most = max(shared.values(), default=0)
        return [
            pb.FoundFile(
                query=query, path=self.paths[file], role=self.roles[file], shared_components=most
            )
            for file in [file for file, count in shared.items() if count == most][:_MAX_FOUND]
        ]

    def find_symbols(self, query: str) -> list[pb.FoundSymbol]:
        namesakes = np.flatnonzero(self._name_ids == term_of(query.rpartition(".")[2]))
        by_file = defaultdict(list)
        for chunk, file in zip(namesakes.tolist(), self.file_of_chunk[namesakes], strict=True):
            by_file[file].append(chunk)
        found: list[pb.FoundSymbol] = []
        written = f"{query}\n".encode()
        for file in sorted(by_file, key=lambda file: self.roles[file] != pb.FILE_ROLE_SOURCE):
            if query and len(found) < _MAX_FOUND and written in self._names[file]:
                found += [
                    pb.FoundSymbol(query=query, symbol=symbol, role=self.roles[file])
                    for symbol in self.symbols(file, by_file[file])
                    if f".{symbol.name}".endswith(f".{query}")
                ]
        return found[:_MAX_FOUND]

    @cached_property
    def _name_ids(self) -> NDArray[np.uint32]:
        return self.chunks["name_id"].copy()

    @cached_property
    def _files_by_name(self) -> dict[str, list[int]]:
        return grouped(range(len(self.paths)), lambda file: self.paths[file].rpartition("/")[2])


@lru_cache(maxsize=100_000)  # commits share their paths
def _about(path: str) -> tuple[pb.FileRole.ValueType, NDArray[np.uint32]]:
    return role_of(path), terms_of((path.rpartition(".")[0] or path).encode())


def _terms(column: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(column, "<u4")


def _shared_ending(one: list[str], other: list[str]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(one), len(other)))
