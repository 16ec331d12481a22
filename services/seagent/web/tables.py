"""Filters, sorts and pages a table as its URL says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends

from seagent.core.errors import InvalidInputError

Row = dict[str, Any]
T = TypeVar("T")

_EXACT = ("repo", "outcome", "cause", "error")


@dataclass(frozen=True)
class View:
    """A table's state. `sort` is a column, with a minus before it for the largest first."""

    q: str = ""
    repo: str = ""
    outcome: str = ""
    cause: str = ""
    error: str = ""
    sort: str = ""
    page: int = 1

    @property
    def query(self) -> dict[str, Any]:
        """What a link must carry to come back to this view."""
        return asdict(self) | {"page": self.page if self.page > 1 else 0}

    @property
    def is_filtered(self) -> bool:
        return any(getattr(self, name) for name in ("q", *_EXACT))


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    size: int
    total: int  # items on all pages

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size


@dataclass(frozen=True)
class Table:
    view: View
    columns: Mapping[str, str]  # their titles, by the rows' keys
    matching: Sequence[Row]
    page: Page[Row]


def paged(items: Sequence[T], number: int, size: int) -> Page[T]:
    number = max(1, min(number, -(-len(items) // size)))
    return Page(items[(number - 1) * size : number * size], number, size, len(items))


def table(view: View, columns: Mapping[str, str], rows: Iterable[Row], size: int) -> Table:
    """A row has its "results", "search" for the text to look in, and what it is filtered by."""
    words, column = view.q.lower().split(), view.sort.removeprefix("-")
    if column and column not in columns:
        raise InvalidInputError(f"sort must be one of {', '.join(columns)}")
    wanted = {name: value for name in _EXACT if (value := getattr(view, name))}
    kept = [
        row
        for row in rows
        if all(row.get(name) == value for name, value in wanted.items())
        and all(word in row["search"].lower() for word in words)
    ]
    if column:  # what is not known comes last, either way
        known = [row for row in kept if row[column] is not None]
        known.sort(key=lambda row: row[column], reverse=view.sort.startswith("-"))
        kept = known + [row for row in kept if row[column] is None]
    return Table(view, columns, kept, paged(kept, view.page, size))


Viewing = Annotated[View, Depends()]
