"""Reads the user's files. A server never reads a path, so local ones are uploaded."""

import asyncio
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from seagent.core import archives
from seagent.core.errors import InvalidInputError
from seagent.core.limits import require_uploadable
from seagent.core.messages import file_pieces
from seagent.formats.folders import task_folders
from seagent.v1.evaluation_pb2 import DatasetSource, UploadDatasetRequest, UploadPredictionsRequest
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

_DATA_SUFFIXES = (".json", ".jsonl", ".parquet", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".zip")
_UPLOAD_SECONDS = 1800  # `seagent gc` spares an upload for longer than that


def repo_of(argument: str | os.PathLike[str]) -> str:
    """Make a folder's path absolute, and leave a URL or an owner/name as it is."""
    name = os.fspath(argument)
    path = Path(name).expanduser()
    return str(path.resolve()) if path.is_dir() or name.startswith((".", "~")) else name


class Uploads:
    """Sends a dataset once for the many episodes that name it, and again if the file changes."""

    def __init__(self) -> None:
        self._sent: dict[str, tuple[object, float, str]] = {}
        self._sending = asyncio.Lock()

    async def complete(self, stub: EvaluationServiceStub, source: DatasetSource, name: str) -> None:
        """Give a source its dataset, and replace local files by their uploads."""
        source.uri = await self._uri(stub, name, source.family)
        source.complete_from[:] = [await self._uri(stub, each) for each in source.complete_from]

    async def _uri(self, stub: EvaluationServiceStub, name: str, family: str = "") -> str:
        if not _means_a_file(name):
            return name
        async with self._sending:
            with _open_dataset(name) as (file, version):  # a pipe may not be opened twice
                sent_version, good_until, uri = self._sent.get(name, (None, 0, ""))
                if sent_version != (version, family) or time.monotonic() > good_until:
                    uri = await _send_dataset(stub, file(), name, family)
                    self._sent[name] = (version, family), time.monotonic() + _UPLOAD_SECONDS, uri
        return uri


async def predictions_uri(stub: EvaluationServiceStub, argument: str) -> str:
    named = argument.lower() in ("gold", "none") or "://" in argument
    return argument if named else await upload_predictions(stub, argument)


async def upload_dataset(stub: EvaluationServiceStub, name: str, family: str = "") -> str:
    with _open_dataset(name) as (file, _):
        return await _send_dataset(stub, file(), name, family)


async def _send_dataset(stub: EvaluationServiceStub, file: BinaryIO, name: str, family: str) -> str:
    return await _upload(
        stub.UploadDataset, partial(UploadDatasetRequest, family=family), file, name
    )


@contextmanager
def _open_dataset(name: str) -> Iterator[tuple[Callable[[], BinaryIO], object]]:
    """Yield what gives the file to send, and what changes when it does. A folder is packed."""
    if not (root := Path(name).expanduser()).is_dir():
        with open_file(name) as file:
            yield lambda: file, _version(os.fstat(file.fileno()))
        return
    root = root.resolve()
    found = task_folders(root, name, follow_links=True)
    tasks = {str(task.relative_to(root.parent)): task.resolve() for task in found}
    try:
        paths = (path for task in tasks.values() for path in (task, *task.rglob("*")))
        with tempfile.TemporaryFile() as packed:

            def pack() -> BinaryIO:
                archives.pack(tasks, packed)
                packed.seek(0)
                return packed

            yield pack, hash(tuple(_version(path.lstat()) for path in paths))
    except OSError as error:
        raise InvalidInputError(f"cannot read {error.filename or name}: {error.strerror}") from None


def _version(found: os.stat_result) -> tuple[int, int, int]:
    return found.st_ino, found.st_ctime_ns, found.st_size


async def upload_predictions(stub: EvaluationServiceStub, name: str, shown: str = "") -> str:
    with open_file(name) as file:
        return await _upload(stub.UploadPredictions, UploadPredictionsRequest, file, shown or name)


async def _upload(call: Any, request: Callable[..., object], file: BinaryIO, shown: str) -> str:
    require_uploadable(shown, os.fstat(file.fileno()).st_size)
    pieces = chain([b""], file_pieces(file))  # so that even an empty file sends its name
    return str((await call(request(file_name=shown, data=data) for data in pieces)).name)


def _means_a_file(argument: str) -> bool:
    return (
        "://" not in argument
        and (
            argument.lower().endswith(_DATA_SUFFIXES)
            or argument.startswith((".", "/", "~"))
            or Path(argument).is_file()
            or (Path(argument).is_dir() and _holds_tasks(Path(argument)))
        )
        and not argument.startswith("git@")
    )


def _holds_tasks(folder: Path) -> bool:
    """A folder of results may well be named like the dataset that they are of."""
    with suppress(InvalidInputError):
        return bool(task_folders(folder, "", follow_links=True))
    return False


def open_file(name: str) -> BinaryIO:
    try:
        return Path(name).expanduser().open("rb")
    except OSError as error:
        raise InvalidInputError(f"cannot read {name}: {error.strerror}") from None
