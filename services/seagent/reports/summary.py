"""A run's report, for people."""

from collections.abc import Iterable, Iterator

from seagent.core.messages import enum_name
from seagent.core.usage import usage_summary
from seagent.reports import accuracy, questions, scores
from seagent.reports.documents import report_document
from seagent.reports.terminal import out, plural, print_json, print_table, printable
from seagent.sdk.paging import every_result
from seagent.stats import rate
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.localization_pb2 import LocalizationMethod
from seagent.v1.suggestion_pb2 import Solver, Strategy

_LISTED = 30  # instances in a summary
_OVER = {
    "dataset": "the dataset",
    "selection": "the instances chosen",
    "predictions": "the predictions made",
    "logs": "the logs",
}


async def print_report(
    stub: EvaluationServiceStub, run: pb.Run, as_json: bool, everything: bool = False
) -> None:
    print_results(run, await every_result(stub, run.run_id), as_json, everything)


def print_results(
    run: pb.Run, results: list[pb.Result], as_json: bool, everything: bool = False
) -> None:
    if as_json:
        print_json(report_document(run, results))
        return
    if run.kind == pb.RUN_KIND_QUESTIONS:
        questions.print_summary(run, results)
        _print_lines(notes(run, results))
    else:
        _print_lines([*headlines(run, results), *notes(run, results)])
        _print_tables(run, results, everything)
    print()
    print_table(None, [[label, text] for label, text in provenance(run).items() if text])


def _print_lines(lines: Iterable[tuple[str, str]]) -> None:
    for line, style in lines:
        out.print(printable(line), style=style, soft_wrap=True)


def _print_tables(run: pb.Run, results: list[pb.Result], everything: bool) -> None:
    if run.kind == pb.RUN_KIND_LOCALIZATION:
        accuracy.print_tables(run, results)
    _print_instances(run, results, everything)
    if differing := [[r.instance_id, why] for r in results if (why := scores.strict_reason(r))]:
        print()
        print_table(
            ["NOT STRICTLY RESOLVED", "WHY"], differing if everything else differing[:_LISTED]
        )


def headlines(run: pb.Run, results: list[pb.Result]) -> Iterator[tuple[str, str]]:
    counts, resolved = run.counts, scores.resolved(run)
    lost = "not found" if run.kind == pb.RUN_KIND_LOCALIZATION else "not resolved"
    troubles = {
        "infrastructure error": (scores.faults(run), f"counted as {lost}"),
        "strict run": (scores.strict_faults(run), "lost to the infrastructure"),
    }
    for noun, (number, fate) in troubles.items():
        if number:
            advice = f"To run them again: seagent resume {run.run_id} --retry infra_error"
            yield (
                f"{plural(number, noun)}, {fate}. {'' if run.provenance.logs else advice}",
                "bold red",
            )
    rates = [
        f"{scores.worded(rate(resolved, of))} over {_OVER[over]}"
        for over, of in scores.denominators(run).items()
    ]
    if rates:
        yield f"Run {run.run_id}: resolved {rates[0]}", "bold"
        yield from ((f"That is {each}", "") for each in rates[1:])
        unknown = f", and {counts.strict_unknown:,} not known" if counts.strict_unknown else ""
        yield f"Strictly resolved: {counts.strict_resolved:,}{unknown}", ""
    elif chances := scores.pass_at_k(run, results):
        instances = plural(counts.total // run.spec.attempts, "instance")
        yield f"Run {run.run_id}: {instances}, {run.spec.attempts} attempts each", "bold"
        for k, chance in chances.items():
            low, high = chance["interval"]
            yield f"pass@{k}: {chance['rate']:.1%}, 95% interval {low:.1%} to {high:.1%}", ""
        yield f"Strictly resolved: {counts.strict_resolved:,} of {counts.total:,} attempts", ""
    elif run.state == pb.RUN_STATE_COMPLETE:
        stage = enum_name(pb.Stage, run.spec.stop_after)
        yield f"Run {run.run_id}: {plural(counts.total, 'instance')}, stopped after {stage}", "bold"
    else:
        state = enum_name(pb.RunState, run.state) + (f" ({run.error})" if run.error else "")
        advice = "" if run.state == pb.RUN_STATE_RUNNING else " The same command resumes it."
        done = f"with {counts.done:,} of {counts.total:,} done"
        yield f"Run {run.run_id}: {state}, {done}.{advice}", "bold"


def notes(run: pb.Run, results: list[pb.Result]) -> Iterator[tuple[str, str]]:
    counts = run.counts
    if tally := [f"{count:,} {outcome}" for outcome, count in sorted(counts.outcomes.items())]:
        cached = f" ({counts.cached:,} from the cache)" if counts.cached else ""
        yield ", ".join(tally) + cached, ""
    if counts.retried:
        yield f"{plural(counts.retried, 'instance')} ran again on request.", ""
    if warned := [result for result in results if result.warnings]:
        first = f"{warned[0].instance_id}: {warned[0].warnings[0]}"
        yield f"warning: for {plural(len(warned), 'instance')}, such as {first}", "yellow"
    graders = sorted({result.verdict.grader_version for result in results} - {""})
    mixed = [f"graded by {' and by '.join(graders)}"] if len(graders) > 1 else []
    yield from ((f"warning: {warning}", "yellow") for warning in (*run.warnings, *mixed))


def _print_instances(run: pb.Run, results: list[pb.Result], everything: bool) -> None:
    def urgency(result: pb.Result) -> tuple[bool, bool]:
        outcome = result.verdict.outcome
        return outcome != execution.OUTCOME_INFRA_ERROR, outcome == execution.OUTCOME_RESOLVED

    def row(result: pb.Result) -> list[str]:
        verdict = result.verdict
        if run.kind == pb.RUN_KIND_LOCALIZATION and not verdict.outcome:
            return [result.instance_id, "localized", accuracy.detail(result)]
        name = result.instance_id + (f" #{result.sample + 1}" if run.spec.attempts else "")
        return [name, scores.outcome(verdict) or "not graded", scores.detail(verdict)]

    listed = sorted((r for r in results if everything or not r.unsubmitted), key=urgency)
    rows = list(map(row, listed if everything else listed[:_LISTED]))
    if rows:
        print()
        print_table(["INSTANCE", "OUTCOME", "DETAIL"], rows)
    if len(rows) < len(listed):
        print(f"... and {len(listed) - len(rows):,} more: seagent report {run.run_id} --all")


def provenance(run: pb.Run) -> dict[str, str]:
    source, spec, usage = run.provenance, run.spec, run.counts.usage
    split = f" ({spec.dataset.split})" if spec.dataset.split not in ("", "test") else ""
    revisions = ", ".join(each[:19] for each in source.dataset_revision.split(", "))
    asks = run.kind == pb.RUN_KIND_QUESTIONS
    size = plural(source.dataset_size, "case" if asks else "instance")
    method = (
        enum_name(LocalizationMethod, spec.solver.localization) + ", reranked" * spec.solver.rerank
    )
    sandbox = f"{enum_name(execution.Sandbox, spec.sandbox)} ({source.engine})"
    return {
        "Dataset": f"{source.dataset}{split} at {revisions}, {size}",
        "Completed from": ", ".join(source.completed_from),
        "Predictions": source.predictions,
        "Logs": source.logs,
        "Model": source.model if source.model != source.predictions else "",
        "Assistant": source.assistant,
        "Judge": source.judge,
        "Context": source.context,
        "Strategy": _strategy(spec.solver)
        if spec.solver.strategy and run.kind != pb.RUN_KIND_LOCALIZATION
        else "",
        "Localization": method if spec.solver.localization else "",
        "Embeddings": source.embedding_model,
        "Usage": usage_summary(usage) if usage.calls else "",
        "Sandbox": sandbox if spec.sandbox else "",
        "Limits": _limits(spec.limits) if spec.sandbox else "",
        "Grader": source.grader_version,
        "Files": "" if asks else f"seagent artifact {run.run_id} INSTANCE [NAME]",
    }


def _strategy(solver: Solver) -> str:
    if solver.server:
        return f"that of the server {solver.server}"
    return enum_name(Strategy, solver.strategy) + f", {solver.samples} samples" * (
        solver.samples > 1
    )


def _limits(limits: execution.Limits) -> str:
    resources = (
        f", {limits.cpus:g} CPUs, {limits.memory_mib:,} MiB of memory, "
        f"network {'off' if limits.no_network else 'on'}"
    )
    return f"{limits.timeout_seconds:,} s{resources if limits.cpus else ''}"
