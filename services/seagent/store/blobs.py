"""Blobs, in a folder or in S3. A write is seen whole or not at all."""

import asyncio
import io
import os
import re
import shutil
import uuid
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import obstore
from obstore.store import LocalStore, ObjectStore, from_url

from seagent.core.errors import InvalidInputError, UnavailableError
from seagent.core.limits import PIECE_BYTES
from seagent.core.settings import Settings

STAGING = "staging"  # of files being written, and of those that a killed process was writing
_NAMES_IN_A_REPLY = 1000  # of S3


class StoreError(UnavailableError):
    """The store cannot be reached, read or written."""


class Blobs:
    def __init__(self, settings: Settings) -> None:
        self._root = settings.store_url.rstrip("/") or str(settings.home / "store")
        self._is_folder = "://" not in self._root
        with self._translating_errors():
            if not self._is_folder:
                self._objects: ObjectStore = from_url(self._root)
            else:
                self._root = str(Path(self._root).resolve())
                self._objects = LocalStore(self._root, mkdir=True, automatic_cleanup=True)

    def location(self, key: str) -> str:
        return f"{self._root}/{key}"

    def require_outside(self, field: str, url: str) -> None:
        """Refuse a caller's URL that would be read with the keys to this store."""
        given, own = (re.sub("/+", "/", each.lower()) for each in (url, self.location("")))
        if given.startswith(own):
            raise InvalidInputError(f"{field}: a run cannot read the server's own store")

    async def write(self, key: str, data: bytes | IO[bytes]) -> None:
        with self._translating_errors():
            if self._is_folder:
                await asyncio.to_thread(_write_durably, Path(self._root), key, data)
            else:
                await obstore.put_async(self._objects, key, data)

    async def size(self, key: str) -> int:
        """Raises FileNotFoundError if there is no such blob, as reading does."""
        with self._translating_errors():
            return (await obstore.head_async(self._objects, key))["size"]

    async def read(self, key: str, part: range | None = None) -> AsyncIterator[bytes]:
        """Stream a blob, or a part of it that is not empty."""
        options: Any = {"range": (part.start, part.stop)} if part else None
        with self._translating_errors():
            found = await obstore.get_async(self._objects, key, options=options)
            async for piece in found.stream(min_chunk_size=PIECE_BYTES):
                yield bytes(piece)

    async def read_whole(self, key: str) -> bytes:
        with self._translating_errors():
            found = await obstore.get_async(self._objects, key)
            return bytes(await found.bytes_async())

    async def read_all(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Return those of many small blobs that exist, in order."""

        def from_folder() -> dict[str, bytes]:  # a tenth of the cost of a call to obstore for each
            found = {}
            for key in keys:
                with self._translating_errors(), suppress(FileNotFoundError):
                    found[key] = Path(self._root, key).read_bytes()
            return found

        if self._is_folder:
            return await asyncio.to_thread(from_folder)
        blobs = zip(keys, await asyncio.gather(*map(self.find, keys)), strict=True)
        return {key: data for key, data in blobs if data is not None}

    async def find(self, key: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return await self.read_whole(key)
        return None

    async def copy(self, source: str, target: str) -> None:
        with self._translating_errors():
            await obstore.copy_async(self._objects, source, target)

    async def children(self, folder: str) -> list[str]:
        """List the blobs and folders directly inside a folder, in order."""
        if self._is_folder:  # obstore would stat each, for every page of a large run's results
            with suppress(FileNotFoundError), self._translating_errors():
                names = await asyncio.to_thread(os.listdir, Path(self._root, folder))
                return sorted(name for name in names if "#" not in name)  # obstore's unfinished
            return []
        with self._translating_errors():
            listing = await obstore.list_with_delimiter_async(self._objects, folder)
        paths = [*listing["common_prefixes"], *(blob["path"] for blob in listing["objects"])]
        return sorted(path.rpartition("/")[2] for path in paths)

    def lists_at_once(self, names: int) -> bool:
        """Tell whether `children` gets that many names in one request."""
        return self._is_folder or names < _NAMES_IN_A_REPLY

    async def names(self, folder: str, after: str, at_once: int) -> AsyncIterator[list[str]]:
        """List a folder that has only blobs, in order, from past a name and as far as is read."""
        if self._is_folder:
            names = [name for name in await self.children(folder) if name > after]
            for first in range(0, len(names), at_once):
                yield names[first : first + at_once]
            return
        offset = f"{folder}/{after}" if after else None
        with self._translating_errors():
            async for blobs in obstore.list(
                self._objects, folder, offset=offset, chunk_size=at_once
            ):
                yield [blob["path"].rpartition("/")[2] for blob in blobs]

    async def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._translating_errors():
            await obstore.delete_async(self._objects, key)

    async def delete_folder(self, folder: str) -> None:
        with self._translating_errors():
            blobs = await obstore.list(self._objects, folder).collect_async()
            await obstore.delete_async(self._objects, [blob["path"] for blob in blobs])

    async def delete_older(
        self, folder: str, before: datetime, spared: Collection[str] = ()
    ) -> int:
        """Delete a folder's old blobs, except those named in `spared`. Return the bytes freed."""
        freed = 0
        with self._translating_errors():
            async for blobs in obstore.list(self._objects, folder):
                old = {
                    blob["path"]: blob["size"]
                    for blob in blobs
                    if blob["last_modified"] < before
                    and blob["path"].rpartition("/")[2] not in spared
                }
                await obstore.delete_async(self._objects, list(old))
                freed += sum(old.values())
        return freed

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except (obstore.exceptions.BaseError, OSError) as error:
            first_line = str(error).partition("\n")[0]
            raise StoreError(f"the store at {self._root}: {first_line}") from None


def _write_durably(root: Path, key: str, data: bytes | IO[bytes]) -> None:
    """obstore does not sync, so a machine that loses power could leave an empty record."""
    staged, target = root / STAGING / uuid.uuid4().hex, root / key
    try:
        staged.parent.mkdir(exist_ok=True)
        with staged.open("xb") as file:
            shutil.copyfileobj(io.BytesIO(data) if isinstance(data, bytes) else data, file)
            file.flush()
            os.fsync(file.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)
    except FileNotFoundError as error:  # deleting a last file removes its folder
        raise StoreError(f"the store at {root}: {error}") from None
    finally:
        staged.unlink(missing_ok=True)
