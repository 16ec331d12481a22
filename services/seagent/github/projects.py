"""The repositories that `seagent project add` has recorded."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.git import FULL_NAME, REVISION

DEFAULT_BUDGET = 20.0
_RECORD = "metadata/project.json"


@dataclass(frozen=True)
class ProjectInfo:
    """Names a repository on GitHub, and says where its code is.

    Args:
        repo_full_name: "owner/name".
        src_folder: The folder of the repository to look for code in. By default all of it.
        main_branch: By default the repository's default branch.
        api_url: The API of a GitHub Enterprise server, such as "https://HOST/api/v3". By default
            GITHUB_API_URL, or else github.com's.

    Raises:
        seagent.SeagentError: An argument is malformed.
    """

    repo_full_name: str
    src_folder: str | None = None
    main_branch: str | None = None
    api_url: str | None = None

    def __post_init__(self) -> None:
        if not FULL_NAME.fullmatch(self.repo_full_name):
            raise InvalidInputError(f"{self.repo_full_name[:200]!r} is not owner/name")
        if self.main_branch and not REVISION.fullmatch(self.main_branch):
            raise InvalidInputError(f"{self.main_branch[:200]!r} is not a branch")
        if self.api_url and not re.fullmatch(r"https?://[^\s@?#/]+[^\s@?#]*", self.api_url):
            raise InvalidInputError("api_url must be an http(s) URL, with no credentials or query")


class Registration(BaseModel, extra="forbid", frozen=True):
    """A project whose issues are answered."""

    version: Literal[1] = 1
    info: ProjectInfo
    monthly_budget: Annotated[float, Field(ge=0, allow_inf_nan=False)] = DEFAULT_BUDGET  # dollars


class Registry:
    def __init__(self, projects_store: Path) -> None:
        self._store = projects_store

    def all(self) -> list[Registration]:
        return list(map(_read, sorted(self._store.glob(f"*/*/{_RECORD}"))))

    def find(self, repo_full_name: str) -> Registration | None:
        record = self._record(repo_full_name)
        return _read(record) if record else None

    def info(self, repo_full_name: str) -> ProjectInfo:
        """Return what was recorded about a repository, or the defaults if it was never added."""
        known = self.find(repo_full_name)
        return known.info if known else ProjectInfo(repo_full_name)

    def add(self, registration: Registration) -> None:
        record = self._store / registration.info.repo_full_name / _RECORD
        record.parent.mkdir(parents=True, exist_ok=True)
        draft = record.with_suffix(".new")
        draft.write_text(f"{registration.model_dump_json(indent=2)}\n")
        draft.replace(record)

    def remove(self, repo_full_name: str) -> Path | None:
        """Return the project's folder, which stays, or None if there is no such project."""
        if record := self._record(repo_full_name):
            record.unlink()
        return record and record.parent.parent

    def _record(self, repo_full_name: str) -> Path | None:
        wanted = f"{repo_full_name}/{_RECORD}".lower()  # GitHub ignores case
        records = self._store.glob(f"*/*/{_RECORD}")
        return next((r for r in records if str(r.relative_to(self._store)).lower() == wanted), None)


def _read(record: Path) -> Registration:
    try:
        return Registration.model_validate_json(record.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"])) or "its content"
        raise NotReadyError(f"{record}: {field}: {problem['msg']}") from None
    except InvalidInputError as error:
        raise NotReadyError(f"{record}: {error}") from None
