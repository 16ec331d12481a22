"""Loads cases: from YAML, JSON or Python files, from folders of them, or from those we bundle."""

import fnmatch
import runpy
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from seagent.core.documents import Document, FieldError
from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.words import abridged
from seagent.qa.cases import Case, Suite

_BUNDLED = Path(__file__).with_name("bundled")
_DATA = ".yaml", ".yml", ".json"


@dataclass(frozen=True)
class Placed:
    case: Case  # with its codebase, commit and context filled in
    place: str  # such as "cases.yaml, line 3"


_added: list[Placed] = []


def add_test_case(
    label: str,
    codebase: str,
    commit: str,
    transcript: Sequence[Mapping[str, Any]] = (),
    *,
    context: str = "lexical",
    recipe: str = "chat",
    selection: Mapping[str, Any] | None = None,
) -> None:
    """Add a case to the suite that `seagent qa run FILE.py` is loading.

    The arguments are the fields of a case in a YAML suite.

    Args:
        label: Names the case in reports, and for `--label`.
        codebase: "owner/name", a git URL, or a clone's path from the calling file.
        commit: The commit that the answers hold for.
        transcript: The turns, each with a "question", "facts" and an "answer_summary". A fact is
            a literal text, or {"regex": PATTERN}.
        context: "none", "lexical", "embeddings" or "unified".
        recipe: "chat", "explain", "test", "docstring" or "completion".
        selection: For a recipe other than chat: "path", "start_line", "end_line", and for a
            completion "column".

    Raises:
        seagent.SeagentError: An argument is malformed. The message names the call and the field.
    """
    fields = locals().copy()
    caller = traceback.extract_stack(limit=2)[0]
    place = f"{caller.filename}, line {caller.lineno}"
    try:
        case = Case.model_validate(fields)
        _added.append(Placed(_completed(case, case, Path(caller.filename)), place))
    except ValidationError as error:
        raise InvalidInputError(f"{place}: {FieldError.of(error)}") from None


def load(names: Iterable[str]) -> list[Placed]:
    files = dict.fromkeys(file for name in names for file in _files(name))
    return unique(
        each
        for file in files
        for each in (_from_python(file) if file.suffix.lower() == ".py" else read(file, str(file)))
    )


def unique(cases: Iterable[Placed]) -> list[Placed]:
    found: dict[str, Placed] = {}
    for each in cases:
        if (first := found.setdefault(each.case.label.lower(), each)) is not each:
            raise InvalidInputError(
                f"{each.place}: label: {each.case.label} is taken, at {first.place}"
            )
    return list(found.values())


def select(cases: list[Placed], patterns: Sequence[str]) -> list[Placed]:
    """Keep the cases whose labels contain one of the texts, which may have * and ?."""

    def matches(each: Placed, pattern: str) -> bool:
        label = each.case.label.lower()
        return pattern.lower() in label or fnmatch.fnmatchcase(label, f"*{pattern.lower()}*")

    for pattern in patterns:
        if not any(matches(each, pattern) for each in cases):
            labels = abridged([each.case.label for each in cases])
            raise InvalidInputError(f"no label matches {pattern!r}. There are {labels}.")
    return [each for each in cases if not patterns or any(matches(each, p) for p in patterns)]


def _files(name: str) -> list[Path]:
    path, ours = Path(name).expanduser(), {file.stem: file for file in _BUNDLED.iterdir()}
    if path.is_file():
        return [path]
    if name.lower() == "bundled":
        return sorted(ours.values())
    inside = sorted(path.iterdir()) if path.is_dir() else []
    files = [f for f in inside if f.suffix.lower() in _DATA and not f.name.startswith(".")]
    if files or name.lower() in ours:
        return files or [ours[name.lower()]]
    raise NotFoundError(
        f"{name} is no file or folder of cases, nor `bundled` or one of {', '.join(sorted(ours))}"
    )


def read(file: Path, name: str) -> Iterator[Placed]:
    """Read a YAML or JSON suite, calling it `name` in messages."""
    document = Document(file, name)
    try:
        suite = Suite.model_validate(document.data)
    except ValidationError as error:
        raise document.located(FieldError.of(error)) from None
    for number, case in enumerate(suite.cases):
        for field in ("codebase", "commit"):
            if not (getattr(case, field) or getattr(suite, field)):
                raise document.located(FieldError(("cases", number, field), "it is missing"))
        yield Placed(_completed(case, suite, file), document.place(("cases", number)))


def _from_python(file: Path) -> list[Placed]:
    _added.clear()
    try:
        runpy.run_path(str(file), run_name="__main__")
    except InvalidInputError:
        raise
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", 1)
        raise InvalidInputError(f"{file}, line {line}: {type(error).__name__}: {error}") from None
    if not _added:
        raise InvalidInputError(f"{file} never calls seagent.add_test_case")
    return list(_added)


def _completed(case: Case, shared: Case | Suite, file: Path) -> Case:
    codebase = case.codebase or shared.codebase or ""
    if codebase.startswith((".", "/", "~")):
        codebase = str((file.parent / Path(codebase).expanduser()).resolve())
    commit, context = case.commit or shared.commit, case.context or shared.context or "lexical"
    return case.model_copy(update={"codebase": codebase, "commit": commit, "context": context})
