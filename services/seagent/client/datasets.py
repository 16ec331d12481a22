"""Uploads a local dataset: a file, or a folder as an archive."""

import asyncio
import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from grpc.aio import AioRpcError

from seagent.client.files import open_file, upload
from seagent.core import archives
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB
from seagent.core.messages import content_hash
from seagent.formats.folders import SHARD, parts_of
from seagent.formats.json_rows import only_wanted
from seagent.formats.selection import Selection
from seagent.v1.evaluation_pb2 import DatasetSource, FindDatasetRequest, UploadDatasetRequest
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

_ARCHIVES = (".tar", ".gz", ".tgz", ".xz", ".bz2", ".zip")
_ALWAYS_PUBLISHED = ("lite", "verified", "full", "multilingual")
_UPLOAD_SECONDS = 1800  # `seagent gc` spares an upload for longer than that
_LARGE_BYTES, _SETTLED_SECONDS = 16 * MIB, 2


class Uploads:
    """Sends a dataset once for the many episodes that name it, and again if its files change."""

    def __init__(self) -> None:
        self._sent: dict[str, tuple[object, float, str]] = {}
        self._sending = asyncio.Lock()

    async def complete(self, stub: EvaluationServiceStub, source: DatasetSource, name: str) -> None:
        """Give a source its dataset, and replace local files by their uploads."""
        source.uri = await self._uri(stub, name, source)
        if source.uri != name and source.split != "test":
            source.ClearField("split")  # the upload has only that one
        others = [await self._uri(stub, each, DatasetSource()) for each in source.complete_from]
        source.complete_from[:] = others

    async def _uri(self, stub: EvaluationServiceStub, name: str, source: DatasetSource) -> str:
        if not _is_local(name):
            return name
        async with self._sending:
            version = _version(name, source.split), source.SerializeToString(deterministic=True)
            sent_version, good_until, uri = self._sent.get(name, (None, 0, ""))
            if sent_version != version or time.monotonic() > good_until:
                uri = await upload_dataset(stub, name, source)
                self._sent[name] = version, time.monotonic() + _UPLOAD_SECONDS, uri
        return uri


async def upload_dataset(stub: EvaluationServiceStub, name: str, source: DatasetSource) -> str:
    """The server keeps only the rows that the source selects."""
    with (
        _reading(name),
        tempfile.TemporaryFile() as made,
        _opened(name, source.split, made) as file,
    ):
        stamp = "" if file is made else _stamp(file, name, source)
        with suppress(AioRpcError):  # an older server has no such call
            if stamp and (uri := (await stub.FindDataset(FindDatasetRequest(stamp=stamp))).name):
                return uri
        about = {"family": source.family, "selection": source, "stamp": stamp}
        if file is not made and (digest := _narrow(file, Selection(source), made)):
            return await upload(
                stub.UploadDataset, UploadDatasetRequest, made, name, whole_sha256=digest, **about
            )
        return await upload(stub.UploadDataset, UploadDatasetRequest, file, name, **about)


def _opened(name: str, split: str, scratch: BinaryIO) -> BinaryIO:
    if not (root := Path(name).expanduser()).is_dir():
        return open_file(name)
    root = root.resolve()
    parts = parts_of(root, name, split, follow_links=True)
    top = root.parent if parts == [root] else root  # a task is named after its folder
    archives.pack({str(part.relative_to(top)): part.resolve() for part in parts}, scratch)
    scratch.seek(0)
    return scratch


def _stamp(file: BinaryIO, name: str, source: DatasetSource) -> str:
    """Identify a selection from a large file without reading it, as git's index does.

    A file that has only just changed has no stamp: it could change again in the same clock tick.
    """
    status = os.fstat(file.fileno())
    is_settled = time.time() - status.st_ctime > _SETTLED_SECONDS
    if Selection(source).is_everything or status.st_size < _LARGE_BYTES or not is_settled:
        return ""
    identity = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return content_hash(repr((name, identity)), source)


def _narrow(file: BinaryIO, selection: Selection, narrowed: BinaryIO) -> str:
    """Copy JSONL with only the ids of the rows that are not selected, and return its hash.

    That saves sending and parsing them. Return nothing for any other file.
    """
    if selection.is_everything or not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        return ""
    digest = hashlib.sha256()
    with open(file.fileno(), "rb", MIB, closefd=False) as lines:
        for line in lines:
            digest.update(line)
            if (kept := line if line.isspace() else only_wanted(line, selection.may_keep)) is None:
                os.lseek(file.fileno(), 0, os.SEEK_SET)
                return ""
            narrowed.write(kept)
    narrowed.seek(0)
    return digest.hexdigest()


def _version(name: str, split: str) -> int:
    """Return what changes when the dataset's files do."""
    paths = [Path(name).expanduser()]
    with _reading(name):
        if paths[0].is_dir():
            paths = parts_of(paths[0], name, split, follow_links=True)
        found = [path.stat() for path in paths] + [f.lstat() for p in paths for f in p.rglob("*")]
    return hash(tuple((each.st_ino, each.st_ctime_ns, each.st_size) for each in found))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"cannot read {error.filename or name}: {error.strerror}") from None


def _is_local(name: str) -> bool:
    if "://" in name or name.startswith("git@"):
        return False
    if (
        SHARD.fullmatch(name)
        or name.lower().endswith(_ARCHIVES)
        or name.startswith((".", "/", "~"))
    ):
        return True
    # Results may well lie in a folder that is named after one of the first published datasets.
    return os.path.exists(name) and not (name in _ALWAYS_PUBLISHED and Path(name).is_dir())  # noqa: PTH110
