"""The sizes that several packages agree on, and checks against them."""

from collections.abc import Sized

from seagent.core.errors import InvalidInputError

MIB = 1024 * 1024
PIECE_BYTES = MIB  # well under the 4 MiB that gRPC clients accept by default
MAX_ISSUE_BYTES = MIB
MAX_TASK_BYTES = 3 * MIB  # a task travels in one message
MAX_PATCH_BYTES = 64 * MIB
MAX_INPUT_BYTES = MAX_PATCH_BYTES + 16 * MIB  # the files that go into one sandbox
MAX_OUTPUT_BYTES = MAX_FILE_BYTES = 64 * MIB  # of a command in a workspace, and a file there
MAX_COMMAND_SECONDS = 24 * 3600
MAX_LOG_BYTES = 256 * MIB
MAX_CONTEXT_BYTES = 1024 * MIB  # the folder that an image is built from
MAX_RECIPE_BYTES = MIB  # such a folder, where each row of a dataset carries it
_MAX_UPLOAD_BYTES = 2048 * MIB


def require_uploadable(name: str, size: int) -> None:
    if size > _MAX_UPLOAD_BYTES:
        raise InvalidInputError(f"{name} is over {_MAX_UPLOAD_BYTES // MIB:,} MiB")


def bounded(field: str, value: int, default: int, most: int) -> int:
    """Check a number for which zero means the default."""
    if not 0 <= value <= most:
        raise InvalidInputError(f"{field} must be from 1 to {most:,}, not {value:,}")
    return value or default


def require_size(name: str, size: int, most: int) -> None:
    """Check a size in bytes, against a limit of whole MiB."""
    if size > most:
        raise InvalidInputError(f"{name} is over the limit of {most // MIB:,} MiB")


def require_few(field: str, values: Sized, most: int) -> None:
    if len(values) > most:
        raise InvalidInputError(f"{field}: at most {most:,} in one call")


def require_issue(issue: str) -> None:
    if not issue.strip():
        raise InvalidInputError("the issue is empty")
    require_size("the issue", len(issue.encode()), MAX_ISSUE_BYTES)
