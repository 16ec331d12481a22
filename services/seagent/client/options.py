"""The commands' options as keywords, and the fields of the messages that they set."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import date
from functools import reduce
from typing import Any, TypedDict

from google.protobuf.message import Message

from seagent.client.files import read_ids
from seagent.core.dates import checked_date
from seagent.core.errors import InvalidInputError
from seagent.core.messages import chosen
from seagent.v1.evaluation_pb2 import RunSpec
from seagent.v1.execution_pb2 import Outcome

Source = str | os.PathLike[str]  # a local file, or what the server can find by its name


class EpisodeOptions(TypedDict, total=False):
    """These options say where a task comes from, and how its tests run."""

    family: str | None
    split: str | None
    revision: str | None
    complete_from: Iterable[Source] | None
    sandbox: str | None
    timeout: int | None
    cpus: float | None
    memory_mib: int | None
    disk_mib: int | None
    network: bool | None
    cache: bool | None
    env: Mapping[str, str] | Iterable[str] | None


class LocalizeOptions(TypedDict, total=False):
    """These options say how the code behind an issue is found."""

    model: str | None
    api: str | None
    method: str | None
    rerank: bool | None
    source_folder: str | None


class RunOptions(EpisodeOptions, LocalizeOptions, total=False):
    """These are the options of `seagent run`. None leaves an option unset."""

    instance: str | Iterable[str] | None
    instance_file: Source | None
    sample: int | None
    seed: int | None
    since: str | date | None
    predictions: Source | None
    strategy: str | None
    agent: Source | None
    provider_tools: bool | None
    context_tokens: int | None
    reply_tokens: int | None
    samples: int | None
    test_command: str | None
    max_steps: int | None
    max_cost: float | None
    max_seconds: int | None
    command_seconds: int | None
    parameters: str | Mapping[str, Any] | None
    text_tools: bool | None
    solver_server: str | None
    attempts: int | None
    run_budget: float | None
    stop_after: str | None
    run_id: str | None
    parallelism: int | None
    solver_parallelism: int | None
    retries: int | None
    retry: str | Iterable[str] | None
    remove_images: bool | None
    control: bool | None


_FIELDS = {
    "family": "dataset.family",
    "split": "dataset.split",
    "revision": "dataset.revision",
    "instance": "dataset.instance_ids",
    "sample": "dataset.sample",
    "seed": "dataset.seed",
    "complete_from": "dataset.complete_from",
    "sandbox": "sandbox",
    "timeout": "limits.timeout_seconds",
    "cpus": "limits.cpus",
    "memory_mib": "limits.memory_mib",
    "disk_mib": "limits.disk_mib",
    "network": "limits.no_network",
    "cache": "no_cache",
    "model": "solver.model",
    "api": "solver.api",
    "method": "solver.localization",
    "rerank": "solver.rerank",
    "source_folder": "solver.source_folder",
    "agent": "solver.agent.name",
    "provider_tools": "solver.provider_tools",
    "strategy": "solver.strategy",
    "context_tokens": "solver.context_tokens",
    "reply_tokens": "solver.reply_tokens",
    "samples": "solver.samples",
    "test_command": "solver.test_command",
    "max_steps": "solver.max_steps",
    "max_cost": "solver.max_cost",
    "max_seconds": "solver.max_seconds",
    "command_seconds": "solver.command_seconds",
    "parameters": "solver.parameters",
    "text_tools": "solver.text_tools",
    "solver_server": "solver.server",
    "attempts": "attempts",
    "run_budget": "max_cost",
    "stop_after": "stop_after",
    "parallelism": "parallelism.grading",
    "solver_parallelism": "parallelism.solving",
    "retries": "retries",
    "control": "control",
    "remove_images": "remove_images",
}


def run_spec(options: Mapping[str, Any], kind: type = RunOptions) -> RunSpec:
    """Return the spec for options of a kind. Its files are still named as the user names them."""
    spec = RunSpec()
    for name, value in options.items():
        if name not in kind.__annotations__:
            raise InvalidInputError(f"there is no option {name!r} here")
        if value is not None and name in _FIELDS:
            _set(spec, _FIELDS[name], name, value)
    if (since := options.get("since")) is not None:
        spec.dataset.since.CopyFrom(checked_date("--since", since))
    spec.variables.update(variables(options.get("env")))
    if (file := options.get("instance_file")) is not None:
        spec.dataset.instance_ids.extend(read_ids(os.fspath(file)))
    if options.get("instance") is not None and not spec.dataset.instance_ids:
        raise InvalidInputError("instance is empty: leave it out to take the whole dataset")
    if (predictions := options.get("predictions")) is not None:
        if spec.solver.ByteSize():
            raise InvalidInputError("--predictions takes the solver's place: drop its options")
        _set(spec, "predictions.uri", "predictions", predictions)
    return spec


def variables(env: Mapping[str, str] | Iterable[str] | None) -> dict[str, str]:
    """Read --env: NAME=VALUE, or a NAME whose value is in this process's environment."""
    if isinstance(env, Mapping):
        return {str(name): str(value) for name, value in env.items()}
    found = {}
    for name, is_given, value in (str(each).partition("=") for each in _listed(env or ())):
        if not is_given and name not in os.environ:
            raise InvalidInputError(f"--env {name[:100]}: there is no such variable")
        found[name] = value if is_given else os.environ[name]
    return found


def outcomes(retry: str | Iterable[str] | None) -> list[Outcome.ValueType]:
    return [chosen(Outcome, "--retry", outcome) for outcome in _listed(retry or ())]


def _set(spec: Message, path: str, option: str, value: Any) -> None:
    *parents, name = path.split(".")
    message: Any = reduce(getattr, parents, spec)
    try:
        if enum := message.DESCRIPTOR.fields_by_name[name].enum_type:
            setattr(message, name, chosen(enum, f"--{option.replace('_', '-')}", str(value)))
        elif hasattr(getattr(message, name), "extend"):
            getattr(message, name).extend(map(os.fspath, _listed(value)))
        else:
            setattr(message, name, _plain(value))
            if name.startswith("no_"):  # only now, so that protobuf has checked its type
                setattr(message, name, not value)
    except UnicodeError:
        raise
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"{option} cannot be {value!r:.100}: {error}") from None


def _listed(value: Any) -> Iterable[Any]:
    return [value] if isinstance(value, str | os.PathLike) else value


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return json.dumps(dict(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
