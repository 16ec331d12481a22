"""Reads what datasets keep in git: folders of tasks, and the files that rows point at."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.git import tree_path
from seagent.core.limits import MIB, require_uploadable
from seagent.core.messages import batches, grouped
from seagent.core.sanitize import is_inside, without_secrets
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.v1 import snapshot_pb2 as pb
from seagent.v1.records_pb2 import Instance
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

_FOLDER = r"(?:#(?:subdirectory=)?(?P<folder>.*))?"
_FORMS = (
    # As pip spells it. The "git+" is needed only where nothing else says so.
    rf"git\+(?P<repo>\w+://[^/]*/[^@#]+)(?:@(?P<revision>[^#]+))?{_FOLDER}",
    rf"(?P<repo>(?:\w+://[^/]*/|\w+@[\w.-]+:)[^@#]+\.git)(?:@(?P<revision>[^#]+))?{_FOLDER}",
    rf"(?P<repo>(?:git|ssh|file)://[^/]*/[^@#]+)(?:@(?P<revision>[^#]+))?{_FOLDER}",
    # As a browser shows it.
    r"(?P<repo>https://github\.com/[^/]+/[^/@#]+)(?:/tree/(?P<revision>[^/]+)(?P<folder>/.*)?|/?)",
)
_AT_ONCE = 32 * MIB


class GitFolder(NamedTuple):
    repo: str
    revision: str
    folder: str

    @property
    def name(self) -> str:
        return (self.folder or self.repo).rstrip("/").rpartition("/")[2].removesuffix(".git")


def git_folder(uri: str) -> GitFolder | None:
    found = next(filter(None, (re.fullmatch(form, uri) for form in _FORMS)), None)
    if not found:
        return None
    folder = tree_path(unquote(found["folder"] or ""))
    return GitFolder(found["repo"], found["revision"] or "", folder)


async def check_out(stub: SnapshotServiceStub, source: GitFolder, target: Path) -> str:
    """Write a folder's files, and return the commit."""
    snapshot = await resolve_snapshot(stub, source.repo, source.revision)
    reader, shown = SnapshotReader(stub, snapshot), without_secrets(source.repo)
    files = await reader.files(filter(None, [source.folder]))
    if not files:
        raise NotFoundError(f"{shown} has no folder {source.folder} at {snapshot.commit}")
    for file in files:
        if file.kind in (pb.FILE_KIND_SUBMODULE, pb.FILE_KIND_ABSENT) or not is_inside(file.path):
            raise InvalidInputError(
                f"{shown}: {file.path} is a submodule, or its content is absent. "
                "Name a folder without it, or pass a whole clone's folder."
            )
    require_uploadable(shown, sum(file.size for file in files))
    files.sort(key=lambda file: file.kind == pb.FILE_KIND_SYMLINK)  # nothing is written through one
    for batch in batches(files, lambda file: file.size + _AT_ONCE // 5000, _AT_ONCE):
        blobs = await reader.blobs(file.blob_id for file in batch)
        await asyncio.to_thread(_write, batch, blobs, source.folder, target)
    return snapshot.commit


def _write(files: list[pb.File], blobs: dict[str, bytes], folder: str, target: Path) -> None:
    for file in files:
        path = target / file.path.removeprefix(folder).lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.kind == pb.FILE_KIND_SYMLINK:
            path.symlink_to(blobs[file.blob_id].decode(errors="replace"))
        else:
            path.write_bytes(blobs[file.blob_id])
            path.chmod(0o755 if file.kind == pb.FILE_KIND_EXECUTABLE else 0o644)


async def add_remote_files(stub: SnapshotServiceStub, instances: Sequence[Instance]) -> None:
    """Put the files that instances need in their tasks. One that lacks any is unsupported."""
    wanted = [(instance, file) for instance in instances for file in instance.needs.files]
    for pairs in grouped(wanted, lambda pair: f"{pair[1].repo}@{pair[1].commit}").values():
        repo, commit = pairs[0][1].repo, pairs[0][1].commit
        reader = SnapshotReader(stub, await resolve_snapshot(stub, repo, commit))
        ids = {file.path: file.blob_id for file in await reader.files(f.path for _, f in pairs)}
        blobs = await reader.blobs(ids.values())
        for instance, file in pairs:
            if file.path in ids:
                instance.task.details[file.name] = blobs[ids[file.path]].decode(errors="replace")
            else:
                instance.needs.unsupported = f"{repo} has no {file.name} for it at {commit[:12]}"
    for instance in instances:
        instance.needs.ClearField("files")
