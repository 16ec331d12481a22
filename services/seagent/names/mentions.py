"""Finds what looks like a path or a symbol in Markdown: in prose, backticks and fenced code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from seagent.names.python import CALL
from seagent.names.syntax import COMPOUND, blank, blanked
from seagent.v1 import index_pb2 as pb

# What the check of a mention can find.
Status: TypeAlias = pb.NameStatus.ValueType
VERIFIED = pb.NAME_STATUS_VERIFIED
INVENTED = pb.NAME_STATUS_HALLUCINATED
UNCHECKED = pb.NAME_STATUS_UNCHECKED

_FENCE = re.compile(r"^(?:[ \t>]*|[ \t]*(?:[-*+]|\d+\.) +)(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)
_INDENTED = re.compile(r"(\n ?\n)((?: {4}[^`\n]*(?:\n(?: ?\n)*|\Z))+)")
_STATEMENT = re.compile(r"^ +(?:[\w.]+ = |[\w.]+\(|(?:def|class|from|import|>>>) \w)", re.M)
_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)([^\n]{1,1000}?)(?<!`)\1(?!`)")
_ADDRESS = re.compile(
    r"\b[a-z]{2,10}://[^\s<>)\]`'\"]*|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.:/-]+"
    r"|(?<![\w./-])(?:www\.[\w.-]+|[a-z\d][a-z\d.-]{0,80}\.(?:com|org|net|dev|edu))(?!\w|\.\w)[\w/#?=.-]*"
    r"|\b(?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?/[\w/#?=.-]*"
)
_ITALICS = re.compile(r"(?<![\w./])_([^\W_][^\n]{0,200}?)(?<![\s_])_(?!\w)")
_SUFFIXES = (
    "py|pyi|pyx|pxd|js|jsx|mjs|cjs|ts|tsx|go|java|kt|rs|c|h|cc|cpp|hpp|rb|php|cs|sh|sql|html|css"
    "|md|rst|txt|toml|yaml|yml|json|cfg|ini|xml|proto|lock|csv|log|db|sqlite3?|png|svg|pdf|gradle"
)
_PART = r"[\w.@~-]{1,200}"
_PATH = re.compile(
    rf"(?<![\w./\\@~*{{}}<>$-])(?:[A-Z]:)?[/\\]?(?:"
    rf"(?:{_PART}[/\\]){{0,30}}{_PART}\.(?:{_SUFFIXES})(?![\w(/*-]|\.\w)"
    rf"|(?:{_PART}/){{1,30}}(?:[\w.-]{{0,200}}\w)?(?![\w/*{{<-]))"
)
_IDENTIFIER = r"[^\W\d]\w{0,200}"
_START = re.compile(
    rf"(?<![\w.$%\\])(?<!::){_IDENTIFIER}(?![\w*{{<])|(?<![\w.]){_IDENTIFIER}(?=[{{<])"
)
_NEXT = re.compile(rf"(?:\??\.|::|#(?=[a-z]))({_IDENTIFIER})")
_BRACKET = re.compile(r"[()]")
_MAX_PARTS = 20


class Place(Enum):
    PROSE = auto()
    BACKTICKS = auto()
    CODE = auto()
    BLOCK_TEXT = auto()  # a string, a comment, a shell command or a program's output


@dataclass
class Mention:
    start: int
    end: int
    text: str
    place: Place
    parts: tuple[str, ...] = ()  # of a symbol, with CALL for a call on the way. A path has none.
    called: bool = False
    is_import: bool = False
    source: tuple[str, ...] = ()  # the module that it is imported from, or its frame's file
    owner: str = ""  # the class whose body it stands in


@dataclass
class Block:
    start: int
    text: str
    label: str


def split(text: str) -> tuple[str, list[Block]]:
    """Return the text with its code blocks and URLs blanked out, and the code blocks."""
    text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\xa0", " ")
    text = _ADDRESS.sub(blank, text)
    pieces, blocks, done = [], [], 0
    fences = iter(_FENCE.finditer(text))
    for opening in fences:
        closings = (f for f in fences if f[1].startswith(opening[1]) and not f[2].strip())
        closing = next(closings, None)
        start, stop = opening.end(), closing.span() if closing else (len(text), len(text))
        label = re.split(r"[\s:,{]", opening[2].strip().lower())[0]
        blocks.append(Block(start, text[start : stop[0]], label))
        pieces += [text[done : opening.start()], blanked(text[opening.start() : stop[1]])]
        done = stop[1]

    def take(found: re.Match[str]) -> str:
        is_code = _STATEMENT.search(found[2])
        blocks.extend([Block(found.start(2), found[2], "")] if is_code else [])
        return found[1] + blanked(found[2]) if is_code else found[0]

    return _INDENTED.sub(take, "".join([*pieces, text[done:]])), blocks


def prose_mentions(prose: str) -> Iterator[Mention]:
    for span in _SPAN.finditer(prose):
        yield from scan(span[2], span.start(2), Place.BACKTICKS)
    rest = _ITALICS.sub(r" \1 ", _SPAN.sub(blank, prose))
    rest = re.sub(r"\*|(?<=\w)#L\d+|\bX-[\w-]+", blank, rest)
    for each in scan(rest, 0, Place.PROSE):
        if len(each.parts) != 1 or each.called or COMPOUND.search(each.text):  # else it is English
            yield each


def scan(text: str, offset: int, place: Place) -> Iterator[Mention]:
    """Return the paths in a text, and then the symbols in the rest of it."""

    def take(found: re.Match[str]) -> str:
        paths.append(Mention(offset + found.start(), offset + found.end(), found[0], place))
        return blanked(found[0])

    paths: list[Mention] = []
    text = _PATH.sub(take, text)
    yield from paths
    yield from symbols(text.replace("  ::", "    "), offset, place)


def symbols(text: str, offset: int, place: Place) -> Iterator[Mention]:
    closers, opened = {}, []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            closers[opened.pop()] = bracket.end()
    taken = 0
    for first in _START.finditer(text):
        if first.start() < taken:
            continue
        parts, end, written = [first[0]], first.end(), first[0]
        taken = end
        while len(parts) < _MAX_PARTS:
            after = closers.get(end, end)
            if not (more := _NEXT.match(text, after)):
                break
            parts += [CALL, more[1]] if after > end else [more[1]]
            written += CALL * (after > end) + more[0]
            end = more.end()
            taken = taken if CALL in parts else end  # a call's arguments are still to come
        called = text[end : end + 1] == "("
        yield Mention(offset + first.start(), offset + end, written, place, tuple(parts), called)
