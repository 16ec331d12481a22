"""The sizes that several packages agree on, and checks against them."""

from seagent.core.errors import InvalidInputError

MIB = 1024 * 1024
PIECE_BYTES = MIB  # well under the 4 MiB that gRPC clients accept by default
MAX_ISSUE_BYTES = MIB
MAX_PATCH_BYTES = 64 * MIB
MAX_INPUT_BYTES = MAX_PATCH_BYTES + 16 * MIB  # the files that go into one sandbox
MAX_LOG_BYTES = 256 * MIB
_MAX_UPLOAD_BYTES = 2048 * MIB


def require_uploadable(name: str, size: int) -> None:
    if size > _MAX_UPLOAD_BYTES:
        raise InvalidInputError(f"{name} is over {_MAX_UPLOAD_BYTES // MIB:,} MiB")


def bounded(field: str, value: int, default: int, most: int) -> int:
    """Check a number for which zero means the default."""
    if not 0 <= value <= most:
        raise InvalidInputError(f"{field} must be from 1 to {most:,}, not {value:,}")
    return value or default


def require_issue(issue: str) -> None:
    if not issue.strip():
        raise InvalidInputError("the issue is empty")
    if len(issue.encode()) > MAX_ISSUE_BYTES:
        raise InvalidInputError(f"the issue is over the limit of {MAX_ISSUE_BYTES // MIB} MiB")
