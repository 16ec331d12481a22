"""All configuration, read from the environment. docs/settings.md describes each field."""

from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    FilePath,
    NonNegativeFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    SettingsConfigDict,
    SettingsError,
)

from seagent.core.callers import Caller
from seagent.core.errors import InvalidInputError
from seagent.core.logs import context_headers

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
AnyCase = BeforeValidator(str.lower)
Api = Annotated[Literal["chat", "responses", "messages"], AnyCase]
Names = Annotated[
    tuple[str, ...],
    NoDecode,
    BeforeValidator(lambda v: v.lower().replace(",", " ").split() if isinstance(v, str) else v),
]


class JobSettings(BaseModel, extra="forbid", frozen=True):
    """What the operator adds to every Job. No run's spec can change it."""

    labels: dict[str, str] = {}
    annotations: dict[str, str] = {  # an autoscaler would evict running tests to free a node
        "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
        "karpenter.sh/do-not-disrupt": "true",
    }
    pod: dict[str, Any] = {"nodeSelector": {"kubernetes.io/arch": "amd64"}}  # fields of a PodSpec
    image_pull_policy: Literal["IfNotPresent", "Always", "Never"] = "IfNotPresent"
    seccomp: bool = True  # OpenShift's anyuid SCC refuses a pod that names a profile
    agents_claim: str = ""  # the volume claim that holds SEAGENT_HOME/agents


class Price(BaseModel, extra="forbid", frozen=True):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SEAGENT_", env_ignore_empty=True, populate_by_name=True, frozen=True
    )

    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("seagent"))
    store_url: str = ""

    repos: Folder | None = None
    git_url: str = "https://github.com/{owner}/{name}.git"
    git_username: str = "x-access-token"
    git_token: SecretStr | None = None
    local_repos: bool = True
    allowed_hosts: Names = ()  # of the URLs that callers give; none means any

    openai_base_url: str | None = Field(default=None, validation_alias="OPENAI_BASE_URL")
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    anthropic_base_url: str | None = Field(default=None, validation_alias="ANTHROPIC_BASE_URL")
    anthropic_api_key: SecretStr | None = Field(default=None, validation_alias="ANTHROPIC_API_KEY")
    model: str = ""
    model_api: Api | None = None
    model_stall_seconds: Annotated[float, Field(gt=0, le=24 * 3600)] = 300
    embedding_model: str = ""
    model_concurrency: PositiveInt = 32
    prices: dict[str, Price] = {}
    solvers: dict[str, str] = {}  # the addresses of other SuggestionServices, by name
    judge_model: str = ""
    judge_api: Api | None = None
    judge_base_url: str | None = None
    judge_api_key: SecretStr | None = None
    assistant_base_url: str | None = None
    assistant_api_key: SecretStr | None = None
    milvus_uri: str = ""
    milvus_token: SecretStr = SecretStr("")

    projects_store: Folder | None = Field(default=None, validation_alias="PROJECTS_STORE")
    github_api_url: str = Field(
        default="https://api.github.com",
        validation_alias="GITHUB_API_URL",
        pattern=r"^https?://[^\s@]+$",
    )
    github_token: SecretStr | None = Field(default=None, validation_alias="GITHUB_TOKEN")
    github_webhook_secret: SecretStr | None = Field(
        default=None, validation_alias="GITHUB_WEBHOOK_SECRET"
    )

    sandbox: Annotated[Literal["docker", "local", "kubernetes"], AnyCase] = "docker"
    image_mirror: str = ""
    image_rewrites: dict[str, str] = {}
    namespace: str = ""
    jobs: JobSettings = JobSettings()
    probe_image: str = ""
    max_sandboxes: PositiveInt | None = None  # of all runs together
    outage_seconds: NonNegativeFloat = 900

    token: SecretStr | None = None
    tls_ca: FilePath | None = None
    tls_certificate: FilePath | None = None
    tls_key: FilePath | None = None

    # Where to find a service that this process does not serve.
    snapshot_address: str = ""
    index_address: str = ""
    localization_address: str = ""
    suggestion_address: str = ""
    execution_address: str = ""
    evaluation_address: str = ""

    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] | None = None
    log_format: Annotated[Literal["text", "json"], AnyCase] = "text"

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        """The other sources are unused, and asking them doubles the time."""
        return sources["init_settings"], sources["env_settings"]

    @property
    def projects(self) -> Path:
        return self.projects_store or self.home / "projects"

    @property
    def caller(self) -> Caller:
        return Caller(revealed(self.token), self.tls_ca, context_headers)


def revealed(secret: SecretStr | None) -> str:
    """Return a secret's text, without the newline that a file adds to it."""
    return secret.get_secret_value().strip() if secret else ""


def load_settings(**overrides: Any) -> Settings:
    """Read the environment. Overrides that are None are ignored."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except SettingsError as error:
        raise InvalidInputError(f"a SEAGENT_ variable must hold JSON: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        variable = name if name.isupper() else f"SEAGENT_{name.upper()}"
        raise InvalidInputError(f"{variable}: {problem['msg']}") from None
