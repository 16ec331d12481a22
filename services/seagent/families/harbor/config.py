"""A task's task.toml, as Harbor 0.26 reads it. Keys that change no run are ignored."""

import re
import tomllib
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from seagent.core.documents import FieldError
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_COMMAND_SECONDS
from seagent.core.sanitize import is_inside, is_variable

_MIB_IN = {"K": 1 / 1024, "M": 1, "G": 1024}


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _variables(values: dict[str, str]) -> dict[str, str]:
    for name, value in values.items():
        if not is_variable(name) or "\0" in value:
            raise ValueError(f"{name[:100]!r} cannot be a variable")
    return values


def _folder_name(name: str) -> str:
    if "/" in name or not is_inside(name):
        raise ValueError("it must be the name of a folder in steps/")
    return name


def _artifact(value: Any) -> Any:
    return {"source": value} if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)
Network = Annotated[Literal["public", "no-network", "allowlist"], AnyCase]
Seconds = Annotated[float, Field(ge=0, le=MAX_COMMAND_SECONDS)]
Mebibytes = Annotated[int, Field(ge=0, le=2**24)]
User = Annotated[str, Field(coerce_numbers_to_str=True, pattern=r"^\w[\w.-]*(:\w[\w.-]*)?$")]
Variables = Annotated[dict[str, str], AfterValidator(_variables)]


class _Table(BaseModel, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, table: Any) -> Any:
        return {k.lower(): v for k, v in table.items()} if isinstance(table, dict) else table


class Healthcheck(_Table, frozen=True):
    command: str
    interval_sec: Seconds = 5
    timeout_sec: Seconds = 30
    start_period_sec: Seconds = 0
    start_interval_sec: Seconds = 5
    retries: int = Field(3, le=10_000)


class Environment(_Table, frozen=True):
    docker_image: str = ""
    build_timeout_sec: Seconds = 600
    workdir: str = Field("", pattern=r"^(/[^\x00]*)?$")
    cpus: float = Field(0, ge=0, le=1024)
    memory_mb: Mebibytes = 0
    storage_mb: Mebibytes = 0
    env: Variables = {}
    healthcheck: Healthcheck | None = None
    network_mode: Network = "public"
    os: Annotated[Literal["linux", "windows"], AnyCase] = "linux"
    gpus: int = 0
    tpu: Any = None
    mcp_servers: list[Any] = []
    skills_dir: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_older_spellings(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        table = {key.lower(): value for key, value in table.items()}
        for name in filter(table.__contains__, ("memory", "storage")):
            if not (
                size := re.fullmatch(r"(\d{1,9}\.?\d*) ?([KMG])I?B?", f"{table[name]}".upper())
            ):
                raise ValueError(f'{name} must be a size such as "2G" or "512M"')
            table.setdefault(f"{name}_mb", int(float(size[1]) * _MIB_IN[size[2]]))
        if not isinstance(allowed := table.get("allow_internet", True), bool):
            raise ValueError("allow_internet must be true or false")
        return {"network_mode": "public" if allowed else "no-network"} | table


class Agent(_Table, frozen=True):
    timeout_sec: Seconds | None = None
    user: User | None = None
    network_mode: Network | None = None


class Hook(_Table, frozen=True):
    command: str
    service: str = "main"
    timeout_sec: Seconds = 60
    user: User | None = None


class Verifier(_Table, frozen=True):
    timeout_sec: Seconds = 600  # in a step too, whatever the task's own is
    user: User | None = None
    env: Variables = {}
    network_mode: Network | None = None
    environment_mode: Annotated[Literal["shared", "separate"], AnyCase] | None = None
    environment: Environment | None = None
    collect: list[Hook] = []


class Artifact(_Table, frozen=True):
    source: str = Field(pattern=r"^[^\x00]+$")
    exclude: list[str] = []
    service: str = "main"


Artifacts = list[Annotated[Artifact, BeforeValidator(_artifact)]]


class Step(_Table, frozen=True):
    name: Annotated[str, AfterValidator(_folder_name)]
    agent: Agent = Agent()
    verifier: Verifier = Verifier()
    min_reward: float | dict[str, float] | None = None
    healthcheck: Healthcheck | None = None
    artifacts: Artifacts = []


class Solution(_Table, frozen=True):
    env: Variables = {}


class Config(_Table, frozen=True):
    environment: Environment = Environment()
    agent: Agent = Agent()
    verifier: Verifier = Verifier()
    solution: Solution = Solution()
    artifacts: Artifacts = []
    steps: list[Step] = Field([], max_length=1000)
    multi_step_reward_strategy: Annotated[Literal["mean", "final"], AnyCase] = "mean"


def read_config(text: str) -> Config:
    try:
        return Config.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise FieldError.of(error) from None
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"not valid TOML: {error}") from None
