"""The two output streams: results on stdout, and all else on stderr."""

import json
import re
import sys
from typing import Any

from rich.console import Console
from rich.table import Table

# No markup: issue titles, test names and models' words are text, whatever brackets they hold.
_PLAIN: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
_PIPE_WIDTH = 1000  # a pipe or a file has no edge to wrap at

out = Console(**_PLAIN, width=None if sys.stdout.isatty() else _PIPE_WIDTH)
err = Console(**_PLAIN, stderr=True, soft_wrap=True)


def printable(text: str) -> str:
    """Replace control codes, so that untrusted text cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def warn(message: str) -> None:
    err.print(f"warning: {printable(message)}", style="yellow")


def print_error(message: str) -> None:
    err.print(f"error: {printable(message)}", style="red")


def print_line(text: str, style: str = "") -> None:
    out.print(printable(text), style=style, soft_wrap=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def print_table(headers: list[str] | None, rows: list[list[str]]) -> None:
    table = Table(box=None, pad_edge=False, show_header=bool(headers))
    for header in headers or [""] * len(rows[0]):
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    with out.capture() as captured:
        out.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
