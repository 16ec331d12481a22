"""Finds a repository that holds a revision: the user's clone if it can, else our mirror."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import structlog
from cachetools import TTLCache

from seagent.core.disk import size_on_disk
from seagent.core.errors import InvalidInputError, NotFoundError, SeagentError, UnavailableError
from seagent.core.git import FULL_NAME, git_login, require_revision
from seagent.core.hosts import require_allowed_remote
from seagent.core.locks import locked
from seagent.core.sanitize import safe_name, without_secrets
from seagent.core.settings import Settings, revealed
from seagent.snapshot.fetching import Remote
from seagent.snapshot.mirror import Mirror
from seagent.snapshot.repository import MAX_PATH, Repository

_URL = re.compile(r"(https?|git|ssh|file)://\S+|\w[\w.-]*@\w[\w.-]*:\S+")

log = structlog.get_logger()


class Sources:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._login = _login(settings)
        self._recent: TTLCache[tuple[str, str], Repository] = TTLCache(maxsize=1000, ttl=60)
        self._mirrors = settings.home / "mirrors" / "v1"

    async def resolve(self, repo: str, revision: str) -> tuple[Repository, str]:
        """Return a repository that holds the revision, and the commit that it names."""
        revision = revision or "HEAD"
        require_revision(revision)
        # A snapshot's reads come in bursts, and each would otherwise ask git the same again.
        if (known := self._recent.get((repo, revision))) and known.exists():
            return known, revision
        repository, commit = await self._find(repo, revision)
        self._recent[repo, commit] = repository
        return repository, commit

    async def _find(self, repo: str, revision: str) -> tuple[Repository, str]:
        clone, url = await asyncio.to_thread(self._locate, repo)
        if clone and (commit := await asyncio.to_thread(clone.commit, revision)):
            return await self._completed(clone, commit, repo, url), commit
        missing = f"{without_secrets(repo)} has no commit, branch or tag {revision}"
        try:
            found = url and await self._from_mirror(self._remote(repo, url), revision)
        except OSError as error:
            raise UnavailableError(f"cannot write to {self._mirrors}: {error.strerror}") from None
        except SeagentError as error:
            raise type(error)(f"{missing} at hand, and {error}" if clone else str(error)) from None
        if not found:
            raise NotFoundError(missing)
        return found

    async def prune(self, unused_since: float) -> int:
        """Delete the mirrors that have not been used since then, and return the bytes freed."""
        freed = 0
        for folder in list(self._mirrors.glob("*")):
            async with locked(self._settings.home, f"mirror-{folder.name}"):
                if folder.exists() and folder.stat().st_mtime < unused_since:
                    freed += await asyncio.to_thread(size_on_disk, folder)
                    # Moved first, so that half a mirror is never taken for a whole one.
                    with tempfile.TemporaryDirectory(dir=self._mirrors, prefix="doomed-") as trash:
                        folder.rename(Path(trash, "mirror"))
        return freed

    def _locate(self, repo: str) -> tuple[Repository | None, str]:
        """Return the user's clone, if there is one, and the URL to fetch from, if there is one."""
        if len(repo) > MAX_PATH or "\0" in repo:
            raise InvalidInputError(f"a repo has at most {MAX_PATH:,} characters, and no NUL")
        public = FULL_NAME.fullmatch(repo) or repo.startswith(("https://", "http://", "git://"))
        if not (public or self._settings.local_repos):
            raise InvalidInputError("this server takes only owner/name, or an https or git URL")
        if _URL.fullmatch(repo):
            return None, repo
        if Path(repo).is_absolute():
            clone = Repository.open(Path(repo)) or self._moved(Path(repo))
            if clone is None:
                hint = "" if Path(repo).exists() else ". If it has moved, put it in SEAGENT_REPOS"
                raise NotFoundError(f"{repo} is not the top folder of a git repository{hint}")
            return clone, clone.origin()
        full_name = FULL_NAME.fullmatch(repo)
        if not full_name:
            raise InvalidInputError(
                f"{without_secrets(repo)[:200]!r} is not owner/name, a git URL or a clone's path"
            )
        owner, name = full_name.groups()
        url = self._settings.git_url.replace("{owner}", owner).replace("{name}", name)
        root = self._settings.repos
        folders = (root / repo, root / f"{repo}.git") if root else ()
        return next(filter(None, map(Repository.open, folders)), None), url

    def _moved(self, path: Path) -> Repository | None:
        """Rows that were mined on another machine name its clone. SEAGENT_REPOS may have ours."""
        root = self._settings.repos
        if not root or path.exists() or ".." in path.parts:
            return None
        folders = (root / path.parent.name / path.name, root / path.name)
        return next(filter(None, map(Repository.open, folders)), None)

    def _remote(self, repo: str, url: str) -> Remote:
        # owner/name leads to the operator's own URL. Any other is the caller's choice.
        allowed = () if FULL_NAME.fullmatch(repo) else self._settings.allowed_hosts
        require_allowed_remote(url, allowed, self._settings.git_url)
        return Remote(url, self._login, follow_redirects=not allowed)  # git cannot ask us first

    async def _from_mirror(self, remote: Remote, revision: str) -> tuple[Repository, str] | None:
        async with self._mirror(remote) as mirror:
            commit = await mirror.commit(revision)
        return (mirror.repository, commit) if commit else None

    async def _completed(self, clone: Repository, commit: str, repo: str, url: str) -> Repository:
        """A user's clone is never written to, so what it lacks goes into our mirror."""
        if not await asyncio.to_thread(clone.absent_objects, commit):
            return clone
        try:
            async with self._mirror(self._remote(repo, url)) as mirror:
                return await mirror.complete(clone, commit)
        except (SeagentError, OSError) as error:
            log.warning("going on without the files that a partial clone lacks", reason=str(error))
            return clone

    @asynccontextmanager
    async def _mirror(self, remote: Remote) -> AsyncIterator[Mirror]:
        name = safe_name(without_secrets(remote.url))
        async with locked(self._settings.home, f"mirror-{name}"):
            yield Mirror(self._mirrors / name, remote)


def _login(settings: Settings) -> dict[str, str]:
    """Offer SEAGENT_GIT_TOKEN to SEAGENT_GIT_URL's host, or else GitHub's token to GitHub."""
    if settings.git_token:
        return git_login(settings.git_url, settings.git_username, revealed(settings.git_token))
    github = settings.github_api_url.replace("://api.", "://")
    return git_login(github, "x-access-token", revealed(settings.github_token))
