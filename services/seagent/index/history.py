"""Scores files by the messages of the commits that changed them, up to the snapshot's own."""

from weakref import WeakKeyDictionary

import numpy as np

from seagent.index.bm25 import Documents
from seagent.index.corpus import Corpus
from seagent.index.scores import Scores, query_terms
from seagent.index.terms import terms_of
from seagent.v1 import snapshot_pb2 as pb
from seagent.v1.index_pb2 import FILE_ROLE_SOURCE, Query
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

_COMMITS = 1000
_NEAREST = 20  # only these are diffed, since a diff costs far more than a message
_MAX_FILES = 30  # a larger commit's message says little about any one file


class History:
    def __init__(self, snapshots: SnapshotServiceStub) -> None:
        self._snapshots = snapshots
        self._messages = WeakKeyDictionary[Corpus, tuple[list[str], Documents]]()

    async def scores(self, snapshot: pb.Snapshot, corpus: Corpus, query: Query) -> Scores:
        if snapshot.without_history:  # and what another snapshot's corpus has read must not count
            return Scores(np.zeros(len(corpus.paths)))
        if corpus not in self._messages:
            self._messages[corpus] = await self._read(snapshot)
        commits, messages = self._messages[corpus]
        (matches,) = messages.match([query_terms(query.phrases)]).scores()
        nearest = {
            commits[at]: (matches[at] / matches.max()) ** 4
            for at in np.argsort(-matches, kind="stable")[:_NEAREST]
            if matches[at]
        }
        changed: dict[str, list[str]] = {commit: [] for commit in nearest}
        if nearest:
            request = pb.ListChangesRequest(snapshot=snapshot, commits=nearest)
            async for batch in self._snapshots.ListChanges(request):
                for change in batch.changes:
                    changed[change.commit].append(change.path)
        scores = np.zeros(len(corpus.paths))
        for commit, paths in changed.items():
            if len(paths) <= _MAX_FILES:
                files = [corpus.numbers[path] for path in paths if path in corpus.numbers]
                sources = np.sum(corpus.roles[files] == FILE_ROLE_SOURCE)
                scores[files] += nearest[commit] / (sources or 1)
        return Scores(np.sqrt(scores))

    async def _read(self, snapshot: pb.Snapshot) -> tuple[list[str], Documents]:
        batches = self._snapshots.ListCommits(
            pb.ListCommitsRequest(snapshot=snapshot, limit=_COMMITS)
        )
        commits = [commit async for batch in batches for commit in batch.commits]
        messages = Documents.of([terms_of(commit.message.encode()) for commit in commits])
        return [commit.commit for commit in commits], messages
