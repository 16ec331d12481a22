"""Writes Markdown that GitHub and MkDocs show alike."""

import re
from collections.abc import Iterable, Sequence

_PAGE = r"\bdocs/(?P<page>[\w/]+\.md(?:#[\w-]+)?)"
_FLAG_OR_CONSTANT = r"(?P<name>(?<![\w-])--[a-z][a-z-]*|\b[A-Z]+(?:_[A-Z]+)+\b)"
_SPECIAL = re.compile(rf"(?P<code>`[^`]+`)|{_PAGE}|{_FLAG_OR_CONSTANT}|[<*]")


def prose(text: str) -> str:
    """Convert a help text, docstring or comment, so that its source needs no markup.

    Flags and constants become code, and the path of a page under docs/ becomes a link.
    """
    paragraphs = (" ".join(each.split()) for each in text.strip().split("\n\n"))
    return _SPECIAL.sub(_marked_up, "\n\n".join(paragraphs))


def _marked_up(match: re.Match[str]) -> str:
    if page := match["page"]:
        return f"[{page}](../{page})"
    if name := match["name"]:
        return code(name)
    return match["code"] or {"<": "&lt;", "*": r"\*"}[match[0]]


def code(text: str) -> str:
    return f"`{text}`" if text else ""


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```"


def link(heading: str) -> str:
    """Link to a heading on the same page."""
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[`{heading}`](#{anchor})"


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Leave out each column that is empty, and the whole table if it has no rows."""
    columns = [column for column in zip(headers, *rows, strict=True) if any(column[1:])]
    if not columns:
        return ""
    header, *body = zip(*columns, strict=True)
    return "\n".join(map(_row, [header, ["---"] * len(header), *body]))


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(c.split()).replace("|", r"\|") for c in cells) + " |"
