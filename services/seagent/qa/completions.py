"""Scores a completion against the code that was hidden."""

import re

from rapidfuzz.distance import Levenshtein

from seagent.languages.definitions import parses
from seagent.languages.grammars import language_of
from seagent.sdk.selections import Cut
from seagent.v1.questions_pb2 import MarkedCompletion

_FENCED = re.compile(r"^(`{3,})[^\n`]*\n(.*?)(?:^\1|\Z)", re.MULTILINE | re.DOTALL)


def code_in(reply: str, cut: Cut) -> str:
    """Take a reply out of its fence, and drop what it repeats of the cursor's own line."""
    reply = reply.replace("\r\n", "\n")
    code = (fenced[2] if (fenced := _FENCED.search(reply)) else reply).strip("\n").rstrip()
    begun = cut.before.rpartition("\n")[2]
    for repeated in filter(None, (begun, begun.lstrip())):
        if code.startswith(repeated) and not cut.selected.startswith(code[: len(repeated) + 1]):
            return code.removeprefix(repeated)
    return code


def mark_completion(code: str, cut: Cut) -> MarkedCompletion:
    ours, theirs = (re.sub(r"[ \t]+$", "", t, flags=re.M).strip() for t in (cut.selected, code))
    marked = MarkedCompletion(
        expected=cut.selected,
        exact=ours == theirs,
        similarity=Levenshtein.normalized_similarity(ours, theirs),
    )
    language = language_of(cut.path)
    if parses(language, cut.with_middle(cut.selected)):
        marked.parses = bool(code.strip() and parses(language, cut.with_middle(code)))
    return marked
