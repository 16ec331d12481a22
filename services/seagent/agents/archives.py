"""Unpacks someone else's tar archive. tarfile's own filters are missing before Python 3.11.4."""

import os
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB

_MAX_BYTES = 4096 * MIB
_MAX_FILES = 200_000


def unpack(file: IO[bytes], folder: Path, skipped_parts: int = 0) -> None:
    links, size = {}, 0
    try:
        with tarfile.open(fileobj=file, mode="r:*") as archive:
            for number, member in enumerate(archive):
                size += member.size
                if size > _MAX_BYTES or number >= _MAX_FILES:
                    raise InvalidInputError("an agent may have 4 GiB in 200,000 files")
                name = PurePosixPath(member.name)
                if name.is_absolute() or ".." in name.parts:
                    raise InvalidInputError(f"{member.name!r:.200} is outside the agent's folder")
                path = folder.joinpath(*name.parts[skipped_parts:])
                (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
                if member.issym():
                    links[path] = member.linkname
                elif contents := archive.extractfile(member):
                    with path.open("wb") as copy:
                        shutil.copyfileobj(contents, copy)
                    path.chmod(0o755 if member.mode & 0o100 else 0o644)
                    os.utime(path, (member.mtime, member.mtime))
        for path, target in links.items():  # last, so that nothing is written through one
            path.symlink_to(target)
    except (tarfile.TarError, EOFError, KeyError, zlib.error, OverflowError, ValueError) as error:
        raise InvalidInputError(f"the agent's files are no sound tar archive: {error}") from None
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise InvalidInputError("the agent's files hold two things of one name") from None
