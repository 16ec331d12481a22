"""The options that describe a solver."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from seagent.cli.options import SOLVING, choice_option, number_option
from seagent.v1.localization_pb2 import LocalizationMethod
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.suggestion_pb2 import Strategy

_number = partial(number_option, panel=SOLVING)


def _text(metavar: str | None, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=help_text, rich_help_panel=SOLVING)


def _flag(name: str, help_text: str) -> Any:
    return typer.Option(name, help=help_text, rich_help_panel=SOLVING)


def _dollars(help_text: str) -> Any:
    return typer.Option(min=0, metavar="DOLLARS", help=help_text, rich_help_panel=SOLVING)


Model = Annotated[str | None, _text(None, "Use this model. The default is SEAGENT_MODEL.")]
Api = Annotated[
    str | None,
    choice_option(
        ModelApi,
        "Call the model through this API. The default is SEAGENT_MODEL_API, or else the API that "
        "suits the model.",
        SOLVING,
    ),
]
SourceFolder = Annotated[str | None, _text("DIR", "Search only this folder of the repository.")]
ReplyTokens = Annotated[int | None, _number("Limit each reply of the model to this many tokens.")]
Parameters = Annotated[
    str | None, _text("JSON", "Add the fields of this JSON object to each model request.")
]
Agent = Annotated[
    str | None,
    _text(
        "NAME[@VERSION]|FILE",
        "Solve with an installed agent: codex, claude-code, opencode, mini-swe-agent, or a file "
        "that describes your own.",
    ),
]
ProviderTools = Annotated[
    bool,
    _flag(
        "--provider-tools",
        "Let the installed agent use tools that run at the model's provider, such as web search.",
    ),
]
Attempts = Annotated[int | None, _number("Solve each instance this many times, and report pass@k.")]
RunBudget = Annotated[
    float | None, _dollars("Stop starting instances once the run has cost this many US dollars.")
]


@dataclass(frozen=True)
class LocalizationOptions:
    model: Model = None
    api: Api = None
    method: Annotated[
        str | None,
        choice_option(
            LocalizationMethod,
            "Find the relevant code by this method. The default is lexical.",
            SOLVING,
        ),
    ] = None
    rerank: Annotated[
        bool, _flag("--rerank", "Have the model reorder the top-ranked files and symbols.")
    ] = False
    source_folder: SourceFolder = None


@dataclass(frozen=True)
class SolverOptions(LocalizationOptions):
    strategy: Annotated[
        str | None,
        choice_option(
            Strategy,
            "Make the patch with this strategy. The default is pipeline. Only `seagent run` can "
            "use external and installed.",
            SOLVING,
        ),
    ] = None
    context_tokens: Annotated[
        int | None,
        _number("Show the model up to this many tokens of issue and code. The default is 24000."),
    ] = None
    reply_tokens: ReplyTokens = None
    samples: Annotated[
        int | None,
        _number(
            "Have the pipeline make this many candidate patches, test them and choose one. The "
            "default is 1."
        ),
    ] = None
    test_command: Annotated[
        str | None, _text("COMMAND", "Run the project's tests with this command.")
    ] = None
    max_steps: Annotated[
        int | None, _number("Stop the agent after this many replies. The default is 100.")
    ] = None
    max_cost: Annotated[
        float | None, _dollars("Stop solving an instance once it has cost this many US dollars.")
    ] = None
    max_seconds: Annotated[
        int | None,
        _number("Stop solving an instance after this many seconds. The default is 3600."),
    ] = None
    command_seconds: Annotated[
        int | None,
        _number(
            "Stop an agent's command after this many seconds, unless the agent asks for longer. "
            "The default is 120."
        ),
    ] = None
    parameters: Parameters = None
    text_tools: Annotated[
        bool,
        _flag(
            "--text-tools",
            "Have the model write its tool calls as text. Use this if it has no native tool "
            "calling.",
        ),
    ] = False
    solver_server: Annotated[
        str | None, _text("NAME", "Solve with the server that has this name in SEAGENT_SOLVERS.")
    ] = None
