"""Checks what a caller asks of a sandbox, and fills in the defaults."""

import math
import re
from collections.abc import Collection

from seagent.core.errors import InvalidInputError
from seagent.core.limits import bounded
from seagent.core.sanitize import is_plain, is_variable
from seagent.sandboxes.supervision import OWN_FILES
from seagent.v1 import execution_pb2 as pb

_MAX_FILES = 100
# These libraries start a thread for each of the machine's cores, whatever the CPU limit.
_THREADS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "RAYON")


def require_fields(fields: dict[str, object]) -> None:
    for field, value in fields.items():
        if not value:
            raise InvalidInputError(f"{field} is missing")


def require_file_names(field: str, names: Collection[str]) -> None:
    if len(names) > _MAX_FILES or any(name in OWN_FILES or not is_plain(name) for name in names):
        raise InvalidInputError(
            f"{field}: at most {_MAX_FILES} names, each of up to 128 letters, digits, '.', '_' "
            f"and '-', and none of {', '.join(OWN_FILES)}"
        )


def require_sound(environment: pb.Environment) -> None:
    folder = environment.folder or "/" * environment.native
    if not folder.startswith("/") or "\0" in folder:
        raise InvalidInputError("environment.folder must be an absolute path")
    if not all(is_variable(name) and "\0" not in v for name, v in environment.variables.items()):
        raise InvalidInputError("environment.variables: a name is not a variable's, or has a NUL")


def checked_user(user: str) -> str:
    if not re.fullmatch(r"(\w[\w.-]{0,63}(:\w[\w.-]{0,63})?)?", user, re.ASCII):
        raise InvalidInputError(f"user: {user[:100]!r} is not a name or a number")
    return user


def completed_limits(limits: pb.Limits) -> pb.Limits:
    if limits.cpus and not 0.01 <= limits.cpus <= 1024:
        raise InvalidInputError(f"cpus must be from 0.01 to 1,024, not {limits.cpus}")
    return pb.Limits(
        timeout_seconds=bounded("timeout_seconds", limits.timeout_seconds, 1800, 7 * 24 * 3600),
        cpus=limits.cpus or 4,
        memory_mib=bounded("memory_mib", limits.memory_mib, 8192, 2**24),
        disk_mib=bounded("disk_mib", limits.disk_mib, 20_480, 2**24),
        no_network=limits.no_network,
    )


def thread_limits(limits: pb.Limits) -> str:
    """Return bash that sizes thread pools to the CPU limit, where the image has not sized them."""
    names = " ".join(f"{library}_NUM_THREADS" for library in _THREADS)
    return f"""threads=$(getconf _NPROCESSORS_ONLN 2>/dev/null)
((threads > 0 && threads < {math.ceil(limits.cpus)})) || threads={math.ceil(limits.cpus)}
for name in {names}; do export "$name=${{!name:-$threads}}"; done
"""
