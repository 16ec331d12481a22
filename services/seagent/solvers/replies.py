"""Reads a model's reply as an explanation and search/replace edits."""

import re
from dataclasses import dataclass, field

_SEARCH = re.compile(r"\s*<{5,9} ?SEARCH\s*", re.IGNORECASE)
_REPLACE = re.compile(r"\s*>{5,9} ?REPLACE\s*", re.IGNORECASE)
_DELETE = re.compile(r"\s*<{5,9} ?DELETE\s*", re.IGNORECASE)
_DIVIDER = "======="
_FENCE = re.compile(r"\s*(```|~~~)[\w+-]*\s*")
_PATH_LABEL = re.compile(r"^(#+ |(file|path): )+", re.IGNORECASE)


@dataclass(frozen=True)
class Edit:
    path: str
    search: list[str]  # lines, without their ends
    replace: list[str]
    deletes: bool = False  # the whole file
    number: int = field(default=1, compare=False)  # in its reply


@dataclass
class Proposal:
    explanation: str = ""
    edits: list[Edit] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # worded for the model


def read_reply(reply: str) -> Proposal:
    proposal = Proposal()
    prose: list[str] = []  # before the last edit
    recent: list[str] = []  # since the last edit
    body: list[str] | None = None
    path, number, fenced = "", 0, False
    for line in reply.replace("\r\n", "\n").split("\n"):
        if _SEARCH.fullmatch(line):
            if body is not None:
                proposal.problems.append(f"edit {number} has no >>>>>>> REPLACE line")
            path = _take_path(recent) or path  # edits in a row may share one path
            prose += recent
            recent, body, number = [], [], number + 1
        elif body is None and _DELETE.fullmatch(line):
            path, number = _take_path(recent), number + 1
            proposal.edits.append(Edit(path, [], [], deletes=True, number=number))
            prose, recent, fenced = prose + recent, [], True
        elif body is None:
            if not (fenced and _FENCE.fullmatch(line)):  # the fence that closes an edit
                recent.append(line)
            fenced = fenced and not line.strip()
        elif _REPLACE.fullmatch(line):
            _add_edit(proposal, number, path, body)
            body, fenced = None, True
        else:
            body.append(line)
    if body is not None:
        proposal.problems.append(f"edit {number} has no >>>>>>> REPLACE line")
    if not number:
        proposal.problems.append("the reply holds no edit that starts with <<<<<<< SEARCH")
    proposal.explanation = "\n".join(prose + recent).strip()
    return proposal


def _take_path(lines: list[str]) -> str:
    """Remove the path, and any fence, from the end of the lines before an edit."""

    def drop_blanks() -> None:
        while lines and not lines[-1].strip():
            lines.pop()

    def drop_padding() -> None:
        drop_blanks()
        if lines and _FENCE.fullmatch(lines[-1]):
            lines.pop()
        drop_blanks()

    drop_padding()
    if not lines:
        return ""
    path = _PATH_LABEL.sub("", lines[-1].strip(" *")).strip(" *`:").removeprefix("./")
    if " " in path and not re.search(r"\.\w+$", path):  # a sentence
        return ""
    lines.pop()
    drop_padding()
    lines.append("")
    return path


def _add_edit(proposal: Proposal, number: int, path: str, body: list[str]) -> None:
    dividers = [at for at, line in enumerate(body) if line.rstrip() == _DIVIDER]
    if not path:
        proposal.problems.append(f"edit {number} has no file path on the line above it")
    elif len(dividers) != 1:
        proposal.problems.append(
            f"edit {number} must have exactly one {_DIVIDER} line, and has {len(dividers)}"
        )
    else:
        search, replace = body[: dividers[0]], body[dividers[0] + 1 :]
        proposal.edits.append(Edit(path, search, replace, number=number))
