"""Words an answer in GitHub's Markdown, where a model's text must stay text."""

import re
import textwrap
from collections.abc import Iterator

from seagent.github.client import MAX_COMMENT_CHARACTERS
from seagent.v1.localization_pb2 import Locations

_MARK = "<!-- seagent "
_FILES = 5
_MAX_EXPLANATION = 15_000
_FENCED = re.compile(r"^ *(`{3,}|~{3,})([\w+#-]*) *\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
# Where an invisible character disarms a mention, a tag, an image, an entity or a fence.
_ARMED = re.compile(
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

    def worded(*middle: str) -> str:
        footer = f"<sub>An automatic answer by seagent, for {commit[:12]}. Nothing was run.</sub>"
        return "\n\n".join(filter(None, (mark(token), note, *middle, footer)))

    said, files = _disarmed(explanation), _disarmed(likely_files(locations))
    try:
        whole = worded(said, _fenced(patch.decode(), "diff") if patch else files)
    except UnicodeDecodeError:
        whole = ""
    # Half a patch is no patch. Bytes are counted, since GitHub's "characters" are not Python's.
    left_out = "The patch is left out: a comment cannot hold it." if patch else ""
    choices = (whole, worded(said, left_out, files), worded(left_out, files), worded(left_out))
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


def _disarmed(markdown: str) -> str:
    """Leave code blocks as they are, to be copied, and disarm all else.

    Each block is fenced anew and no other fence survives, so GitHub finds the blocks that we do.
    """

    def parts() -> Iterator[str]:
        rest = _FENCED.split(markdown.replace("\r\n", "\n"))
        yield _ARMED.sub(_WORD_JOINER, rest[0])
        for language, code, prose in zip(rest[2::4], rest[3::4], rest[4::4], strict=True):
            yield _fenced(textwrap.dedent(code), language)
            yield _ARMED.sub(_WORD_JOINER, prose)

    return "\n\n".join(part.strip("\n") for part in parts() if part.strip())


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"
