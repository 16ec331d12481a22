"""A clone with a work tree. Nothing here discards a commit or an uncommitted change."""

import tempfile
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

import git

from seagent.core.errors import NotFoundError, NotReadyError, UnavailableError
from seagent.core.git import FETCH_SECONDS, UNATTENDED, git_message, require_revision, tree_path
from seagent.core.words import abridged

# Without this, git overwrites an ignored file that the other commit tracks.
_CHECKOUT_OPTIONS = ("--quiet", "--no-overwrite-ignore")


class Clone:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def exists(self) -> bool:
        return (self._folder / ".git").exists()

    def create(self, url: str, login: Mapping[str, str], branch: str | None) -> None:
        if self._folder.exists() and any(self._folder.iterdir()):
            raise NotReadyError(f"{self._folder} holds files, but is not a clone")
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        # Cloned elsewhere first, so that an interrupted clone is never taken for a complete one.
        with tempfile.TemporaryDirectory(dir=self._folder.parent, prefix="cloning-") as staging:
            options = [f"--branch={branch}"] if branch else []
            _run(Path(staging), ["clone", "--quiet", *options, "--", url, "repo"], login)
            Path(staging, "repo").replace(self._folder)

    def commit(self, revision: str) -> str:
        require_revision(revision)
        if found := self._find(revision) or self._find(f"refs/remotes/origin/{revision}"):
            return found
        raise NotFoundError(f"{self._folder} has no commit, branch or tag {revision}")

    def default_branch(self) -> str:
        origins = self._git("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin")
        branches = self._git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
        usual = [name for name in ("main", "master") if name in branches]
        ours = [name for name in branches if not name.startswith("seagent/")]
        if found := origins.split() or usual or (ours if len(ours) == 1 else []):
            return found[0]
        raise NotReadyError(f"set main_branch: {self._folder} does not say which it is")

    def require_folder(self, folder: str, branch: str | None) -> None:
        """Refuse a source folder that the branch lacks."""
        branch = branch or self.default_branch()
        path = tree_path(folder)
        folders = self._git("ls-tree", "-rdz", "--name-only", self.commit(branch)).split("\0")
        if path and path not in folders:
            alike = "".join(f" Is it {each}?" for each in get_close_matches(path, folders, 1))
            raise NotFoundError(
                f"the branch {branch} of {self._folder} has no folder {path[:200]}.{alike}"
            )

    def switch(self, *target: str) -> None:
        if changed := self._git("diff", "--name-only", "HEAD", "--").splitlines() or (
            self._git("diff", "--name-only", "--cached").splitlines()
        ):
            raise NotReadyError(
                f"{self._folder} has uncommitted changes to {abridged(changed)}. "
                "Commit or stash them first."
            )
        head = self._git("rev-parse", "HEAD")
        if not self._git("for-each-ref", "--count=1", "--contains", head):
            self._git("branch", f"seagent/kept-{head[:12]}", head)
        self._git("switch", *_CHECKOUT_OPTIONS, *target)

    def fetch(self, url: str, login: Mapping[str, str], branch: str) -> None:
        refspec = f"+refs/heads/{branch}:refs/remotes/origin/{branch}"
        self._git("fetch", "--quiet", "--", url, refspec, login=login)

    def fast_forward(self, branch: str) -> None:
        self._git("merge", *_CHECKOUT_OPTIONS, "--ff-only", f"refs/remotes/origin/{branch}")

    def _find(self, revision: str) -> str:
        self._require()
        arguments = "--verify", "--quiet", f"{revision}^{{commit}}"
        return str(git.Git(self._folder).rev_parse(*arguments, with_exceptions=False))

    def _git(self, *arguments: str, login: Mapping[str, str] | None = None) -> str:
        self._require()
        return _run(self._folder, list(arguments), login)

    def _require(self) -> None:
        if not self.exists():  # else git would work on whatever repository is above it
            raise NotFoundError(
                f"there is no clone at {self._folder}. Put one there, or run `seagent project add`."
            )


def _run(folder: Path, arguments: list[str], login: Mapping[str, str] | None) -> str:
    try:
        environment = {**UNATTENDED, **(login or {})}
        return str(
            git.Git(folder).execute(
                ["git", *arguments], env=environment, kill_after_timeout=FETCH_SECONDS
            )
        )
    except git.GitCommandError as error:
        kind = NotReadyError if login is None else UnavailableError
        raise kind(f"git {arguments[0]} failed: {git_message(error.stderr)}") from None
