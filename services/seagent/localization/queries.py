"""The searches that an issue is turned into."""

import re

from seagent.localization.mentions import Mentions
from seagent.v1 import index_pb2 as pb
from seagent.v1.localization_pb2 import (
    LOCALIZATION_METHOD_HYBRID,
    LOCALIZATION_METHOD_SEMANTIC,
    LocalizationMethod,
)

_MAX_BYTES = 256 * 1024  # several queries repeat the issue, all in one message
_TITLE_WEIGHT = 3
_OPENING_WORDS = 60


def searched_part(issue: str) -> str:
    """Drop the instructions that issue templates hide in HTML comments, and a huge tail."""
    first, *rest = issue.replace("\r\n", "\n").split("<!--")
    kept = first + "".join(part.partition("-->")[2] if "-->" in part else part for part in rest)
    return (kept.strip() or issue).encode()[:_MAX_BYTES].decode(errors="ignore")


def queries_of(
    issue: str, mentions: Mentions, method: LocalizationMethod.ValueType
) -> dict[str, pb.Query]:
    """Return each query under the name of its signal."""
    title, _, body = issue.partition("\n")
    whole = [pb.Phrase(text=title, weight=_TITLE_WEIGHT), pb.Phrase(text=body)]
    meaning = {"meaning": pb.Query(aspect=pb.ASPECT_MEANING, phrases=whole)}
    if method == LOCALIZATION_METHOD_SEMANTIC:
        return meaning
    prose = _prose(body)
    lexical = {
        "words": pb.Query(aspect=pb.ASPECT_WORDS, phrases=whole, explain=True),
        "title": _query(pb.ASPECT_WORDS, title),
        "opening": _query(pb.ASPECT_WORDS, *prose.split()[:_OPENING_WORDS]),
        "backticks": _query(pb.ASPECT_WORDS, *re.findall(r"`([^`\n]+)`", prose)),
        "identifiers": _query(pb.ASPECT_WORDS, *mentions.names),
        "names": pb.Query(aspect=pb.ASPECT_NAMES, phrases=whole, explain=True),
        "title_names": _query(pb.ASPECT_NAMES, title),
        "path": pb.Query(aspect=pb.ASPECT_PATH, phrases=whole, explain=True),
        "history": pb.Query(aspect=pb.ASPECT_HISTORY, phrases=whole),
    }
    return lexical | meaning if method == LOCALIZATION_METHOD_HYBRID else lexical


def _query(aspect: pb.Aspect.ValueType, *texts: str) -> pb.Query:
    return pb.Query(aspect=aspect, phrases=[pb.Phrase(text=" ".join(texts))])


def _prose(body: str) -> str:
    lines, fenced = [], False
    for line in body.split("\n"):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif not fenced and not line.startswith(("\t", "    ", ">>>", "In [", "Out[")):
            lines.append(line)
    return "\n".join(lines)
