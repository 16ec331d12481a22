"""All configuration, read from the environment.

`make reference` turns the fields' docstrings into docs/reference/settings.md.
"""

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
    """The operator sets these for every Job, and a run's spec cannot change them."""

    labels: dict[str, str] = {}
    """Every Job gets these labels."""
    annotations: dict[str, str] = {
        "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
        "karpenter.sh/do-not-disrupt": "true",
    }
    """Every Job gets these annotations. The defaults stop an autoscaler from evicting running tests
    to free a node. See docs/kubernetes.md#platforms."""
    pod: dict[str, Any] = {"nodeSelector": {"kubernetes.io/arch": "amd64"}}
    """These fields of a Kubernetes PodSpec are set on every Job's pod."""
    image_pull_policy: Literal["IfNotPresent", "Always", "Never"] = "IfNotPresent"
    """Every Job pulls its image under this policy."""
    seccomp: bool = True
    """Pods use the runtime's default seccomp profile. Turn this off under OpenShift's anyuid SCC,
    which refuses a pod that names a profile."""
    agents_claim: str = ""
    """Jobs mount installed agents' files from this volume claim, which must hold
    `SEAGENT_HOME/agents`."""


class Price(BaseModel, extra="forbid", frozen=True):
    """Each price is in US dollars per million tokens."""

    input: NonNegativeFloat
    """This is the price of input tokens."""
    output: NonNegativeFloat
    """This is the price of output tokens."""
    cached: NonNegativeFloat | None = None
    """This is the price of tokens read from the provider's cache. The default is `input`."""
    cache_write: NonNegativeFloat | None = None
    """This is the price of tokens written to the provider's cache. The default is `input`."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SEAGENT_", env_ignore_empty=True, populate_by_name=True, frozen=True
    )

    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("seagent"))
    """All local state is kept in this folder. The default is the platform's data folder, such as
    `~/.local/share/seagent`. See docs/settings.md#what-is-stored."""
    store_url: str = ""
    """Runs, uploads and cached verdicts are stored here. Give a folder, or `s3://bucket/prefix`
    with the usual `AWS_*` variables. The default is `SEAGENT_HOME/store`."""

    repos: Folder | None = None
    """seagent looks for a clone at `<owner>/<name>` in this folder before it uses the network."""
    git_url: str = "https://github.com/{owner}/{name}.git"
    """A repository that is given as `owner/name` is cloned from this URL."""
    git_username: str = "x-access-token"
    """Git sends this user name with SEAGENT_GIT_TOKEN."""
    git_token: SecretStr | None = None
    """Git logs in with this token, but only to the host of SEAGENT_GIT_URL. Without a token, git
    uses your own credentials."""
    local_repos: bool = True
    """Set this to `false` to refuse repositories that are given as paths, file URLs or ssh URLs."""
    allowed_hosts: Names = ()
    """A URL from a caller may name only these hosts. Separate them with commas or spaces. By
    default, any host is allowed. See docs/settings.md#allowed-hosts."""

    openai_base_url: str | None = Field(default=None, validation_alias="OPENAI_BASE_URL")
    """Requests for the OpenAI APIs go to this server, which can be any compatible one. The default
    is OpenAI's own."""
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    """This key is sent to the OpenAI-compatible server. It is optional if OPENAI_BASE_URL is
    set."""
    anthropic_base_url: str | None = Field(default=None, validation_alias="ANTHROPIC_BASE_URL")
    """Requests for the Messages API go to this server. The default is Anthropic's own."""
    anthropic_api_key: SecretStr | None = Field(default=None, validation_alias="ANTHROPIC_API_KEY")
    """This key is sent to the Messages API's server. It is optional if ANTHROPIC_BASE_URL is
    set."""
    model: str = ""
    """This chat model is used when a command or a request names none."""
    model_api: Api | None = None
    """The model is called through this API. By default, seagent picks the API that suits the model.
    See docs/models.md#apis."""
    model_stall_seconds: Annotated[float, Field(gt=0, le=24 * 3600)] = 300
    """A request has stalled if the model's server sends nothing for this many seconds."""
    embedding_model: str = ""
    """This model makes the embeddings for semantic search. See
    docs/localization.md#with-embeddings."""
    model_concurrency: PositiveInt = 32
    """Each service sends at most this many requests at once to a model's server."""
    prices: dict[str, Price] = {}
    """This JSON object maps model names to prices, which take precedence over the prices that
    seagent knows. See docs/models.md#cost."""
    solvers: dict[str, str] = {}
    """This JSON object maps names to the addresses of other solver servers, for --solver-server.
    See docs/agents.md#a-server."""
    judge_model: str = ""
    """This model judges the answers in a run of questions. By default, there is no judge. See
    docs/questions.md#who-answers-and-who-judges."""
    judge_api: Api | None = None
    """The judge is called through this API."""
    judge_base_url: str | None = None
    """The judge is called at this URL. If neither this nor SEAGENT_JUDGE_API_KEY is set, the judge
    uses the same server as other models."""
    judge_api_key: SecretStr | None = None
    """This key is sent to the judge's server."""
    assistant_base_url: str | None = None
    """This is the only endpoint that a server may ask for answers instead of seagent's own
    assistant. A command must still choose it with --assistant-url. See
    docs/questions.md#when-a-server-lacks-your-judge-or-endpoint."""
    assistant_api_key: SecretStr | None = None
    """This key is sent to the assistant's endpoint."""
    milvus_uri: str = ""
    """Vectors are stored in the Milvus server at this URI. By default, they are stored with Milvus
    Lite in SEAGENT_HOME."""
    milvus_token: SecretStr = SecretStr("")
    """This token is sent to the Milvus server."""

    projects_store: Folder | None = Field(default=None, validation_alias="PROJECTS_STORE")
    """Projects are kept in this folder. The default is `SEAGENT_HOME/projects`. See
    docs/python.md#projects."""
    github_api_url: str = Field(
        default="https://api.github.com",
        validation_alias="GITHUB_API_URL",
        pattern=r"^https?://[^\s@]+$",
    )
    """GitHub's API is called at this URL."""
    github_token: SecretStr | None = Field(default=None, validation_alias="GITHUB_TOKEN")
    """This token is sent to GitHub's API. If SEAGENT_GIT_TOKEN is not set, git also uses it for
    GitHub's host. See docs/github.md."""
    github_webhook_secret: SecretStr | None = Field(
        default=None, validation_alias="GITHUB_WEBHOOK_SECRET"
    )
    """The webhook checks the signature of each GitHub event against this secret."""

    sandbox: Annotated[Literal["docker", "local", "kubernetes"], AnyCase] = "docker"
    """Tests run in this kind of sandbox, unless --sandbox names another."""
    image_mirror: str = ""
    """Instances' images are pulled from this registry instead of their own."""
    image_rewrites: dict[str, str] = {}
    """This JSON object maps prefixes of image names to their replacements. The longest matching
    prefix is used, and takes precedence over SEAGENT_IMAGE_MIRROR."""
    namespace: str = ""
    """Jobs run in this Kubernetes namespace. The default is the pod's own namespace, or that of the
    current context."""
    jobs: JobSettings = JobSettings()
    """This JSON object configures every Kubernetes Job. A key that you give replaces the whole of
    that key's default."""
    probe_image: str = ""
    """`seagent doctor` starts a pod of this image to test a cluster's network policies. The chart
    sets it to seagent's own image."""
    max_sandboxes: PositiveInt | None = None
    """A server runs at most this many sandboxes at once, shared equally among its runs and
    episodes. By default, there is no limit. See docs/kubernetes.md#sharing-a-cluster."""
    outage_seconds: NonNegativeFloat = 900
    """A run waits up to this many seconds for a model server, git server, store or container engine
    that is down. See docs/running.md#faults."""

    token: SecretStr | None = None
    """A server requires this bearer token, and a client sends it. Tokens with a narrower scope are
    derived from it. See docs/api.md#tokens."""
    tls_ca: FilePath | None = None
    """A client connects over TLS, and trusts the certificate authority in this file. By default, a
    client does not use TLS."""
    tls_certificate: FilePath | None = None
    """A server uses TLS with the certificate in this file. By default, a server does not use
    TLS."""
    tls_key: FilePath | None = None
    """This file holds the private key for SEAGENT_TLS_CERTIFICATE."""

    snapshot_address: str = ""
    """A server that does not serve Snapshot itself calls it at this address."""
    index_address: str = ""
    """A server that does not serve Index itself calls it at this address."""
    localization_address: str = ""
    """A server that does not serve Localization itself calls it at this address."""
    suggestion_address: str = ""
    """A server that does not serve Suggestion itself calls it at this address."""
    execution_address: str = ""
    """A server that does not serve Execution itself calls it at this address."""
    evaluation_address: str = ""
    """A server that does not serve Evaluation itself calls it at this address."""

    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] | None = None
    """Messages below this level are not logged. The default is `info` for `seagent serve`, and
    `warning` for other commands."""
    log_format: Annotated[Literal["text", "json"], AnyCase] = "text"
    """Logs are written in this format."""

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
