"""Reads the dates that users and datasets write."""

from contextlib import suppress
from datetime import UTC, date, datetime

from google.protobuf.timestamp_pb2 import Timestamp

from seagent.core.errors import InvalidInputError

_MILLISECONDS_FROM = 10**11  # pandas saves a date as such a number


def timestamp_of(value: object) -> Timestamp | None:
    """Take a date, or one in ISO 8601 or since 1970. Without a time zone it is in UTC."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str | date):
            moment = datetime.fromisoformat(str(value).strip().upper().removesuffix(" UTC"))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            moment = datetime.fromtimestamp(
                value / (1000 if value > _MILLISECONDS_FROM else 1), UTC
            )
        else:
            return None
        found = Timestamp()
        found.FromDatetime(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        return found
    return None


def checked_date(option: str, value: object) -> Timestamp:
    if not isinstance(value, str | date) or (found := timestamp_of(value)) is None:
        raise InvalidInputError(f"{option} must be a date such as 2026-06-01, not {value!r:.100}")
    return found


def day_of(moment: Timestamp) -> str:
    try:
        return moment.ToJsonString()[:10]
    except ValueError:
        raise InvalidInputError("a date must lie between the years 1 and 9999") from None
