"""Words the public surface as lines, each a thing that a user's program may rely on.

What breaks no program only adds lines, such as a new optional argument.
"""

import dataclasses
import inspect
import json
import pkgutil
import re
from importlib import import_module

import yaml
from fastapi import FastAPI
from typer.main import get_command

import seagent
from seagent import cli, client, web
from seagent.compat import harness
from seagent.core.settings import Settings
from seagent.github.webhook import webhook_app
from seagent.qa.cases import Suite
from tests.support.commands import ROOT

CHART = ROOT / "charts/seagent"


def python_api():
    things = {name: getattr(seagent, name) for name in seagent.__all__}
    things |= {f"client.{name}": getattr(client, name) for name in client.__all__}
    for name, thing in things.items():
        if not inspect.isclass(thing):
            yield from _signature(name, thing)
            continue
        for base in thing.__mro__[1:-1]:
            yield f"python {name} derives from {base.__name__}"
        is_made_by_users = not name.startswith("client.")
        ours = {
            member: value
            for kind in reversed(thing.__mro__)
            if kind.__module__.startswith("seagent")
            for member, value in vars(kind).items()
            if not member.startswith("_") or (member == "__init__" and is_made_by_users)
        }
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        assigned = re.findall(r"\bself\.([a-z]\w*)", inspect.getsource(thing))
        for member in (*ours, *assigned, *(field.name for field in fields)):
            if inspect.isfunction(ours.get(member)):
                yield from _signature(f"{name}.{member}", ours[member])
            else:
                yield f"python {name}.{member}"


def _signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"python {name} {_needs(p.name for p in parameters if p.default is p.empty)}"
    for position, each in enumerate(parameters, 1):
        if each.kind != each.POSITIONAL_ONLY:
            stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
            default = "" if each.default is each.empty else f" = {each.default!r}"
            yield f"python {name} takes {stars}{each.name}{default}"
        if each.kind <= each.POSITIONAL_OR_KEYWORD:
            yield f"python {name} has {each.name} in position {position}"


def commands(command=None, name="seagent"):
    """Return every command and group by its full name."""
    command = command or get_command(cli.app)
    found = {name: command}
    for word, below in getattr(command, "commands", {}).items():
        found |= commands(below, f"{name} {word}")
    return found


def command_line():
    for name, command in commands().items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        required = []
        for each in command.params:
            positional = each in arguments
            flags = [f"<{arguments.index(each) + 1}>"] if positional else each.opts
            required += flags[:1] * each.required
            yield from (f"cli {name} {flag}" for flag in each.secondary_opts)
            for flag in flags:
                place = f"cli {name} {flag}"
                takes = "" if positional or each.is_flag else " VALUE"
                default = "" if each.default in (None, "") else f" = {each.default}"
                yield f"{place}{takes}{default}"
                if each.multiple or each.nargs == -1:
                    yield f"{place} repeats"
                choices = (each.metavar or "").split("|")
                yield from (f"{place} may be {word}" for word in choices if word.islower())
            if each.envvar:
                yield f"env {each.envvar}"
        yield f"cli {name} {_needs(required)}"


def classic_command_line():
    name, actions = "cli python -m seagent.run_evaluation", harness._parser()._actions
    yield f"{name} {_needs(each.option_strings[0] for each in actions if each.required)}"
    for each in actions:
        takes = {0: "", "+": " VALUE..."}.get(each.nargs, " VALUE")
        default = f" = {each.default}" if takes and each.default not in (None, "") else ""
        yield from (f"{name} {flag}{takes}{default}" for flag in each.option_strings)


def http_routes():
    inspector = FastAPI()
    for found in pkgutil.iter_modules(web.__path__, "seagent.web."):
        if router := getattr(import_module(found.name), "router", None):
            inspector.include_router(router)
    for name, app in {"ui": inspector, "github": webhook_app(b"", None, None)}.items():
        for path, methods in app.openapi()["paths"].items():
            for method, route in methods.items():
                place = f"http {name} {method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"
                query = [each for each in route.get("parameters", ()) if each["in"] == "query"]
                yield f"{place} {_needs(each['name'] for each in query if each['required'])}"
                yield from (f"{place} ?{each['name']}" for each in query)


def environment():
    # Some are read by a library, such as DOCKER_HOST, so only the manual lists them.
    manual = (ROOT / "docs/reference/settings.md").read_text()
    yield from (f"env {name}" for name in re.findall(r"^\| `([A-Z][A-Z0-9_]+)` \|", manual, re.M))
    schema = Settings.model_json_schema()
    for name, field in schema["properties"].items():
        variable = name if name.isupper() else f"SEAGENT_{name.upper()}"
        yield from _schema(f"env {variable}", field, schema)


def suites():
    schema = Suite.model_json_schema()
    return _schema("suite file", schema, schema)


def custom_resource():
    spec = yaml.safe_load((CHART / "files/evaluationrun.yaml").read_text())["spec"]
    names = spec["names"]
    for name in (names["kind"], names["plural"], names["singular"], *names["shortNames"]):
        yield f"crd {spec['group']} {spec['scope']} {name}"
    for version in filter(lambda each: each["served"], spec["versions"]):
        schema = version["schema"]["openAPIV3Schema"]
        yield from _schema(f"crd {version['name']}", schema, schema)


def chart_values():
    schema = json.loads((CHART / "values.schema.json").read_text())
    return _schema("chart values", schema, schema)


def _schema(place, node, root):
    yield place
    if reference := node.get("$ref"):
        _, section, name = reference.split("/")
        yield from _schema(place, root[section][name], root)
    types = node.get("type", [])
    for kind in {*([types] if isinstance(types, str) else types)} - {"null"}:
        yield f"{place} may be of type {kind}"
    yield from (f"{place} may be {value}" for value in node.get("enum", ()))
    if (default := node.get("default")) not in (None, "", []) and not isinstance(default, dict):
        yield f"{place} = {json.dumps(default)}"
    if "properties" in node:
        yield f"{place} {_needs(node.get('required', ()))}"
    below = {f".{name}": each for name, each in node.get("properties", {}).items()}
    below |= {"[]": node.get("items"), ".*": node.get("additionalProperties")}
    for step, each in (*below.items(), *(("", each) for each in node.get("anyOf", ()))):
        if isinstance(each, dict):
            yield from _schema(place + step, each, root)


def keys(place, document):
    if isinstance(document, dict):
        for key, value in document.items():
            yield f"{place}.{key}"
            yield from keys(f"{place}.{key}", value)
    elif isinstance(document, list):
        for value in document:
            yield from keys(f"{place}[]", value)


def _needs(names):
    """One line for all of them, so that requiring one more takes a line away."""
    return f"needs {', '.join(sorted(names)) or 'nothing'}"


def declared():
    """Return all the lines that need no command to be run."""
    parts = python_api, command_line, classic_command_line, http_routes, environment
    return {line for part in (*parts, suites, custom_resource, chart_values) for line in part()}
