"""Our copy of a remote repository. Its last writer may have died at any point.

The caller must hold the mirror's lock.
"""

import asyncio
import re
import shutil
from contextlib import suppress
from pathlib import Path

from seagent.core.errors import NotFoundError
from seagent.snapshot.fetching import Remote, fetch
from seagent.snapshot.repository import OBJECT_ID, Repository

_BRANCHES_AND_TAGS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_OBJECTS_AT_ONCE = 10_000  # they become git's arguments
_LEFTOVERS = ("**/*.lock", "packed-refs.new", "objects/*/tmp_*", "objects/pack/.tmp-*")


class Mirror:
    def __init__(self, folder: Path, remote: Remote) -> None:
        self.repository = Repository(folder)
        self._folder = folder
        self._remote = remote

    async def commit(self, revision: str) -> str | None:
        """Return the commit that a revision names, fetching it if need be."""
        await asyncio.to_thread(self._prepare)
        # A branch or tag may have moved, so only a hash is trusted without a fetch.
        if OBJECT_ID.fullmatch(revision) and (commit := await self._complete_commit(revision)):
            return commit
        await self._fetch(*_BRANCHES_AND_TAGS)
        if not revision.startswith("HEAD") and (commit := await self._complete_commit(revision)):
            return commit
        # The remote's HEAD, a pull request, or a commit on no branch.
        base, steps = re.split(r"(?=[~^]|$)", revision, maxsplit=1)
        kept = f"refs/seagent/{base.encode().hex()[:200]}"
        with suppress(NotFoundError):
            await self._fetch(f"+{base}:{kept}")
            return await self._complete_commit(kept + steps)
        return None

    async def complete(self, clone: Repository, commit: str) -> Repository:
        """Fetch only what a partial clone lacks of a commit, and return the two as one."""
        await asyncio.to_thread(self._prepare)
        both = clone.borrowing_from(self.repository)
        absent = await asyncio.to_thread(both.absent_objects, commit)
        for start in range(0, len(absent), _OBJECTS_AT_ONCE):
            await self._fetch(*absent[start : start + _OBJECTS_AT_ONCE])
        return both

    def _prepare(self) -> None:
        if not Repository.open(self._folder):
            shutil.rmtree(self._folder, ignore_errors=True)  # it may be half created
            Repository.create(self._folder)
        self._folder.touch()  # records its last use, for pruning

    async def _complete_commit(self, revision: str) -> str | None:
        """Return the commit, unless an interrupted fetch left some of its objects missing."""
        commit = await asyncio.to_thread(self.repository.commit, revision)
        if commit is None:
            return None
        is_complete = await asyncio.to_thread(self.repository.is_complete, commit)
        return commit if is_complete else None

    async def _fetch(self, *refspecs: str) -> None:
        await asyncio.to_thread(self._remove_leftovers)
        try:
            await fetch(self._folder, self._remote, *refspecs)
        except BaseException:
            self._remove_leftovers()  # half a pack may be what fills the disk
            raise

    def _remove_leftovers(self) -> None:
        for pattern in _LEFTOVERS:
            for file in list(self._folder.glob(pattern)):
                file.unlink(missing_ok=True)
