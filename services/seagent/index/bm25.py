"""BM25 over one array of all documents' terms, which each query scans.

Sorting them into postings lists would make a query a little faster, and each new commit much
slower.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]
Bits = NDArray[np.uint64]
Terms = Mapping[int, float]  # a query: each term, and how often it is used

_K3 = 4.0  # a word's tenth use in a query adds little
_BLOCK = 2**15  # terms scanned at once, to stay in the CPU's cache
_FILTER_MASK = 2**18 - 1


@dataclass(frozen=True)
class Matches:
    """Where the terms of some queries occur: one entry for each document and term."""

    documents: Numbers
    terms: Numbers
    counts: NDArray[np.integer]
    lengths: Floats  # of every document
    weights: Floats  # by query and term
    wanted: NDArray[np.uint32]  # the terms, which `terms` and `weights` know by their numbers

    @cached_property
    def rarity(self) -> Floats:
        size, holders = len(self.lengths), np.bincount(self.terms, minlength=len(self.wanted))
        return np.log1p((size - holders + 0.5) / (holders + 0.5)) * (holders > 0)

    def scores(self, k1: float = 1.2, b: float = 0.75) -> Floats:
        """Return each query's score for each document."""
        size = len(self.lengths)
        damping = k1 * (1 - b + b * self.lengths * size / (self.lengths.sum() or 1))
        saturation = self.counts * (k1 + 1) / (self.counts + damping[self.documents])
        return np.array(
            [
                np.bincount(self.documents, weights[self.terms] * saturation, size)
                for weights in self.weights * self.rarity
            ],
            np.float64,
        )

    def telling_terms(self, query: int) -> Numbers:
        """Return the terms that count most for a query, as many as Bits can tell apart."""
        worth = self.weights[query] * self.rarity
        return np.argsort(-worth, kind="stable")[: min(64, np.count_nonzero(worth))]

    def holders(self, terms: Numbers) -> Bits:
        """Return which of the terms each document has."""
        bits, held = np.zeros(len(self.wanted), np.uint64), np.zeros(len(self.lengths), np.uint64)
        bits[terms] = 2 ** np.arange(len(terms), dtype=np.uint64)
        np.add.at(held, self.documents, bits[self.terms])
        return held

    def grouped(self, group_of: Numbers, groups: int) -> "Matches":
        """Merge each group of documents, such as a file's chunks, into one document."""
        width = self.weights.shape[1] or 1
        entries = np.sort((group_of[self.documents] * width + self.terms) << 16 | self.counts)
        firsts = np.flatnonzero(np.diff(entries >> 16, prepend=-1))
        documents, terms = np.divmod(entries[firsts] >> 16, width)
        counts = np.add.reduceat(entries & 0xFFFF, firsts)
        lengths = np.bincount(group_of, self.lengths, groups).astype(np.float64)
        return Matches(documents, terms, counts, lengths, self.weights, self.wanted)


class Documents:
    def __init__(
        self,
        terms: NDArray[np.uint32],
        sizes: NDArray[np.integer],
        counts: NDArray[np.uint16] | None = None,
        lengths: NDArray[np.integer] | None = None,
    ) -> None:
        """Each document has `sizes` distinct terms. Without `counts`, each occurs once."""
        self._terms = terms
        self._counts = counts
        self._owners = np.arange(len(sizes), dtype=np.uint32).repeat(sizes)
        self._lengths = (sizes if lengths is None else lengths).astype(np.float64)

    @classmethod
    def of(cls, documents: Sequence[NDArray[np.uint32]]) -> "Documents":
        """Index a few short documents, given the terms of each, with repeats."""
        lengths = np.array([len(terms) for terms in documents], np.intp)
        terms = np.concatenate([np.empty(0, np.uint32), *documents])
        entries, counts = np.unique(
            np.arange(len(lengths)).repeat(lengths) << 32 | terms, return_counts=True
        )
        sizes = np.bincount(entries >> 32, minlength=len(lengths))
        return cls(entries.astype(np.uint32), sizes, counts.astype(np.uint16), lengths)

    def match(self, queries: Sequence[Terms]) -> Matches:
        terms = sorted(set[int]().union(*queries))
        wanted = np.array(terms, np.uint32)
        likely = np.zeros(_FILTER_MASK + 1, bool)  # spares most terms the binary search
        likely[wanted & _FILTER_MASK] = True
        at = np.concatenate(
            [
                start
                + np.flatnonzero(likely.take(self._terms[start : start + _BLOCK] & _FILTER_MASK))
                for start in range(0, len(self._terms) or 1, _BLOCK)
            ]
        )
        found = self._terms[at]
        which = np.searchsorted(wanted, found).clip(max=len(wanted) - 1)
        exact = wanted[which] == found
        at = at[exact]
        uses = np.array([[query.get(term, 0) for term in terms] for query in queries], np.float64)
        return Matches(
            documents=self._owners[at].astype(np.intp),
            terms=which[exact],
            counts=np.ones(len(at), np.uint16) if self._counts is None else self._counts[at],
            lengths=self._lengths,
            weights=uses * (_K3 + 1) / (uses + _K3),
            wanted=wanted,
        )
