"""Checks a suite against the code that it is about."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass

from seagent.qa.cases import Fact, Turn
from seagent.qa.preparing import Pinned
from seagent.rpc.channels import Stubs
from seagent.v1 import index_pb2 as pb

_NAME = re.compile(r"[\w./:-]+(\(\))?")
_LIKE_CODE = re.compile(r"[^\W_]_+[^\W_]|^_+\w|[a-z\d][A-Z]|[a-zA-Z]{2}(\.|::)[^\W\d]|\(\)")


@dataclass(frozen=True)
class Finding:
    is_error: bool
    place: str
    label: str
    problem: str


async def lint(stubs: Stubs, cases: Sequence[Pinned]) -> AsyncIterator[Finding]:
    for each in cases:
        case, place = each.placed.case, each.placed.place
        if (case.commit or "").lower() != each.snapshot.commit:
            yield Finding(False, place, case.label, f"commit: pin it as {each.snapshot.commit}")
        for number, turn in enumerate(case.turns):
            field = f"transcript[{number}]"
            for name in await _missing(stubs, each, turn):
                yield Finding(True, place, case.label, f"{field}.facts: the commit has no {name}")
            for fact in turn.facts:
                if fact.literal and fact.literal.lower() in (turn.question or "").lower():
                    problem = f"{field}.question: it gives away {fact.literal}"
                    yield Finding(False, place, case.label, problem)


async def _missing(stubs: Stubs, case: Pinned, turn: Turn) -> list[str]:
    missing = []
    for name in dict.fromkeys(name for fact in turn.facts for name in _names(fact)):
        request = pb.CheckNamesRequest(snapshot=case.snapshot, text=f"`{name}`")
        found = (await stubs.index.CheckNames(request)).names
        if not all(map(_exists, found)):
            missing.append(name)
    return missing


def _exists(name: pb.Name) -> bool:
    """A fact may name something of another library's, if the codebase uses it."""
    is_used = name.words_occur and name.kind == pb.NAME_KIND_SYMBOL
    return name.status == pb.NAME_STATUS_VERIFIED or (
        name.status == pb.NAME_STATUS_UNCHECKED and is_used
    )


def _names(fact: Fact) -> Iterator[str]:
    """Return the literal, or those of a pattern's alternatives that are as good as literals."""
    texts = [fact.literal or ""]
    if fact.regex and not re.search(r"(?<!\\)[(\[]", fact.regex):
        plain = (each.replace(r"\b", "") for each in fact.regex.split("|"))
        texts = [re.sub(r"\\(\W)", r"\1", t) for t in plain if not re.search(r"(?<!\\)\.", t)]
    return (text for text in texts if _NAME.fullmatch(text) and _LIKE_CODE.search(text))
