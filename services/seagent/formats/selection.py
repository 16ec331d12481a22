"""Which of a dataset's ids a user has asked for. It is decided as the rows go by."""

import fnmatch
import hashlib
import heapq
import re
from collections.abc import Collection, Iterable

from seagent.core.errors import InvalidInputError
from seagent.core.limits import require_few
from seagent.v1.evaluation_pb2 import DatasetSource

_MAX_PATTERNS = 1000


class Selection:
    def __init__(self, source: DatasetSource, known: Collection[str] = ()) -> None:
        """An id may itself have a comma or a star. Unless it is `known`, it is taken both ways."""
        if source.sample < 0 or (source.seed and not source.sample):
            raise InvalidInputError("a sample is at least 1, and a seed needs one")
        # Ids say nothing of dates, so a sample of the later rows is taken once those are read.
        self._sample, self._seed = source.sample * (not source.HasField("since")), source.seed
        unknown = set(source.instance_ids).difference(known)
        self._listed = {word for each in unknown for word in _split(each) or [each]}
        self._words = {*source.instance_ids, *self._listed}
        self._patterns = {w: w.replace("[", "[[]") for w in self._listed if {"*", "?"} & {*w}}
        require_few("patterns in instance_ids", self._patterns, _MAX_PATTERNS)
        self._best: list[tuple[int, str]] = []  # a heap of the sample so far
        self.ids: list[str] = []  # all that were offered, in order

    @property
    def is_everything(self) -> bool:
        return not (self._words or self._sample)

    def may_keep(self, instance_id: str) -> bool:
        """Take note of the next row. In a sample, a later row may still take its place."""
        self.ids.append(instance_id)
        if not self._is_named(instance_id):
            return False
        if not self._sample:
            return True
        digest = hashlib.sha256(f"{self._seed} {instance_id}".encode(errors="replace"))
        ranked = int.from_bytes(digest.digest()), instance_id
        if len(self._best) < self._sample:
            heapq.heappush(self._best, ranked)
            return True
        return heapq.heappushpop(self._best, ranked) is not ranked

    def chosen(self) -> set[str]:
        if self._sample:
            return {instance_id for _, instance_id in self._best}
        return set(filter(self._is_named, self.ids))

    def among(self, ids: Iterable[str]) -> set[str]:
        for instance_id in ids:
            self.may_keep(instance_id)
        return self.chosen()

    def unmatched(self) -> list[str]:
        """Return the ids and patterns that no row has."""
        matched = {
            word for word, pattern in self._patterns.items() if fnmatch.filter(self.ids, pattern)
        }
        return sorted(self._listed.difference(self.ids, matched))

    def _is_named(self, instance_id: str) -> bool:
        is_listed = not self._words or instance_id in self._words
        return is_listed or any(fnmatch.fnmatch(instance_id, p) for p in self._patterns.values())


def _split(text: str) -> list[str]:
    return [word for word in re.split(r"\s*,\s*", text.strip()) if word]
