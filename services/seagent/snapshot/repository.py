"""One git directory, which is only read."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

import git

from seagent.core.errors import NotFoundError, UnavailableError, is_disk_full
from seagent.core.git import UNATTENDED, git_message
from seagent.core.limits import PIECE_BYTES
from seagent.core.sanitize import is_inside, without_secrets
from seagent.v1.snapshot_pb2 import BlobPiece, Change, Commit, File, FileKind, HistoryEntry

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
MAX_PATH = 4096

_MESSAGE_BYTES = 2000
_ABSENT = b"BAD"  # what git gives as the size
_PARTIAL = r"^(remote\..*\.promisor|extensions\.partialclone)$"
_HISTORY_MESSAGE_BYTES, _HISTORY_PATHS = 20_000, 1000
_ENVIRONMENT = {
    **UNATTENDED,
    "GIT_NO_LAZY_FETCH": "1",  # reading a partial clone would otherwise write to it
    "LC_ALL": "C",  # a full disk is recognized by its message
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",  # a hash must mean the same content everywhere
}
_KINDS = {
    b"100755": FileKind.FILE_KIND_EXECUTABLE,
    b"120000": FileKind.FILE_KIND_SYMLINK,
    b"160000": FileKind.FILE_KIND_SUBMODULE,
}


class Repository:
    def __init__(self, git_dir: Path, lender: Path | None = None) -> None:
        self._git_dir = git_dir
        self._lender = lender  # a git directory with the objects that this one lacks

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
        try:
            git.Repo.init(folder, bare=True, expand_vars=False).close()
        except git.GitCommandError as error:
            raise UnavailableError(f"cannot create {folder}: {git_message(error.stderr)}") from None
        return cls(folder)

    def exists(self) -> bool:
        return self._git_dir.exists() and (self._lender is None or self._lender.exists())

    def borrowing_from(self, other: "Repository") -> "Repository":
        return Repository(self._git_dir, other._git_dir)

    def absent_objects(self, commit: str) -> list[str]:
        """Return the commit's blobs and trees that a partial clone has left out."""
        if not self._git().config("--get-regexp", _PARTIAL, with_exceptions=False):
            return []
        options = "--objects", "--no-walk", "--missing=print", "--quiet"
        with self._output([], "rev-list", *options, commit) as output:
            return OBJECT_ID.findall(output.read().decode())

    def commit(self, revision: str) -> str | None:
        """Return the commit that a revision names here, or on the branch that origin had."""
        for name in (revision, f"refs/remotes/origin/{revision}"):
            found = self._git().rev_parse(
                "--verify", "--quiet", f"{name}^{{commit}}", with_exceptions=False
            )
            if OBJECT_ID.fullmatch(found):
                return str(found)
        return None

    def origin(self) -> str:
        return str(self._git().config("--get", "remote.origin.url", with_exceptions=False))

    def is_complete(self, commit: str) -> bool:
        """Tell whether a commit has its files and history. git sets a ref only once they are in."""
        arguments = "--objects", "--quiet", commit, "--not", "--all"
        status, _, _ = self._git().rev_list(
            *arguments, with_exceptions=False, with_extended_output=True
        )
        return bool(status == 0)

    def files(self, commit: str, paths: Collection[str] = ()) -> Iterator[File]:
        inside = [path for path in paths if is_inside(path) and len(path) <= MAX_PATH]
        if paths and not inside:
            return
        for mode, blob_id, size, path in self._entries(commit, inside):
            try:
                name = path.decode()
            except UnicodeDecodeError:
                continue  # no message, prompt or report could spell it
            yield File(
                path=name,
                blob_id=blob_id.decode(),
                size=int(size) if size.isdigit() else 0,
                kind=FileKind.FILE_KIND_ABSENT
                if size == _ABSENT
                else _KINDS.get(mode, FileKind.FILE_KIND_REGULAR),
            )

    def blobs(self, blob_ids: Collection[str]) -> Iterator[BlobPiece]:
        with self._output(blob_ids, "cat-file", "--batch", "--buffer") as output:
            for blob_id in blob_ids:
                size = output.readline().strip().rpartition(b" ")[2]
                if not size.isdigit():
                    raise NotFoundError(
                        f"the repository has no blob {blob_id}. If it is a partial clone, "
                        "use its URL instead."
                    )
                for start in range(0, int(size) or 1, PIECE_BYTES):
                    data = output.read(min(PIECE_BYTES, int(size) - start))
                    yield BlobPiece(blob_id=blob_id, data=data)
                output.readline()

    def commits(self, newest: str, limit: int) -> Iterator[Commit]:
        options = ("--no-merges", f"--max-count={limit}", "--format=%B%x00", "--encoding=UTF-8")
        with self._output([newest], "rev-list", *options, "--stdin") as output:
            for entry in output.read().split(b"\0")[:-1]:
                header, _, message = entry.lstrip().partition(b"\n")
                text = message[:_MESSAGE_BYTES].decode(errors="ignore")
                yield Commit(commit=header.removeprefix(b"commit ").decode(), message=text)

    def changes(self, commits: Collection[str]) -> Iterator[Change]:
        options = ("--stdin", "-r", "-z", "--name-only", "--no-renames")
        # A treeless clone has only commits. git then fails, and we return what it found so far.
        with self._output(commits, "diff-tree", *options, check=False) as output:
            commit = ""
            for word in output.read().decode(errors="replace").split("\0")[:-1]:
                if word in commits:
                    commit = word
                else:
                    yield Change(commit=commit, path=word)

    def is_shallow(self) -> bool:
        return bool(self._git().rev_parse("--is-shallow-repository") == "true")

    def last_before(self, newest: str, seconds: int) -> str:
        """Return the newest first parent that was committed before a time, if there is one."""
        options = ("--first-parent", "--max-count=1", f"--min-age={seconds - 1}")
        with self._output([newest], "rev-list", *options, "--stdin") as output:
            return output.read().decode().strip()

    def history(
        self, newest: str, without: Iterable[str], paths: Collection[str], limit: int
    ) -> list[HistoryEntry]:
        options = ["--topo-order", f"--max-count={limit}", "--encoding=UTF-8", "--stdin"]
        options += ["--format=%P%n%ae%n%at %ct%n%B%x00", *["--first-parent"] * bool(paths)]
        revisions = [newest, *(f"^{commit}" for commit in without)]
        with self._output(revisions, "rev-list", *options, "--", *paths) as output:
            entries = {e.commit: e for e in map(_entry, output.read().split(b"\0")[:-1])}
        pairs = [f"{e.commit} {e.parents[0]}" for e in entries.values() if e.parents]
        options = ["--stdin", "-r", "-z", "--name-only", "--no-renames"]
        with self._output(pairs, "diff-tree", *options, "--", *paths) as output:
            for word in output.read().decode(errors="replace").split("\0")[:-1]:
                if word in entries:
                    changed = entries[word].paths
                elif len(changed) < _HISTORY_PATHS:
                    changed.append(word)
        return list(entries.values())

    def write_patch(self, base: str, commit: str, paths: Iterable[str], patch: BinaryIO) -> None:
        options = ("-r", "-p", "--binary", "--no-renames", "--ignore-submodules")
        self._run(("diff-tree", *options, base, commit, "--", *paths), b"", patch)

    def write_pack(self, commit: str, pack: BinaryIO) -> None:
        with self._output([], "rev-list", "--objects", "--no-walk", commit) as objects:
            self._run(("pack-objects", "--stdout", "-q"), objects.read(), pack)

    def _entries(self, commit: str, paths: Collection[str]) -> list[list[bytes]]:
        """Return each file's mode, blob id, size and path."""
        # Asked for the size of a blob that a partial clone lacks, git may give up.
        absent = set(self.absent_objects(commit))
        with self._output([], "ls-tree", "-rz" if absent else "-rlz", commit, "--", *paths) as out:
            lines = [line.partition(b"\t") for line in out.read().split(b"\0")[:-1]]
        entries = [(details.split(), path) for details, _, path in lines]
        if not absent:
            return [[mode, blob_id, size, path] for (mode, _, blob_id, size), path in entries]
        present = {
            blob_id.decode() for (_, kind, blob_id), _ in entries if kind == b"blob"
        } - absent
        with self._output(present, "cat-file", "--batch-check", "--buffer") as out:
            sizes = {words[0]: words[-1] for words in map(bytes.split, out)}
        return [
            [mode, blob_id, sizes.get(blob_id, _ABSENT) if kind == b"blob" else b"-", path]
            for (mode, kind, blob_id), path in entries
        ]

    @contextmanager
    def _output(
        self, object_ids: Iterable[str], *command: str, check: bool = True
    ) -> Iterator[IO[bytes]]:
        """Return git's output as a file: a thread that reads a pipe waits for the GIL each time."""
        given = "".join(f"{object_id}\n" for object_id in object_ids).encode()
        with tempfile.TemporaryFile(buffering=PIECE_BYTES) as output:
            self._run(command, given, output, check)
            output.seek(0)
            yield output

    def _run(
        self, command: Iterable[str], given: bytes, output: IO[bytes], check: bool = True
    ) -> None:
        environment = os.environ | self._git().environment()
        ended = subprocess.run(
            ["git", *command], input=given, stdout=output, stderr=subprocess.PIPE, env=environment
        )
        if ended.returncode:
            reason = " ".join(ended.stderr.decode(errors="replace").split()) or "git was killed"
            error = UnavailableError(f"cannot read {self._git_dir}: {without_secrets(reason)}")
            if check or ended.returncode < 0 or is_disk_full(error):
                raise error

    def _git(self) -> git.Git:
        # Naming the git directory also lets us read a clone that another user owns.
        command = git.Git(self._git_dir)
        command.update_environment(GIT_DIR=str(self._git_dir), **_ENVIRONMENT)
        if self._lender:  # quoted, since a colon would split it
            quoted = json.dumps(str(self._lender / "objects"), ensure_ascii=False)
            command.update_environment(GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted)
        return command


def _entry(printed: bytes) -> HistoryEntry:
    header, parents, author, times, message = printed.lstrip().split(b"\n", 4)
    entry = HistoryEntry(
        commit=header.removeprefix(b"commit ").decode(),
        parents=parents.decode().split(),
        author=author[:300].decode(errors="replace"),
        message=message[:_HISTORY_MESSAGE_BYTES].decode(errors="replace").strip(),
    )
    written, _, committed = times.partition(b" ")
    entry.author_time.seconds, entry.commit_time.seconds = int(written or 0), int(committed or 0)
    return entry
