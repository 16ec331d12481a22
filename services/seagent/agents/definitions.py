"""Reads an agent's YAML file. The bundled agents are files of the same kind."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from seagent.core.documents import Document, FieldError
from seagent.core.errors import InvalidInputError
from seagent.core.messages import enum_value
from seagent.core.settings import Api
from seagent.v1.agents_pb2 import Agent, AgentFiles
from seagent.v1.model_pb2 import ModelApi

_BUNDLED = Path(__file__).with_name("bundled")
_VERSION = r"^[0-9A-Za-z][0-9A-Za-z.+_-]{0,99}$"
_VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"
_MAX_BYTES = 64 * 1024


class _Files(BaseModel, extra="forbid", str_strip_whitespace=True):
    folder: str | None = None
    npm: str | None = None
    pypi: str | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("give a folder, or one of npm and pypi")
        return self


def _as_mapping(files: Any) -> Any:
    return {"folder": files} if isinstance(files, str) else files


class _Definition(BaseModel, extra="forbid"):
    name: str = Field(pattern=r"^\w[\w .-]{0,99}$")
    version: str = Field("", pattern=_VERSION)
    files: Annotated[_Files | None, BeforeValidator(_as_mapping)] = None
    command: str = Field(pattern=r"\S")
    env: dict[str, str] = {}
    api: Api | None = None
    models: list[str] = []
    needs_isolation: bool = False


def read_agent(file: Path, name: str, version: str = "") -> tuple[Agent, Path | None]:
    """Return the agent, and its folder if it has one. `name` is the file's, for messages."""
    document = Document(file, name, cased=[("env",)])
    try:
        given = _Definition.model_validate(document.data)
    except ValidationError as error:
        raise document.located(FieldError.of(error)) from None
    if version and not re.match(_VERSION, version):
        raise InvalidInputError(f"{version[:100]!r} is not a version")
    version, source = version or given.version, given.files or _Files.model_construct()
    folder = file.parent / Path(source.folder).expanduser() if source.folder else None
    packages = source.model_dump(include={"npm", "pypi"}, exclude_none=True)
    agent = Agent(
        **given.model_dump(include={"name", "command", "env", "models", "needs_isolation"}),
        version=version,
        files=AgentFiles(**{k: text.replace("{version}", version) for k, text in packages.items()}),
        api=enum_value(ModelApi, given.api or "unspecified"),
    )
    try:
        if folder and not folder.is_dir():
            raise FieldError(("files",), f"there is no folder {source.folder}")
        return completed_agent(agent), folder
    except FieldError as error:
        raise document.located(error) from None


def completed_agent(asked: Agent) -> Agent:
    """Return the bundled agent that it names, or else check the one that it describes."""
    if not asked.command:
        name, _, version = asked.name.partition("@")
        files = {file.stem: file for file in _BUNDLED.iterdir()}
        if name.lower() not in files:
            raise InvalidInputError(
                f"there is no agent {name[:100]!r}. Name one of {', '.join(sorted(files))}, "
                "or a YAML file."
            )
        return read_agent(files[name.lower()], name, version)[0]
    if asked.ByteSize() > _MAX_BYTES or "\0" in "".join([asked.command, *asked.env.values()]):
        raise FieldError(("command",), "with the variables, it may have 64 KiB and no NUL")
    for name in asked.env:
        if not re.fullmatch(_VARIABLE, name):
            raise FieldError(("env", name[:100]), "it is not the name of a variable")
    return asked
