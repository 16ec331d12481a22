"""Formats an answer as a GitHub comment, in which a model's text must not act as markup."""

import re
import textwrap
from collections.abc import Iterator

from seagent.github.client import MAX_COMMENT_CHARACTERS
from seagent.v1.localization_pb2 import Locations

_MARK = "<!-- seagent "
_FILES = 5
_MAX_EXPLANATION = 15_000
_FENCED = re.compile(r"^ *(`{3,}|~{3,})([\w+#-]*) *\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
# The places where an invisible character disables a mention, a tag, an image, an entity or a fence.
_ACTIVE_MARKUP = re.compile(
    r"(?<=@)(?=\w)|(?<=<)(?=[\w/!?])|(?<=!)(?=\[)|(?<=&)(?=#|\w+;)|(?<=``)(?=`)|(?<=~~)(?=~)"
)
_WORD_JOINER = "\u2060"


def mark(token: str) -> str:
    """Return the invisible line that an answer starts with."""
    return f"{_MARK}{token} -->"


def is_ours(body: str) -> bool:
    return body.startswith(_MARK)


def comment(
    token: str, commit: str, locations: Locations, explanation: str, patch: bytes, note: str
) -> str:
    if len(explanation) > _MAX_EXPLANATION:
        explanation = f"{explanation[:_MAX_EXPLANATION]}\n\n[cut short]"

    def joined(*middle: str) -> str:
        footer = f"<sub>An automatic answer by seagent, for {commit[:12]}. Nothing was run.</sub>"
        return "\n\n".join(filter(None, (mark(token), note, *middle, footer)))

    body, files = _escaped(explanation), _escaped(likely_files(locations))
    try:
        whole = joined(body, _fenced(patch.decode(), "diff") if patch else files)
    except UnicodeDecodeError:
        whole = ""
    # A patch is never cut. Bytes are counted, since GitHub's "characters" are not Python's.
    left_out = "The patch is left out: a comment cannot hold it." if patch else ""
    choices = (whole, joined(body, left_out, files), joined(left_out, files), joined(left_out))
    return next(each for each in choices if 0 < len(each.encode()) <= MAX_COMMENT_CHARACTERS)


def likely_files(locations: Locations) -> str:
    if not locations.files:
        return "Nothing in the repository matches the issue."
    lines = [
        f"{number}. {_code(file.path)}{': ' * bool(file.reasons)}{'; '.join(file.reasons)}"
        for number, file in enumerate(locations.files[:_FILES], 1)
    ]
    return "\n".join(["The fix is likely to be in these files:", "", *lines])


def _code(path: str) -> str:
    return f"`{' '.join(path.replace('`', chr(39)).split())}`"


def _escaped(markdown: str) -> str:
    """Leave code blocks as they are, to be copied, and escape everything else.

    Each block gets a new fence and other fences are escaped, so GitHub sees the same blocks as we.
    """

    def parts() -> Iterator[str]:
        rest = _FENCED.split(markdown.replace("\r\n", "\n"))
        yield _ACTIVE_MARKUP.sub(_WORD_JOINER, rest[0])
        for language, code, prose in zip(rest[2::4], rest[3::4], rest[4::4], strict=True):
            yield _fenced(textwrap.dedent(code), language)
            yield _ACTIVE_MARKUP.sub(_WORD_JOINER, prose)

    return "\n\n".join(part.strip("\n") for part in parts() if part.strip())


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"
