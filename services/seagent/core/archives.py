"""Packs folders, and unpacks other people's archives.

tarfile's own filters are missing before Python 3.11.4.
"""

import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB

_MAX_BYTES = 4096 * MIB
_MAX_FILES = 200_000
_PACKED_AT = 1_577_836_800  # zip, and so pip, refuses files from before 1980
_BROKEN = (tarfile.TarError, zipfile.BadZipFile, EOFError, KeyError, zlib.error)

Members = Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]


def pack(paths: Mapping[str, Path], file: IO[bytes]) -> None:
    """Write files and folders under new names, as a tar that depends only on what they hold."""
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name in sorted(paths):
            archive.add(paths[name], name, filter=_plain)


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return _is_zip(file) or (bool(file.read(1).strip(b"\0")) and tarfile.is_tarfile(path))


def unpack(file: IO[bytes], folder: Path, name: str, skipped_parts: int = 0) -> None:
    """Unpack a tar or zip archive, calling it `name` in messages."""
    links, size = {}, 0
    try:
        members = _in_zip(file) if _is_zip(file) else _in_tar(file)
        for number, (member, contents) in enumerate(members):
            size += member.size
            if size > _MAX_BYTES or number >= _MAX_FILES:
                raise InvalidInputError(f"{name} may have 4 GiB in 200,000 files")
            inside = PurePosixPath(member.name)
            if inside.is_absolute() or ".." in inside.parts:
                raise InvalidInputError(f"{member.name!r:.200} is outside the folder of {name}")
            path = folder.joinpath(*inside.parts[skipped_parts:])
            (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
            if member.issym():
                links[path] = member.linkname
            elif contents:
                with path.open("wb") as copy:
                    shutil.copyfileobj(contents, copy)
                path.chmod(_mode(member))
                os.utime(path, (member.mtime, member.mtime))
        for path, target in links.items():  # last, so that nothing is written through one
            path.symlink_to(target)
    except (*_BROKEN, OverflowError, ValueError, RuntimeError) as error:
        raise InvalidInputError(f"{name} is no sound archive: {error}") from None
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise InvalidInputError(f"{name} holds two things of one name") from None


def _is_zip(file: IO[bytes]) -> bool:
    start = file.read(4)
    file.seek(0)
    return start == b"PK\x03\x04"


def _in_tar(file: IO[bytes]) -> Members:
    with tarfile.open(fileobj=file, mode="r:*") as archive:
        for member in archive:
            yield member, None if member.issym() else archive.extractfile(member)


def _in_zip(file: IO[bytes]) -> Members:
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            member = tarfile.TarInfo(entry.filename)
            member.size, member.mode = entry.file_size, entry.external_attr >> 16
            with archive.open(entry) as contents:
                if stat.S_ISLNK(member.mode):
                    member.type, member.linkname = tarfile.SYMTYPE, os.fsdecode(contents.read(4096))
                elif entry.is_dir():
                    member.type = tarfile.DIRTYPE
                yield member, contents if member.isfile() else None


def _plain(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode, member.mtime = _mode(member), _PACKED_AT
    return None if member.isdev() else member


def _mode(member: tarfile.TarInfo) -> int:
    """All that git keeps of a mode, so that every copy of a folder packs alike."""
    return 0o755 if member.mode & 0o100 else 0o644
