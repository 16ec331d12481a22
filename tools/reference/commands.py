"""The page of commands, from the Typer app.

Typer's own generator writes one flat list of options, and loses the groups that --help shows.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from seagent.cli import app
from tools.reference.markdown import code, fenced, link, prose, table

_INTRODUCTION = """\
This page lists every command with its arguments and options. `seagent COMMAND --help` prints the
same text. [Environment variables](settings.md) hold the settings that commands share, and
[`python -m seagent.run_evaluation`](../formats.md#scripts-for-other-harnesses) accepts the flags
of the SWE-bench harnesses."""


def blocks() -> Iterator[str]:
    yield "# Commands"
    yield _INTRODUCTION
    yield from _section("seagent", get_command(app))


def _section(name: str, command: Any) -> Iterator[str]:
    below = {f"{name} {word}": each for word, each in getattr(command, "commands", {}).items()}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    panels = defaultdict(list)
    for option in command.params:
        if option not in arguments:
            panels[option.rich_help_panel or ""].append(option)

    yield f"{'#' * max(2, len(name.split()))} {name}"
    yield prose(command.help)
    usage = [name, *["[OPTIONS]"] * bool(panels), *map(_placeholder, arguments)]
    yield fenced("text", " ".join(usage + ["COMMAND"] * bool(below)))
    summaries = ([link(n), prose(each.help).partition("\n")[0]] for n, each in below.items())
    yield table(["Command", "Description"], summaries)
    yield table(["Argument", "Description"], ([code(_placeholder(a)), _help(a)] for a in arguments))
    for panel, options in sorted(panels.items(), key=lambda item: bool(item[0])):
        yield panel and f"**{panel}**"
        yield table(["Option", "Description"], ([_flags(each), _help(each)] for each in options))
    for each in below.items():
        yield from _section(*each)


def _placeholder(argument: Any) -> str:
    name = (argument.metavar or argument.name.upper()).strip("[]")
    return name if argument.required else f"[{name}]"


def _choices(parameter: Any) -> list[str]:
    words = (parameter.metavar or "").split("|")
    return words if len(words) > 1 and all(map(str.islower, words)) else []


def _flags(option: Any) -> str:
    if option.is_flag:
        return ", ".join(map(code, option.opts + option.secondary_opts))
    value = "CHOICE" if _choices(option) else option.metavar or option.name.split("_")[-1].upper()
    return ", ".join(code(f"{flag} {value}") for flag in option.opts)


def _help(parameter: Any) -> str:
    sentences = [prose(parameter.help or "")]
    if parameter.param_type_name == "option":
        if parameter.required:
            sentences.insert(0, "**Required.**")
        if choices := _choices(parameter):
            sentences.append(f"The choices are {', '.join(map(code, choices))}.")
    if default := _default(parameter):
        sentences.append(f"The default is {code(default)}.")
    return " ".join(sentences)


def _default(parameter: Any) -> str:
    """Where the services choose the default, Typer has None and the help text says what it is."""
    if parameter.envvar:
        return str(parameter.envvar)
    if isinstance(parameter.default, bool):
        flags = parameter.opts if parameter.default else parameter.secondary_opts
        return "".join(flags[:1])
    return "" if parameter.default is None else str(parameter.default)
