"""The page of environment variables, from core/settings.py."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from seagent.core.settings import JobSettings, Price, Settings
from tools.reference.markdown import code, prose, table
from tools.reference.source import definition, description

_INTRODUCTION = """\
seagent reads its settings from the environment. A variable that is empty counts as unset.
[Settings and stored data](../settings.md) explains allowed hosts and what seagent keeps on disk."""

# Each heading starts at this field, and covers the fields that follow it in Settings.
_HEADINGS = {
    "home": "Storage",
    "repos": "Repositories",
    "openai_base_url": "Models",
    "projects_store": "Projects and GitHub",
    "sandbox": "Sandboxes",
    "token": "Servers and clients",
    "log_level": "Logs",
}

# These are read outside Settings, or by a library.
_OTHERS = {
    "SEAGENT_SERVER": "Commands and the Python client use the server at this `host:port`, unless "
    "they are given another. By default, they run the services in their own process.",
    "DOCKER_HOST": "Containers run on this Docker or Podman engine. The default is Docker's "
    "usual socket.",
    "DOCKER_DEFAULT_PLATFORM": "Docker pulls and builds images for this platform. The default is "
    "`linux/amd64`. See docs/running.md#other-machines.",
    "KUBECONFIG": "Jobs run on the cluster that this file describes. By default, they run on the "
    "pod's own cluster, or on that of your current context.",
    "KUBERNETES_SERVICE_HOST": "Kubernetes sets this in every pod. If it is set and `KUBECONFIG` "
    "is not, seagent uses the pod's service account.",
    "HTTPS_PROXY": "Outgoing requests go through this proxy. Calls between seagent's services "
    "never do.",
    "NO_PROXY": "Requests to these names, addresses and CIDR ranges bypass the proxy.",
    "HF_TOKEN": "Downloads from Hugging Face log in with this token.",
    "HF_ENDPOINT": "Downloads from Hugging Face use this server instead.",
    "HF_HOME": "Downloads from Hugging Face are cached in this folder.",
    "AWS_*": "The usual AWS variables give the credentials, region and endpoint for `s3://` URLs.",
    "NPM_CONFIG_*": "These override `~/.npmrc` when an installed agent is fetched from npm. For "
    "example, NPM_CONFIG_REGISTRY names the registry. See docs/installed.md#the-files.",
    "PIP_*": "These configure pip when an installed agent is fetched with it.",
    "LANG": "Commands in the local sandbox get this locale. The default is `C.UTF-8`.",
}


def blocks() -> Iterator[str]:
    yield "# Environment variables"
    yield _INTRODUCTION
    sections: dict[str, list[list[str]]] = {}
    for name, field in Settings.model_fields.items():
        if name in _HEADINGS:
            rows = sections[_HEADINGS[name]] = []
        variable = str(field.validation_alias or f"SEAGENT_{name.upper()}")
        rows.append([code(variable), _described(Settings, name)])
    sections["Other variables"] = [[code(name), prose(text)] for name, text in _OTHERS.items()]
    for heading, rows in sections.items():
        yield f"## {heading}"
        yield table(["Variable", "Description"], rows)
    yield from _keys("Keys of SEAGENT_JOBS", JobSettings)
    yield from _keys("Keys of a price in SEAGENT_PRICES", Price)


def _keys(heading: str, model: type[BaseModel]) -> Iterator[str]:
    yield f"## {heading}"
    yield description(definition(model))
    yield table(
        ["Key", "Description"], ([code(n), _described(model, n)] for n in model.model_fields)
    )


def _described(model: type[BaseModel], name: str) -> str:
    field = model.model_fields[name]
    sentences = ["**Required.**"] * field.is_required()
    text, see, page = description(definition(model)[name]).partition(" See [")
    sentences.append(text)
    if choices := _choices(model.model_json_schema(by_alias=False)["properties"][name]):
        sentences.append(f"The choices are {', '.join(map(code, choices))}.")
    # A default that a factory makes, such as the home folder, differs between machines.
    if field.default and isinstance(field.default, str | int | float | dict):
        shown = field.default if isinstance(field.default, str) else json.dumps(field.default)
        sentences.append(f"The default is {code(shown)}.")
    return " ".join(sentences) + see + page


def _choices(schema: dict[str, Any]) -> list[str]:
    return [word for each in schema.get("anyOf", [schema]) for word in each.get("enum", ())]
