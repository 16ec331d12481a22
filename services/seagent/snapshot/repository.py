"""One git directory. Only `fetch` writes, and it is called on our own mirrors alone."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import git

from seagent.runtime.errors import NotFoundError, UnavailableError
from seagent.runtime.messages import PIECE_BYTES
from seagent.runtime.names import without_secrets
from seagent.v1.snapshot_pb2 import BlobPiece, File, FileKind

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")

_FETCH_SECONDS = 3000
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "https:http:git:ssh:file",  # not ext::, which runs a command
    "GIT_NO_LAZY_FETCH": "1",  # reading a partial clone would otherwise write to it
    "GIT_NO_REPLACE_OBJECTS": "1",  # a hash must mean the same content everywhere
}
_KINDS = {
    b"100755": FileKind.FILE_KIND_EXECUTABLE,
    b"120000": FileKind.FILE_KIND_SYMLINK,
    b"160000": FileKind.FILE_KIND_SUBMODULE,
}


class Repository:
    def __init__(self, git_dir: Path) -> None:
        self._git_dir = git_dir

    @classmethod
    def open(cls, folder: Path) -> "Repository | None":
        """Open a clone, bare or not, if the folder is one."""
        try:
            with git.Repo(folder, expand_vars=False) as repo:
                return cls(Path(repo.git_dir))
        except (git.InvalidGitRepositoryError, git.NoSuchPathError):
            return None

    @classmethod
    def create(cls, folder: Path) -> "Repository":
        git.Repo.init(folder, bare=True, expand_vars=False).close()
        return cls(folder)

    def commit(self, revision: str) -> str | None:
        """Give the commit that a revision names here, or on the branch that origin had."""
        for name in (revision, f"refs/remotes/origin/{revision}"):
            found = self._git().rev_parse(
                "--verify", "--quiet", f"{name}^{{commit}}", with_exceptions=False
            )
            if OBJECT_ID.fullmatch(found):
                return str(found)
        return None

    def origin(self) -> str:
        return str(self._git().config("--get", "remote.origin.url", with_exceptions=False))

    def fetch(self, url: str, login: Mapping[str, str], *refspecs: str) -> None:
        try:
            self._git().fetch(
                *("--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--update-shallow"),
                *("--", url, *refspecs),
                env=login,
                kill_after_timeout=_FETCH_SECONDS,
            )
        except git.GitCommandError as error:
            raise UnavailableError(without_secrets(f"cannot fetch {url}: {_said(error)}")) from None

    def files(self, commit: str) -> Iterator[File]:
        listing = self._read("ls-tree", "-r", "-l", "-z", commit, stdout_as_string=False)
        for entry in listing.split(b"\0")[:-1]:
            details, _, path = entry.partition(b"\t")
            mode, _, blob_id, size = details.split()
            try:
                name = path.decode()
            except UnicodeDecodeError:
                continue  # no message, prompt or report could spell it
            yield File(
                path=name,
                blob_id=blob_id.decode(),
                size=int(size) if size.isdigit() else 0,
                kind=_KINDS.get(mode, FileKind.FILE_KIND_REGULAR),
            )

    def blobs(self, blob_ids: Iterable[str]) -> Iterator[BlobPiece]:
        reader = self._git()  # keeps one `git cat-file` for all of them
        try:
            for blob_id in blob_ids:
                try:
                    _, _, size, stream = reader.stream_object_data(blob_id)
                except ValueError:
                    raise NotFoundError(
                        f"the repository has no blob {blob_id}. If it is a partial clone, "
                        "use its URL instead."
                    ) from None
                for _ in range(0, size or 1, PIECE_BYTES):
                    yield BlobPiece(blob_id=blob_id, data=stream.read(PIECE_BYTES))
                del stream  # it reads the line end that follows the blob as it goes
        finally:
            reader.clear_cache()

    def write_pack(self, commit: str, pack: BinaryIO) -> None:
        with tempfile.TemporaryFile() as objects:
            self._read("rev-list", "--objects", "--no-walk", commit, output_stream=objects)
            objects.seek(0)
            self._read("pack-objects", "--stdout", "-q", istream=objects, output_stream=pack)

    def _read(self, command: str, *arguments: str, **options: Any) -> Any:
        try:
            return getattr(self._git(), command)(*arguments, **options)
        except git.GitCommandError as error:
            raise UnavailableError(f"cannot read {self._git_dir}: {_said(error)}") from None

    def _git(self) -> git.Git:
        # Naming the git directory also lets us read a clone that another user owns.
        command = git.Git(self._git_dir)
        command.update_environment(GIT_DIR=str(self._git_dir), **_ENVIRONMENT)
        return command


def _said(error: git.GitCommandError) -> str:
    return " ".join(error.stderr.strip().removeprefix("stderr:").strip(" '").split())
