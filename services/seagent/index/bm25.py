"""BM25 over one snapshot's files and chunks.

The blobs' postings are only laid end to end, and a query scans them. Sorting them would make
a query a little faster, and each new commit much slower.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from seagent.index.blobs import POSTING, ParsedBlob
from seagent.index.terms import count_terms
from seagent.v1.index_pb2 import Phrase

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]

_K1 = 1.2
_K3 = 8.0  # a word's tenth use in a query adds little
_B = 0.75
_FILTER_MASK = 2**18 - 1


class Bm25:
    def __init__(
        self, paths: Sequence[str], blobs: Sequence[ParsedBlob], file_of_chunk: Numbers
    ) -> None:
        postings = np.frombuffer(b"".join(blob.postings.data for blob in blobs), POSTING)
        first_chunks = np.searchsorted(file_of_chunk, np.arange(len(blobs))).astype(np.uint32)
        self._terms = postings["term"].copy()
        self._counts = postings["count"].copy()
        self._chunks = postings["chunk"] + np.repeat(
            first_chunks, np.array([len(blob.postings) for blob in blobs], np.intp)
        )
        self._file_of_chunk = file_of_chunk
        self._chunk_lengths = _sums(self._chunks, self._counts, len(file_of_chunk))
        self._file_lengths = _sums(file_of_chunk, self._chunk_lengths, len(paths))
        named = [
            (term, file)
            for file, path in enumerate(paths)
            for term in count_terms(path.rpartition(".")[0] or path)
        ]
        self._path_terms, self._path_files = np.array(named, np.intp).reshape(-1, 2).T

    def score(self, query: Iterable[Phrase]) -> tuple[Floats, Floats]:
        """Score each file and each chunk."""
        terms, weights = _weighted_terms(query)
        at, term = _matches(self._terms, terms)
        chunk, counts = self._chunks[at].astype(np.intp), self._counts[at].astype(np.float64)
        pairs, pair = np.unique(self._file_of_chunk[chunk] * len(terms) + term, return_inverse=True)
        file, file_term = np.divmod(pairs, len(terms) or 1)

        files = _bm25(file, file_term, _sums(pair, counts, len(pairs)), self._file_lengths, weights)
        chunks = _bm25(chunk, term, counts, self._chunk_lengths, weights)
        at, term = _matches(self._path_terms, terms)
        paths = _bm25(self._path_files[at], term, np.ones(len(at)), np.ones(len(files)), weights)
        return files + paths, chunks + paths[self._file_of_chunk]


def _weighted_terms(query: Iterable[Phrase]) -> tuple[NDArray[np.uint32], Floats]:
    uses: dict[int, float] = defaultdict(float)
    for phrase in query:
        for term, count in count_terms(phrase.text).items():
            uses[term] += count * (abs(phrase.weight) or 1)
    terms = sorted(uses)
    counts = np.array([uses[term] for term in terms])
    return np.array(terms, np.uint32), counts * (_K3 + 1) / (counts + _K3)


def _matches(terms: NDArray[np.integer], wanted: NDArray[np.uint32]) -> tuple[Numbers, Numbers]:
    """Give where the sorted `wanted` terms occur, and which one each occurrence is."""
    likely = np.zeros(_FILTER_MASK + 1, bool)  # spares most postings the binary search
    likely[wanted & _FILTER_MASK] = True
    at = np.flatnonzero(likely[terms & _FILTER_MASK])
    which = np.searchsorted(wanted, terms[at]).clip(max=len(wanted) - 1)
    exact = wanted[which] == terms[at]
    return at[exact], which[exact]


def _bm25(
    document: Numbers, term: Numbers, counts: Floats, lengths: Floats, weights: Floats
) -> Floats:
    holders = np.bincount(term, minlength=len(weights))
    rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5))
    relative_length = lengths[document] * len(lengths) / (lengths.sum() or 1)
    saturation = counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative_length))
    return _sums(document, (weights * rarity)[term] * saturation, len(lengths))


def _sums(groups: NDArray[np.integer], values: NDArray[np.number], size: int) -> Floats:
    return np.bincount(groups, values.astype(np.float64), size).astype(np.float64)
