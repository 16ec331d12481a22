"""Finds the files that a patch may touch, in any form that git or `patch` would apply.

It errs on the side of too many: a line of a hunk that looks like a header counts as one.
"""

import codecs
import posixpath
import re

from seagent.core.sanitize import is_inside

# `patch` also takes context diffs, Index: lines, and patches that are indented or quoted by "- ".
_HEADER = re.compile(
    rb"^[ \tX]*(?:- )*(?:(diff --git|---|\+\+\+|\*\*\*|Index:)|(?:rename|copy) (?:from|to|old|new))"
    rb"[ \t]*(\S[^\n]{0,8192})",
    re.MULTILINE,
)
QUOTED_NAME = re.compile(rb'"((?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*)"')


def touched_paths(patch: bytes) -> set[str]:
    paths = set()
    for keyword, rest in _HEADER.findall(patch):
        for name in _names(keyword, rest.rstrip()):
            # A header's name starts with a folder such as a/. git takes one without any whole.
            path = name.partition(b"/")[2] if keyword and b"/" in name else name
            paths.add(posixpath.normpath(path.decode(errors="replace").lstrip("/")))
    return {path for path in paths if is_inside(path) and path != "dev/null"}


def _names(keyword: bytes, rest: bytes) -> list[bytes]:
    quoted = [codecs.escape_decode(name)[0] for name in QUOTED_NAME.findall(rest)]
    plain = QUOTED_NAME.sub(b"", rest).strip()
    if keyword == b"diff --git":  # two names, equal but for their first folders unless it is a move
        second = plain[len(plain) // 2 :].strip()
        return [*quoted, *(plain.split() if plain.count(b" ") <= 1 else [second])]
    # A date may follow the name, after a tab or, for `patch`, after a space.
    return [*quoted, plain.partition(b"\t")[0].strip(), *plain.split()[:1]]
