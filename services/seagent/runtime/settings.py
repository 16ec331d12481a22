"""All configuration, read from the environment. docs/settings.md describes each field."""

from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from seagent.runtime.errors import InvalidInputError

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
AnyCase = BeforeValidator(str.lower)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SEAGENT_", env_ignore_empty=True, populate_by_name=True, frozen=True
    )

    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("seagent"))
    store_url: str = ""

    repos: Folder | None = None
    git_url: str = "https://github.com/{owner}/{name}.git"

    openai_base_url: str | None = Field(default=None, validation_alias="OPENAI_BASE_URL")
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    model: str = ""
    embedding_model: str = ""
    milvus_uri: str = ""

    sandbox: Annotated[Literal["docker", "local"], AnyCase] = "docker"

    # Where to find a service that this process does not serve.
    snapshot_address: str = ""
    index_address: str = ""
    localization_address: str = ""
    suggestion_address: str = ""
    execution_address: str = ""
    evaluation_address: str = ""

    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] | None = None
    log_format: Annotated[Literal["text", "json"], AnyCase] = "text"


def load_settings(**overrides: Any) -> Settings:
    """Read the environment. Overrides that are None are ignored."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInputError(
            f"SEAGENT_{str(problem['loc'][0]).upper()}: {problem['msg']}"
        ) from None
