"""Stores records in a folder or in S3. A record is a message with a header naming its format."""

from collections.abc import Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError, Message

from seagent.core.errors import NotReadyError
from seagent.core.messages import M, content_hash
from seagent.store.blobs import Blobs

# A record is this line, with the message's type at its end, and then the message.
FORMAT_VERSION = 1
CONTENT = "content"  # the folder of the records that `add` stores
_HEADER = "seagent-record {version} {type}\n"


class Store(Blobs):
    async def put(self, key: str, record: Message) -> None:
        await self.write(key, _header(record) + record.SerializeToString())

    async def get(self, key: str, kind: type[M]) -> M | None:
        data = await self.find(key)
        return None if data is None else self._record(key, data, kind)

    async def get_all(self, keys: Sequence[str], kind: type[M]) -> list[M]:
        """Return those of the records that exist."""
        return [self._record(key, data, kind) for key, data in (await self.read_all(keys)).items()]

    async def add(self, record: Message) -> str:
        """Store a record under its content hash, and return that."""
        digest = content_hash(_header(record), record)
        await self.put(_content_key(digest), record)
        return digest

    async def fetch(self, digest: str, kind: type[M]) -> M:
        """Load a record that `add` stored."""
        record = await self.get(_content_key(digest), kind)
        if record is None:
            raise NotReadyError(f"{self.location(_content_key(digest))} is missing from the store")
        return record

    def _record(self, key: str, data: bytes, kind: type[M]) -> M:
        header = _header(kind)
        with suppress(DecodeError):
            if data.startswith(header):
                return kind.FromString(data[len(header) :])
        raise NotReadyError(
            f"{self.location(key)} is not a record of format version {FORMAT_VERSION}. "
            "It is damaged, or a newer seagent wrote it."
        )


def _header(record: Message | type[Message]) -> bytes:
    return _HEADER.format(version=FORMAT_VERSION, type=record.DESCRIPTOR.full_name).encode()


def _content_key(digest: str) -> str:
    return f"{CONTENT}/{digest[:2]}/{digest}"
