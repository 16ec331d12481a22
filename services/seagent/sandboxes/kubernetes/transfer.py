"""Files into a pod and its log out, with no network or credentials in it. pod.sh is the other end.

The kubelet cuts a large log silently, so what comes out is compressed and checked.
"""

import base64
import hashlib
import zlib
from collections.abc import Mapping

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_LOG_BYTES, MIB

MAX_PACKED_INPUT_BYTES = 16 * MIB  # they pass through etcd
# With base64, the preview and the kubelet's framing, this stays under its rotation at 10 MiB.
MAX_PACKED_LOG_BYTES = 6 * MIB
_CONFIG_MAP_BYTES = 1_000_000


def pack(files: Mapping[str, bytes]) -> tuple[list[str], list[dict[str, str]]]:
    """Return pod.sh's NAME=HASH arguments, and the binaryData of each ConfigMap to mount."""
    objects = {name: b"blob %d\0%b" % (len(content), content) for name, content in files.items()}
    packed = {_hash(whole): zlib.compress(whole) for whole in objects.values()}
    if sum(map(len, packed.values())) > MAX_PACKED_INPUT_BYTES:
        raise InvalidInputError(
            f"compressed, the patch is over the {MAX_PACKED_INPUT_BYTES // MIB} MiB "
            "that can be handed to a pod"
        )
    config_maps: list[dict[str, str]] = []
    room = 0
    for digest, data in packed.items():
        for number, start in enumerate(range(0, len(data), _CONFIG_MAP_BYTES)):
            part = data[start : start + _CONFIG_MAP_BYTES]
            if len(part) > room:
                config_maps.append({})
                room = _CONFIG_MAP_BYTES
            config_maps[-1][f"{digest}.{number:03}"] = base64.b64encode(part).decode()
            room -= len(part)
    return [f"{name}={_hash(whole)}" for name, whole in objects.items()], config_maps


def unpack_log(output: bytes) -> bytes | None:
    """Return the log in a pod's output, unless it is not there whole."""
    digest, _, encoded = output.rpartition(b"\nseagent-log ")[2].partition(b"\n")
    try:
        whole = zlib.decompressobj().decompress(base64.b64decode(encoded), MAX_LOG_BYTES + 100)
    except (ValueError, zlib.error):
        return None
    return whole.partition(b"\0")[2] if _hash(whole).encode() == digest else None


def _hash(git_object: bytes) -> str:
    return hashlib.sha1(git_object, usedforsecurity=False).hexdigest()
