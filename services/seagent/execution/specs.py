"""Checks what a caller asks of a sandbox, and fills in the defaults."""

from collections.abc import Collection

from seagent.core.errors import InvalidInputError
from seagent.core.limits import bounded
from seagent.core.sanitize import is_plain
from seagent.sandboxes.supervision import OWN_FILES
from seagent.v1 import execution_pb2 as pb

_MAX_FILES = 100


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
