"""What a case is. The JSON Schema is made from these classes, docstrings included."""

import re
import warnings
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

FORMAT_VERSION = 1


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _text(most: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=most)


def _searchable(pattern: str) -> str:
    if "\b" in pattern:
        raise ValueError(r"it has a backspace: in double quotes, write \b as \\b")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Context = Annotated[Literal["none", "lexical", "embeddings", "unified"], BeforeValidator(_lower)]
Recipe = Annotated[
    Literal["chat", "explain", "test", "docstring", "completion"], BeforeValidator(_lower)
]
Line = Annotated[str, _text(1000)]
Paragraphs = Annotated[str, _text(20_000)]
Number = Annotated[int, Field(ge=1, le=10**9)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Fact(_Strict):
    """Something that an answer must contain, in any letter case. Give one of the two."""

    literal: Line | None = None
    regex: (
        Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_searchable)] | None
    ) = None
    """In Python's syntax."""

    @model_validator(mode="after")
    def _one(self) -> Self:
        if bool(self.literal) == bool(self.regex):
            raise ValueError("give either literal or regex")
        return self


def _as_fact(value: Any) -> Any:
    return {"literal": value} if isinstance(value, str) else value


class Turn(_Strict):
    """One question. The assistant sees the turns before it."""

    question: Paragraphs | None = None
    """A chat needs one, and so does every turn after the first."""
    facts: list[Annotated[Fact, BeforeValidator(_as_fact, str | Fact)]] = Field([], max_length=100)
    """A plain text is a literal."""
    answer_summary: Paragraphs | None = None
    """What a correct answer says. Without it, the judge is not asked."""


class Selection(_Strict):
    """Lines of a file, from 1 and inclusive."""

    path: Line
    start_line: Number
    end_line: Number
    column: Number = 1
    """For a completion: the cursor stands before this character of the first line."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end_line < self.start_line:
            raise ValueError("end_line is before start_line")
        return self


class _Shared(_Strict):
    codebase: Line | None = None
    """owner/name, a git URL, or a clone's path from this file, starting with a dot or a slash."""
    commit: Line | None = None
    """A full hash, so that the answers stay right."""
    context: Context | None = None
    """How the code that the assistant sees is found: lexical by default."""


class Case(_Shared):
    """A conversation about one commit. It takes what it leaves out from its suite."""

    label: Annotated[str, _text(200)]
    """Unique among the suites of a run."""
    recipe: Recipe = "chat"
    selection: Selection | None = None
    """Every recipe but chat needs one. A completion is to write it."""
    transcript: list[Turn] = Field([], max_length=20)

    @model_validator(mode="after")
    def _fits_its_recipe(self) -> Self:
        if self.recipe != "chat" and not self.selection:
            raise ValueError(f"the recipe {self.recipe} needs a selection")
        if self.recipe == "chat" and not self.transcript:
            raise ValueError("transcript is missing")
        if self.recipe == "completion" and len(self.transcript) > 1:
            raise ValueError("a completion has at most one turn")
        for number, turn in enumerate(self.transcript, 1):
            if not turn.question and (number > 1 or self.recipe == "chat"):
                raise ValueError(f"turn {number} of its transcript has no question")
        return self

    @property
    def turns(self) -> list[Turn]:
        return self.transcript or [Turn()]


class Suite(_Shared):
    """Cases for `seagent qa run`."""

    schema_url: str | None = Field(None, alias="$schema")
    """For editors."""
    version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    cases: list[Case] = Field(min_length=1, max_length=10_000)
