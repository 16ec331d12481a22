"""The bash that runs inside a workspace. It needs coreutils, and git for a repository."""

import shlex
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from seagent.core.messages import content_hash


def script(parts: Iterable[str], call: Iterable[object]) -> bytes:
    """Return the functions of some of this package's scripts, and then a call of one."""
    return b"".join(map(_source, parts)) + shlex.join(map(str, call)).encode()


def mark_of(name: str) -> str:
    """Return a workspace's or a command's half of a mark. processes.sh says what that is."""
    return str(10**8 + int(content_hash(name), 16) % (9 * 10**8))


@cache
def _source(part: str) -> bytes:
    return files(__package__).joinpath(f"{part}.sh").read_bytes()
