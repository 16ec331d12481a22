"""Reads and reverses the patches that datasets hold, which git wrote."""

import codecs
import re
from itertools import groupby
from typing import NamedTuple

from seagent.formats.patches import QUOTED_NAME

_SECTION = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_HUNK = re.compile(rb"^@@ -(\S+) \+(\S+) @@(.*\n?)", re.MULTILINE)
_LINE = re.compile(rb".+\n?(?:\\.*\n?)?|\n")  # with its "\ No newline at end of file"
_MOVE = re.compile(rb"^(rename|copy) from (.*)\n\1 to (.*)", re.MULTILINE)
_BINARY = re.compile(rb"^(GIT binary patch\n)((?:.+\n)+\n)((?:.+\n)+\n)", re.MULTILINE)
_OPPOSITE = {b"new": b"deleted", b"deleted": b"new"}


class Change(NamedTuple):
    old: str  # empty for a new file
    new: str  # empty for a deleted one


def changes_in(patch: bytes) -> list[Change]:
    headers = (_HUNK.split(section, maxsplit=1)[0] for section in _SECTION.split(patch))
    return [change for change in map(_change, headers) if any(change)]


def reversed_patch(patch: bytes) -> bytes:
    """Return the patch that undoes this one."""
    pieces = []
    for section in _SECTION.split(patch):
        header, *hunks = _HUNK.split(section)
        pieces.append(_reversed_header(header))
        for old, new, title, body in zip(*[iter(hunks)] * 4, strict=True):
            pieces += [b"@@ -%b +%b @@%b" % (new, old, title), _reversed_lines(body)]
    return b"".join(pieces)


def _change(header: bytes) -> Change:
    if moved := _MOVE.search(header):
        return Change(_unquoted(moved[2]) if moved[1] == b"rename" else "", _unquoted(moved[3]))
    if names := re.search(rb"^--- ([^\t\n]*).*\n\+\+\+ ([^\t\n]*)", header, re.MULTILINE):
        paths = (b"" if name == b"/dev/null" else name for name in names.groups())
        return Change(*(_unquoted(path).partition("/")[2] for path in paths))
    # An empty or binary file, or a new mode: the first line has its name twice.
    both = re.match(rb"diff --git (.*)", header)
    path = _unquoted(both[1][len(both[1]) // 2 + 1 :]).partition("/")[2] if both else ""
    is_new, is_deleted = b"\nnew file mode" in header, b"\ndeleted file mode" in header
    return Change("" if is_new else path, "" if is_deleted else path)


def _unquoted(name: bytes) -> str:
    quoted = QUOTED_NAME.fullmatch(name := name.removesuffix(b"\r"))
    return (codecs.escape_decode(quoted[1])[0] if quoted else name).decode(errors="replace")


def _reversed_header(header: bytes) -> bytes:
    def on(side: bytes, name: bytes) -> bytes:
        return re.sub(rb'^("?)[ab]/', rb"\1" + side, name)

    def moved_back(found: re.Match[bytes]) -> bytes:
        return b"%b from %b\n%b to %b" % (found[1], found[3], found[1], found[2])

    header = re.sub(rb"(?m)^(new|deleted)(?= file mode)", lambda word: _OPPOSITE[word[0]], header)
    header = re.sub(rb"(?m)^old mode (\d+)\nnew mode (\d+)", rb"old mode \2\nnew mode \1", header)
    header = re.sub(rb"(?m)^index (\w+)\.\.(\w+)", rb"index \2..\1", header)
    header = re.sub(
        rb"(?m)^--- (.*)\n\+\+\+ (.*)",
        lambda found: b"--- %b\n+++ %b" % (on(b"a/", found[2]), on(b"b/", found[1])),
        header,
    )
    if _MOVE.search(header):
        header = re.sub(
            rb'\Adiff --git (.*) ("?b/.*)',
            lambda found: b"diff --git %b %b" % (on(b"a/", found[2]), on(b"b/", found[1])),
            _MOVE.sub(moved_back, header),
        )
    return _BINARY.sub(rb"\1\3\2", header)


def _reversed_lines(body: bytes) -> bytes:
    lines = []
    for is_change, run in groupby(_LINE.findall(body), lambda line: line[:1] in b"+-"):
        if is_change:
            turned = [(b"+" if line[:1] == b"-" else b"-") + line[1:] for line in run]
            lines += sorted(turned, key=lambda line: line[:1] == b"+")  # removals come first
        else:
            lines += run
    return b"".join(lines)
