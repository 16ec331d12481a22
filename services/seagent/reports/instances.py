"""The report of a run over a dataset's instances, whether it graded them or only localized."""

from collections.abc import Iterable, Iterator

from seagent.core.messages import enum_name
from seagent.core.words import plural
from seagent.reports import accuracy, controls, rewards, scores
from seagent.reports.terminal import print_line, print_table
from seagent.stats import rate
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution

NOUN = "instance"
HAS_ARTIFACTS = True
_LISTED = 30  # instances in a summary
_OVER = {
    "dataset": "the dataset",
    "selection": "the instances chosen",
    "predictions": "the predictions made",
    "logs": "the logs",
    "sound": "those that are not broken here",
}


def print_summary(run: pb.Run, results: list[pb.Result], everything: bool) -> None:
    for line, style in (*headlines(run, results), *scores.notes(run, results)):
        print_line(line, style)
    if run.kind == pb.RUN_KIND_LOCALIZATION:
        _print_accuracy(run, results)
    _print_instances(run, results, everything)
    if differing := [
        [each.instance_id + scores.attempt_number(run, each), why]
        for each in results
        if (why := scores.strict_reason(each))
    ]:
        print()
        print_table(
            ["NOT STRICTLY RESOLVED", "WHY"], differing if everything else differing[:_LISTED]
        )


def headlines(run: pb.Run, results: list[pb.Result]) -> Iterator[tuple[str, str]]:
    """Yield the report's first lines, each with its style."""
    counts, resolved = run.counts, scores.resolved(run)
    lost = "not found" if run.kind == pb.RUN_KIND_LOCALIZATION else "not resolved"
    troubles = {
        "infrastructure error": (scores.faults(run), f"counted as {lost}"),
        "strict run": (scores.strict_faults(run), "lost to the infrastructure"),
    }
    for noun, (number, consequence) in troubles.items():
        if number:
            advice = f"To run them again: seagent resume {run.run_id} --retry infra_error"
            yield (
                f"{plural(number, noun)}, {consequence}. {'' if run.provenance.logs else advice}",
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
        yield from _beside_the_rate(run, results, unknown)
    elif chances := scores.pass_at_k(run, results):
        instances = plural(counts.total // run.spec.attempts, "instance")
        yield f"Run {run.run_id}: {instances}, {run.spec.attempts} attempts each", "bold"
        for k, chance in chances.items():
            yield f"pass@{k}: {scores.with_interval(chance)}", ""
        yield from _beside_the_rate(run, results, f" of {counts.total:,} attempts")
    elif run.state == pb.RUN_STATE_COMPLETE:
        stage = enum_name(pb.Stage, run.spec.stop_after)
        yield f"Run {run.run_id}: {plural(counts.total, 'instance')}, stopped after {stage}", "bold"
    else:
        yield f"Run {run.run_id}: {scores.standstill(run)}", "bold"
    yield from controls.lines(run, results)


def _beside_the_rate(run: pb.Run, results: list[pb.Result], of: str) -> Iterable[tuple[str, str]]:
    if scores.is_in_place(run):
        return rewards.lines(run, results)
    return [(f"Strictly resolved: {run.counts.strict_resolved:,}{of}", "")]


def _print_instances(run: pb.Run, results: list[pb.Result], everything: bool) -> None:
    def urgency(result: pb.Result) -> tuple[bool, bool]:
        outcome = result.verdict.outcome
        return outcome != execution.OUTCOME_INFRA_ERROR, outcome == execution.OUTCOME_RESOLVED

    def row(result: pb.Result) -> list[str]:
        verdict = result.verdict
        if run.kind == pb.RUN_KIND_LOCALIZATION and not verdict.outcome:
            return [result.instance_id, "localized", accuracy.detail(result)]
        name = result.instance_id + scores.attempt_number(run, result)
        detail = controls.reason(result) or scores.detail(verdict)
        return [name, scores.outcome(verdict) or "not graded", detail]

    listed = sorted((r for r in results if everything or not r.unsubmitted), key=urgency)
    rows = list(map(row, listed if everything else listed[:_LISTED]))
    if rows:
        print()
        print_table(["INSTANCE", "OUTCOME", "DETAIL"], rows)
    if len(rows) < len(listed):
        print(f"... and {len(listed) - len(rows):,} more: seagent report {run.run_id} --all")


def _print_accuracy(run: pb.Run, results: list[pb.Result]) -> None:
    if not (found := accuracy.tables(run, results)):
        return
    for headers, rows in found:
        print()
        print_table(headers, rows)
    print("\nIn percent, with 95% intervals.")
    print("Left out: the gold patch changes no existing one or, for functions, does not apply.")
