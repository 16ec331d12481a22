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


Model = Annotated[str | None, _text(None, "The model's name; by default SEAGENT_MODEL.")]
Api = Annotated[
    str | None,
    choice_option(ModelApi, "The model's API; by default the one that suits it.", SOLVING),
]
SourceFolder = Annotated[str | None, _text("DIR", "Look only in this folder of the repository.")]
ReplyTokens = Annotated[int | None, _number("The most tokens in one reply.")]
Parameters = Annotated[str | None, _text("JSON", "Further fields for each request to the model.")]
Agent = Annotated[
    str | None,
    _text("NAME[@VERSION]|FILE", "Run codex, claude-code, opencode, mini-swe-agent or your own."),
]
ProviderTools = Annotated[
    bool, _flag("--provider-tools", "Let that agent use the provider's web search and its like.")
]
Attempts = Annotated[int | None, _number("Solve each instance N times, for pass@k.")]
RunBudget = Annotated[float | None, _dollars("Start no further instance once this is spent.")]


@dataclass(frozen=True)
class LocalizationOptions:
    model: Model = None
    api: Api = None
    method: Annotated[
        str | None,
        choice_option(LocalizationMethod, "How the code is found; by default lexical.", SOLVING),
    ] = None
    rerank: Annotated[bool, _flag("--rerank", "Have the model reorder the best locations.")] = False
    source_folder: SourceFolder = None


@dataclass(frozen=True)
class SolverOptions(LocalizationOptions):
    strategy: Annotated[str | None, choice_option(Strategy, "How the patch is made.", SOLVING)] = (
        None
    )
    context_tokens: Annotated[
        int | None, _number("Tokens of issue and code to show; by default 24000.")
    ] = None
    reply_tokens: ReplyTokens = None
    samples: Annotated[
        int | None, _number("Candidates for the pipeline to test and choose from.")
    ] = None
    test_command: Annotated[str | None, _text("COMMAND", "What runs the project's tests.")] = None
    max_steps: Annotated[int | None, _number("The agent's replies; by default 100.")] = None
    max_cost: Annotated[float | None, _dollars("What one instance may cost.")] = None
    max_seconds: Annotated[
        int | None, _number("Time for solving one instance; by default 3600.")
    ] = None
    command_seconds: Annotated[
        int | None, _number("Time for an agent's command, unless it asks for more; by default 120.")
    ] = None
    parameters: Parameters = None
    text_tools: Annotated[bool, _flag("--text-tools", "For a model without tool calls.")] = False
    solver_server: Annotated[str | None, _text("NAME", "Use this server from SEAGENT_SOLVERS.")] = (
        None
    )
