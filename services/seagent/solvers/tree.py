"""A snapshot's files as text that turns back into the same bytes, read when first needed."""

import re
from collections.abc import Iterable

from seagent.core.limits import MIB
from seagent.sdk.snapshots import SnapshotReader, is_ordinary
from seagent.v1.snapshot_pb2 import FILE_KIND_EXECUTABLE, File

MAX_FILE_BYTES = 8 * MIB
_UNDECODED = re.compile("[\udc80-\udcff]")


def split_lines(text: str) -> list[str]:
    """Split as git does, keeping the ends. str.splitlines would also split at a form feed."""
    lines = text.split("\n")
    return [f"{line}\n" for line in lines[:-1]] + ([lines[-1]] if lines[-1] else [])


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def masked(text: str) -> str:
    """Put U+FFFD in place of each byte that is not UTF-8. Every character keeps its position."""
    return _UNDECODED.sub("\ufffd", text)


def as_shown(line: str) -> str:
    """Return a line as the model sees it: valid Unicode, with no line end or byte-order mark."""
    return masked(line).removeprefix("\ufeff").rstrip("\r\n")


class Tree:
    def __init__(self, reader: SnapshotReader, files: Iterable[File]) -> None:
        self._reader = reader
        self.files = {file.path: file for file in files}
        self.executables = {
            p for p, file in self.files.items() if file.kind == FILE_KIND_EXECUTABLE
        }
        self._texts: dict[str, str | None] = {}

    async def texts(self, paths: Iterable[str]) -> dict[str, str]:
        """Return those of the paths that are text files, in the order asked for."""
        files = [self.files[path] for path in paths if path in self.files]
        new = [
            file
            for file in files
            if file.path not in self._texts and is_ordinary(file) and file.size <= MAX_FILE_BYTES
        ]
        if new:
            blobs = await self._reader.blobs(file.blob_id for file in new)
            for file in new:
                blob = blobs[file.blob_id]
                self._texts[file.path] = (
                    None if b"\0" in blob else blob.decode(errors="surrogateescape")
                )
        return {f.path: text for f in files if (text := self._texts.get(f.path)) is not None}
