"""Files into a pod and out, with no network or credentials in it. pod.sh is the other end.

The kubelet cuts a large log silently, so what comes out is compressed, with gzip's checksum.
"""

import base64
import gzip
import re
import zlib

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_LOG_BYTES, MIB
from seagent.sdk.sandboxes import LOG, Files

MAX_PACKED_INPUT_BYTES = 16 * MIB  # they pass through etcd
# With base64, the preview and the kubelet's framing, this stays under its rotation at 10 MiB.
MAX_PACKED_LOG_BYTES = 6 * MIB
_CONFIG_MAP_BYTES = 1_000_000
_HEADER = re.compile(rb"([\w.-]+) (\d+)\0")  # a file's name and size, before its content
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


def pack(files: Files) -> list[dict[str, str]]:
    """Return the binaryData of each ConfigMap to mount."""
    packed = {name: gzip.compress(content, 6, mtime=0) for name, content in files.items()}
    if sum(map(len, packed.values())) > MAX_PACKED_INPUT_BYTES:
        raise InvalidInputError(
            f"compressed, the patch and the other inputs are over the "
            f"{MAX_PACKED_INPUT_BYTES // MIB} MiB that can be handed to a pod"
        )
    config_maps: list[dict[str, str]] = []
    free = 0
    for name, data in packed.items():
        for number, start in enumerate(range(0, len(data), _CONFIG_MAP_BYTES)):
            part = data[start : start + _CONFIG_MAP_BYTES]
            if len(part) > free:
                config_maps.append({})
                free = _CONFIG_MAP_BYTES
            config_maps[-1][f"{name}.{number:03}"] = base64.b64encode(part).decode()
            free -= len(part)
    return config_maps


def unpack(output: bytes) -> Files | None:
    """Return the files in a pod's output, unless they are not there whole."""
    encoded = output.rpartition(b"\nseagent-log")[2].partition(b"\n")[2]
    inflater, files, start = zlib.decompressobj(_GZIP_OR_ZLIB), {}, 0
    try:
        data = inflater.decompress(base64.b64decode(encoded), MAX_LOG_BYTES + MIB)
        while header := _HEADER.match(data, start):
            start = header.end() + int(header[2])
            files[header[1].decode()] = data[header.end() : start]
    except (ValueError, zlib.error):
        return None
    if "blob" in files:  # a Job that seagent 0.1.0 started sends its log as a git object
        files[LOG] = files.pop("blob")
    return files if inflater.eof and start == len(data) else None
