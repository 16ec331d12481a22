"""Errors that users are meant to read. Each kind is one gRPC status code."""

import re
from asyncio import CancelledError, current_task
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from grpc import StatusCode
from grpc.aio import AioRpcError, UsageError

# The system's words and SQLite's. They reach us from git and Docker only as text.
_DISK_FULL = re.compile("no space left on device|disk quota exceeded|or disk is full", re.I)
_FULL = "a disk is full"
_UNUSABLE = "the model cannot be used"
_PULL_LIMIT = "a registry limits pulls"
_CANNOT_START = "the agent cannot start"
_OF_THE_MACHINE = (StatusCode.UNAVAILABLE, StatusCode.INTERNAL, StatusCode.FAILED_PRECONDITION)


class SeagentError(Exception):
    """A failure whose message says what happened and, where it can, what to do."""

    code: ClassVar[StatusCode] = StatusCode.INTERNAL


class InvalidInputError(SeagentError):
    """The request or a file is wrong, whatever the state of the system."""

    code = StatusCode.INVALID_ARGUMENT


class NotFoundError(SeagentError):
    """Something that was named does not exist."""

    code = StatusCode.NOT_FOUND


class AlreadyExistsError(SeagentError):
    """A name is taken by something else."""

    code = StatusCode.ALREADY_EXISTS


class NotReadyError(SeagentError):
    """The set-up must be fixed before trying again."""

    code = StatusCode.FAILED_PRECONDITION


class ModelUnusableError(NotReadyError):
    """No call to the model can succeed until its credit, key or name is fixed."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{_UNUSABLE}: {problem}")


class AgentCannotStartError(NotReadyError):
    """An installed agent ended before it had done anything."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{_CANNOT_START}: {problem}")


class PullLimitError(NotReadyError):
    """A registry gives no more images for now, so every other instance would fail too."""

    def __init__(self, said: str) -> None:
        super().__init__(
            f"{_PULL_LIMIT} ({said[-400:]}). Log in, with `docker login` or the chart's "
            "imagePullSecrets, or pull from a mirror, with SEAGENT_IMAGE_MIRROR or the chart's "
            "jobs.imageMirror. Or wait for the limit to pass."
        )


class AbortedError(SeagentError):
    """What the call worked in is gone. The work must start again from its beginning."""

    code = StatusCode.ABORTED


class UnauthenticatedError(SeagentError):
    """The call lacks the right token."""

    code = StatusCode.UNAUTHENTICATED


class PermissionDeniedError(SeagentError):
    """The token is sound, but its scope does not cover the call."""

    code = StatusCode.PERMISSION_DENIED


class UnavailableError(SeagentError):
    """Something we depend on failed, and may work on another try."""

    code = StatusCode.UNAVAILABLE


def status_of(error: BaseException) -> tuple[StatusCode, str]:
    """Return the code and message of any error, raised here or by another service."""
    code, message = _as_raised(error)
    if code in _OF_THE_MACHINE and _DISK_FULL.search(message) and _FULL not in message:
        advice = "Free some space, as with `seagent gc` or --remove-images, and go on."
        return StatusCode.RESOURCE_EXHAUSTED, f"{_FULL} ({message}). {advice}"
    return code, message


def is_disk_full(error: BaseException) -> bool:
    code, message = status_of(error)  # gRPC gives that code to large messages too
    return code == StatusCode.RESOURCE_EXHAUSTED and message.startswith(_FULL)


def blames_the_model(message: str) -> bool:
    """Tell a ModelUnusableError by its words, which are all that gRPC and a stopped run keep."""
    return message.startswith(_UNUSABLE)


def is_pull_limit(message: str) -> bool:
    return message.startswith(_PULL_LIMIT)


def is_failed_start(error: BaseException) -> bool:
    return status_of(error)[1].startswith(_CANNOT_START)


def _as_raised(error: BaseException) -> tuple[StatusCode, str]:
    if isinstance(error, BaseExceptionGroup):
        return _as_raised(error.exceptions[0])
    if isinstance(error, SeagentError):
        return error.code, str(error)
    if isinstance(error, AioRpcError):
        return error.code(), error.details() or error.code().name
    return StatusCode.INTERNAL, f"{type(error).__name__}: {error}"


def error_of(failure: AioRpcError) -> SeagentError:
    """Return a service's failure as the error that it was raised as."""
    kinds = {kind.code: kind for kind in SeagentError.__subclasses__()}
    return kinds.get(failure.code(), SeagentError)(status_of(failure)[1])


@contextmanager
def our_errors() -> Iterator[None]:
    """Raise the services' failures as the errors that they began as."""
    try:
        yield
    except AioRpcError as failure:
        raise error_of(failure) from None
    except (UsageError, CancelledError) as error:  # how gRPC ends a closed channel's calls
        if isinstance(error, CancelledError) and (task := current_task()) and task.cancelling():
            raise
        raise AbortedError("the client was closed") from None
