"""Removes the codes that colour a terminal's text."""

import re

_CODE = re.compile(rb"\x1b\[[\d;?]*[A-Za-z]")


def without_colours(data: bytes) -> bytes:
    return _CODE.sub(b"", data)


def plain_text(data: bytes) -> str:
    return without_colours(data).decode(errors="replace").replace("\r\n", "\n")
