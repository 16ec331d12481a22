"""Reads an issue, a question or an answer from a file or stdin."""

import json
import sys

from seagent.client.files import open_file
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_ISSUE_BYTES, require_size
from seagent.reports.terminal import warn


def read_text(name: str) -> str:
    with sys.stdin.buffer if name == "-" else open_file(name) as file:
        data = file.read(MAX_ISSUE_BYTES + 1)
    require_size(name, len(data), MAX_ISSUE_BYTES)
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, errors="replace")
    if not text.strip():
        raise InvalidInputError(f"{name} is empty")
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        warn(
            f"{'stdin' if name == '-' else name} is not valid {error.encoding.upper()}, so some "
            f"characters are lost, the first on line {line}. Save it as UTF-8."
        )
    return text
