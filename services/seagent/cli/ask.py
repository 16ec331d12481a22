"""`seagent ask`: answers one question about a repository."""

from typing import Annotated

import typer

from seagent.cli import options
from seagent.cli import solver_options as solving
from seagent.cli.texts import read_text
from seagent.client import files
from seagent.console.session import LOCALIZING, services
from seagent.core.messages import chosen
from seagent.core.usage import usage_document, usage_summary
from seagent.reports.terminal import err, print_json, printable, warn
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.questions_pb2 import Retrieval
from seagent.v1.suggestion_pb2 import AskRequest


async def ask(
    question: Annotated[
        str, typer.Argument(help="Ask this question, or read it from stdin if it is `-`.")
    ],
    repo: options.Repo = ".",
    commit: options.Commit = "HEAD",
    context: options.Context = None,
    model: solving.Model = None,
    api: solving.Api = None,
    context_tokens: options.AskTokens = None,
    reply_tokens: solving.ReplyTokens = None,
    parameters: solving.Parameters = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Answer a question about a repository, citing its files and lines."""
    request = AskRequest(
        question=read_text("-") if question == "-" else question,
        context=chosen(Retrieval, "--context", context),
        model=model or "",
        api=chosen(ModelApi, "--api", api),
        context_tokens=context_tokens or 0,
        reply_tokens=reply_tokens or 0,
        parameters=parameters or "",
    )
    async with services(server, [*LOCALIZING, "suggestion"]) as stubs:
        snapshot = await resolve_snapshot(stubs.snapshot, files.repo_of(repo), commit)
        request.snapshot.CopyFrom(snapshot)
        response = await stubs.suggestion.Ask(request)
    for warning in response.warnings:
        warn(warning)
    if as_json:
        print_json(
            {
                "commit": snapshot.commit,
                "answer": response.answer,
                "citations": [
                    {"path": c.path, "start_line": c.start_line, "end_line": c.end_line}
                    for c in response.citations
                ],
                "context": [excerpt.path for excerpt in response.excerpts],
                "usage": usage_document(response.usage),
            }
        )
    else:
        print(printable(response.answer))
        err.print(usage_summary(response.usage))
