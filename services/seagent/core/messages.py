"""Keeps messages small, and turns them into the words and hashes that we show and store."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from typing import Any, BinaryIO, TypeVar

from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from seagent.core.errors import InvalidInputError
from seagent.core.limits import PIECE_BYTES

M = TypeVar("M", bound=Message)
T = TypeVar("T")


def pieces(data: bytes) -> Iterator[bytes]:
    return (data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES))


def file_pieces(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.read(PIECE_BYTES), b"")


def batches(
    messages: Iterable[M],
    size_of: Callable[[M], int] = lambda message: message.ByteSize(),
    most: int = PIECE_BYTES,
) -> Iterator[list[M]]:
    """Group messages so that each group fits in one, or else stays within another size."""
    batch: list[M] = []
    size = 0
    for message in messages:
        own = size_of(message)  # which may serialize it
        if batch and size + own > most:
            yield batch
            batch, size = [], 0
        batch.append(message)
        size += own
    if batch:
        yield batch


def grouped(items: Iterable[T], key: Callable[[T], str]) -> defaultdict[str, list[T]]:
    """Group items by a key, keeping their order. Any other key has an empty group."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def content_hash(*parts: Message | bytes | str) -> str:
    """Hash the parts, so that no other sequence of parts has the same hash."""
    whole = hashlib.sha256()
    for part in parts:
        data = part.SerializeToString(deterministic=True) if isinstance(part, Message) else part
        whole.update(hashlib.sha256(data.encode() if isinstance(data, str) else data).digest())
    return whole.hexdigest()


def patch_hash(patch: bytes | bytearray) -> str:
    """Return Execution.patch_sha256."""
    return hashlib.sha256(patch).hexdigest() if patch else ""


def fields_of(message: Message) -> dict[str, Any]:
    """Return a flat message's fields. Protobuf's own JSON would turn large numbers into strings."""
    return {field.name: getattr(message, field.name) for field in message.DESCRIPTOR.fields}


def document_of(message: Message) -> dict[str, Any]:
    """Return a message with no maps or bytes as JSON: enums as words, and what is unset as null."""

    def plain(field: Any, value: Any) -> Any:
        if field.enum_type:
            return enum_name(field.enum_type, value) if value else None
        return document_of(value) if field.message_type else value

    def whole(field: Any) -> Any:
        value = getattr(message, field.name)
        if isinstance(value, MutableSequence):  # protobuf 5 has no field.is_repeated
            return [plain(field, each) for each in value]
        return (
            None if field.has_presence and not message.HasField(field.name) else plain(field, value)
        )

    return {field.name: whole(field) for field in message.DESCRIPTOR.fields}


def message_of(kind: type[M], document: dict[str, Any]) -> M:
    """Undo `document_of`, ignoring other keys. A wrong value raises TypeError or ValueError."""

    def given(field: Any, value: Any) -> Any:
        if field.enum_type:
            return enum_value(field.enum_type, value)
        return (
            message_of(GetMessageClass(field.message_type), value) if field.message_type else value
        )

    fields: Any = kind.DESCRIPTOR.fields
    return kind(
        **{
            field.name: [given(field, v) for v in value]
            if field.is_repeated
            else given(field, value)
            for field in fields
            if (value := document.get(field.name)) is not None
        }
    )


def enum_name(enum: Any, value: int) -> str:
    """Return an enum's value as users write it: OUTCOME_NO_APPLY is "no_apply"."""
    return str(_wrapped(enum).Name(value)).removeprefix(_prefix(enum)).lower()


def enum_value(enum: Any, text: str) -> Any:
    return _wrapped(enum).Value(_prefix(enum) + text.upper())


def enum_names(enum: Any) -> list[str]:
    return [enum_name(enum, value) for value in _wrapped(enum).values() if value]


def chosen(enum: Any, option: str, text: str | None) -> Any:
    """Return the enum's value for what the user typed, or its unspecified one for nothing."""
    if text is not None and text.lower() not in enum_names(enum):
        raise InvalidInputError(f"{option} must be {' or '.join(enum_names(enum))}, not {text!r}")
    return enum_value(enum, text or "unspecified")


def chosen_name(enum: Any, value: int) -> str:
    """Return the name of a chosen value, or nothing for the unspecified one."""
    return enum_name(enum, value) if value else ""


def _wrapped(enum: Any) -> Any:
    return enum if hasattr(enum, "Name") else EnumTypeWrapper(enum)  # a field's descriptor


def _prefix(enum: Any) -> str:
    return str(_wrapped(enum).Name(0)).removesuffix("UNSPECIFIED")


def require_known(enum: Any, value: int, field: str) -> None:
    """Refuse a value that only a newer client knows, which protobuf would let through."""
    if value not in enum.values():
        raise InvalidInputError(f"{field}: this server does not know the value {value}")
