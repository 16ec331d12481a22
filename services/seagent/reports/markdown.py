"""Writes Markdown in which users' text stays text."""

import re

from seagent.reports.terminal import printable


def escaped(text: str) -> str:
    """Escape a user's text, so that Markdown does not read it as markup or an @mention."""
    plain = re.sub(r"([\\`*_\[\]<>|&~#!$])", r"\\\1", " ".join(printable(text).split()))
    return re.sub(r"(?<!\w)@", "@\u2060", plain)


def markdown_table(headers: list[str], rows: list[list[str]]) -> str:
    lines = [list(map(escaped, row)) for row in (headers, *rows)]
    lines.insert(1, ["---", *["---:"] * (len(headers) - 1)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
