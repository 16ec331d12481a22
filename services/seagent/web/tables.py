"""Sorts and pages a table as its URL says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends

from seagent.core.errors import InvalidInputError

Row = dict[str, Any]


@dataclass(frozen=True)
class View:
    """A table's state. `sort` is a column, with a minus before it for the largest first."""

    q: str = ""
    repo: str = ""
    outcome: str = ""
    sort: str = ""
    page: int = 1


@dataclass(frozen=True)
class Table:
    view: View
    columns: Mapping[str, str]  # their titles, by the rows' keys
    rows: Sequence[Row]
    matching: int
    page: int
    pages: int


def table(view: View, columns: Mapping[str, str], rows: Iterable[Row], size: int) -> Table:
    """A row has "search" for the text to look in, and may have "repo" and "outcome"."""
    words, column = view.q.lower().split(), view.sort.removeprefix("-")
    if column and column not in columns:
        raise InvalidInputError(f"sort must be one of {', '.join(columns)}")
    kept = [
        row
        for row in rows
        if view.repo in ("", row["repo"])
        and view.outcome in ("", row.get("outcome"))
        and all(word in row["search"].lower() for word in words)
    ]
    if column:  # what is not known comes last, either way
        known = [row for row in kept if row[column] is not None]
        known.sort(key=lambda row: row[column], reverse=view.sort.startswith("-"))
        kept = known + [row for row in kept if row[column] is None]
    pages = max(1, -(-len(kept) // size))
    page = min(max(1, view.page), pages)
    return Table(view, columns, kept[(page - 1) * size : page * size], len(kept), page, pages)


Viewing = Annotated[View, Depends()]
