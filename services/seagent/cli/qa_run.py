"""`seagent qa run`."""

import json
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.cli import options
from seagent.cli import solver_options as solving
from seagent.client import AsyncClient
from seagent.console.following import follow
from seagent.console.progress import progress_bar
from seagent.console.session import LOCALIZING, connect
from seagent.core.errors import InvalidInputError, SeagentError
from seagent.core.messages import chosen
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings, load_settings
from seagent.reports import gates, summary
from seagent.reports.documents import report_document
from seagent.reports.junit import write_junit
from seagent.reports.terminal import print_error, warn
from seagent.sdk.paging import every_result
from seagent.sdk.runs import start_run
from seagent.stats.answers import is_settled
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR
from seagent.v1.model_pb2 import ModelApi
from seagent.v1.questions_pb2 import (
    ASSISTANT_ENDPOINT,
    ASSISTANT_NONE,
    ASSISTANT_RECORDED,
    Questions,
    Retrieval,
)
from seagent.v1.suggestion_pb2 import Solver

if TYPE_CHECKING:
    from seagent.qa.uploads import CaseSet

_SERVER_CANNOT = (StatusCode.FAILED_PRECONDITION, StatusCode.UNIMPLEMENTED)
_ASSISTANT, _THRESHOLDS = "Who answers and judges", "Thresholds, for exit status 1"


def _file(help_text: str, panel: str | None = None) -> Any:
    return typer.Option(metavar="FILE", dir_okay=False, help=help_text, rich_help_panel=panel)


def _text(metavar: str, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=help_text, rich_help_panel=_ASSISTANT)


def _share(help_text: str) -> Any:
    return typer.Option(min=0, max=1, metavar="SHARE", help=help_text, rich_help_panel=_THRESHOLDS)


async def run(
    suite: options.Suites,
    label: options.Labels = None,
    context: options.Context = None,
    repeat: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="Ask each case this many times.")
    ] = 1,
    parallelism: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="Work on this many cases at once.")
    ] = 4,
    run_id: Annotated[
        str | None, typer.Option(help="Give the run this id. If the run already exists, resume it.")
    ] = None,
    model: Annotated[
        str | None, _text("NAME", "Answer with this model. The default is SEAGENT_MODEL.")
    ] = None,
    assistant_url: Annotated[
        str | None, _text("URL", "Ask this OpenAI-compatible endpoint instead of seagent.")
    ] = None,
    answers: Annotated[
        Path | None,
        _file("Score the recorded answers in this file instead of asking a model.", _ASSISTANT),
    ] = None,
    context_only: Annotated[
        bool,
        typer.Option(
            "--context-only",
            help="Measure only the retrieved code, without asking for answers.",
            rich_help_panel=_ASSISTANT,
        ),
    ] = False,
    judge_model: Annotated[
        str | None,
        _text("NAME", "Judge the answers with this model. The default is SEAGENT_JUDGE_MODEL."),
    ] = None,
    context_tokens: options.AskTokens = None,
    api: solving.Api = None,
    reply_tokens: solving.ReplyTokens = None,
    parameters: solving.Parameters = None,
    min_passed: Annotated[
        float | None, _share("Fail unless at least this share of the answers pass every check.")
    ] = None,
    min_correct: Annotated[
        float | None, _share("Fail unless at least this share of the answers are judged correct.")
    ] = None,
    min_facts: Annotated[
        float | None, _share("Fail unless the answers contain at least this share of the facts.")
    ] = None,
    min_context_recall: Annotated[
        float | None,
        _share("Fail unless the retrieved code contains at least this share of the facts."),
    ] = None,
    max_hallucinations: Annotated[
        int | None,
        options.number_option(
            "Fail if the answers contain more than this many invented names.", _THRESHOLDS, least=0
        ),
    ] = None,
    output: Annotated[Path | None, _file("Also write the results to this file as JSON.")] = None,
    junit: Annotated[
        Path | None, _file("Also write the results to this file as JUnit XML.")
    ] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Ask an assistant a suite's questions, and score its answers.

    Repeat the command to resume an interrupted run.
    """
    from seagent.qa import preparing, suites
    from seagent.qa.recorded import RecordedAnswers

    if sum(map(bool, (assistant_url, answers, context_only))) > 1:
        raise InvalidInputError("pass only one of --assistant-url, --answers and --context-only")
    chosen(Retrieval, "--context", context)
    overrides = {"judge_model": judge_model, "assistant_base_url": assistant_url}
    settings = load_settings(**overrides)
    cases = suites.load(suite)
    if min_correct is not None and not settings.judge_model:
        raise InvalidInputError("--min-correct needs a judge: pass --judge-model")
    for file in filter(None, (output, junit)):
        file.parent.mkdir(parents=True, exist_ok=True)  # fail before a model is paid
    recorded = RecordedAnswers(answers, str(answers), repeat) if answers else None
    asked = Questions(model=model or "", judge_model=settings.judge_model)
    if answers:
        asked.assistant = ASSISTANT_RECORDED
    elif assistant_url:
        asked.assistant, asked.model = ASSISTANT_ENDPOINT, model or settings.model
        asked.assistant_url = without_secrets(assistant_url)
    elif context_only or not (model or settings.model or server):
        asked.assistant = ASSISTANT_NONE
        if not context_only:
            warn("no model is set, so only the context is measured. Pass --model or --answers.")
    spec = pb.RunSpec(
        questions=asked,
        solver=Solver(
            api=chosen(ModelApi, "--api", api),
            context_tokens=context_tokens or 0,
            reply_tokens=reply_tokens or 0,
            parameters=parameters or "",
        ),
        attempts=repeat,
        parallelism=pb.Parallelism(grading=parallelism),
    )
    needed = [*LOCALIZING, "suggestion", "evaluation"]
    async with connect(server, needed, **overrides) as client:
        stubs = await client.stubs()
        given = await preparing.prepare(
            stubs, ", ".join(suite), cases, label or [], (context or "").lower(), recorded
        )
        ended = await _run(settings, client, spec, run_id or "", given, bool(server))
        if ended.state != pb.RUN_STATE_COMPLETE:
            raise SeagentError(ended.error or "the run was stopped. The same command resumes it.")
        results = await every_result(stubs.evaluation, ended.run_id)
    if output:
        output.write_text(f"{json.dumps(report_document(ended, results), indent=2)}\n")
    if junit:
        write_junit(junit, ended, results)
    summary.print_results(ended, results, as_json)
    least = {
        "passed": min_passed,
        "correct": min_correct,
        "facts": min_facts,
        "context_recall": min_context_recall,
    }
    unmet = list(gates.unmet(ended, results, least, max_hallucinations))
    for each in unmet:
        print_error(each)
    return not unmet and all(map(is_settled, results))


async def _run(
    settings: Settings,
    client: AsyncClient,
    spec: pb.RunSpec,
    run_id: str,
    given: "CaseSet",
    remote: bool,
) -> pb.Run:
    """Have Evaluation do the work. If a server lacks our judge or endpoint, do it here."""
    from seagent.qa.local import run_here
    from seagent.qa.models import Models
    from seagent.qa.uploads import upload_cases

    stubs = await client.stubs()
    stub, models = stubs.evaluation, Models(settings, stubs.suggestion)
    spec.questions.judge_url = models.judge_url(spec) if spec.questions.judge_model else ""
    try:
        spec.dataset.uri = await upload_cases(stub, given)
        started = await start_run(stub, spec, run_id)
    except AioRpcError as error:
        if not (remote and error.code() in _SERVER_CANNOT):
            raise
        warn(f"this command does the work, so the run stops with it. The server: {error.details()}")
        async with aclosing(models):
            with progress_bar() as show:
                request = pb.CreateRunRequest(run_id=run_id, spec=spec)
                return await run_here(stubs, models, request, given, settings.outage_seconds, show)
    if started.state == pb.RUN_STATE_COMPLETE:  # named by --run-id: try its faults again
        started = await start_run(stub, spec, run_id, [OUTCOME_INFRA_ERROR])
    return await follow(client, started, remote)
