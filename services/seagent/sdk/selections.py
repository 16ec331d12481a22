"""Cuts a snapshot's file at a selection."""

from dataclasses import dataclass

from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.limits import MIB
from seagent.sdk.snapshots import SnapshotReader, is_ordinary
from seagent.v1.questions_pb2 import Selection

_MAX_FILE_BYTES = MIB // 2


@dataclass(frozen=True)
class Cut:
    path: str
    before: str
    selected: str  # without its last line's end
    after: str

    def with_middle(self, text: str) -> str:
        return self.before + text + self.after


async def cut_at(reader: SnapshotReader, selection: Selection) -> Cut:
    path, first, last = selection.path, selection.start_line, selection.end_line
    file = next((each for each in await reader.files([path]) if each.path == path), None)
    if not (file and is_ordinary(file)):
        raise NotFoundError(f"selection.path: the commit has no file {path[:200]}")
    if file.size > _MAX_FILE_BYTES:
        raise InvalidInputError(f"selection.path: {path} is over {_MAX_FILE_BYTES // 1024} KiB")
    content = (await reader.blobs([file.blob_id]))[file.blob_id]
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    lines = text.removesuffix("\n").split("\n")
    if not 1 <= first <= last <= len(lines):
        raise InvalidInputError(
            f"selection: {path} has {len(lines):,} lines, not {first} to {last}"
        )
    if not 0 <= selection.column <= len(lines[first - 1]) + 1:
        raise InvalidInputError(f"selection.column: line {first} of {path} is not that long")
    start = sum(len(line) + 1 for line in lines[: first - 1]) + max(0, selection.column - 1)
    stop = sum(len(line) + 1 for line in lines[:last]) - 1
    return Cut(path, text[:start], text[start:stop], text[stop:])
