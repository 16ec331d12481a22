"""A run's report, for people."""

from collections import Counter

from seagent.core.dates import day_of
from seagent.core.messages import enum_name
from seagent.core.solvers import strategy_name
from seagent.core.usage import usage_summary
from seagent.core.words import plural
from seagent.reports.documents import report_document
from seagent.reports.kinds import kind_of
from seagent.reports.terminal import print_json, print_table
from seagent.sdk.paging import every_result
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.localization_pb2 import LocalizationMethod
from seagent.v1.suggestion_pb2 import Solver, Strategy

_WARNINGS = 5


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
    kind_of(run).print_summary(run, results, everything)
    print()
    rows = [[label, text] for label, text in provenance(run).items() if text]
    warned = Counter(warning for result in results for warning in set(result.warnings))
    for warning, times in warned.most_common(None if everything else _WARNINGS):
        rows.append(["Warning", f"For {plural(times, kind_of(run).NOUN)}: {warning}"])
    print_table(None, rows)


def provenance(run: pb.Run) -> dict[str, str]:
    source, spec, usage = run.provenance, run.spec, run.counts.usage
    split = f" ({spec.dataset.split})" if spec.dataset.split not in ("", "test") else ""
    revisions = ", ".join(each[:19] for each in source.dataset_revision.split(", "))
    kind = kind_of(run)
    size = plural(source.dataset_size, "change" if spec.HasField("mining") else kind.NOUN)
    if spec.dataset.HasField("since"):
        size += f", from {day_of(spec.dataset.since)} on"
    method = (
        enum_name(LocalizationMethod, spec.solver.localization) + ", reranked" * spec.solver.rerank
    )
    sandbox = f"{enum_name(execution.Sandbox, spec.sandbox)} ({source.engine})"
    return {
        "Dataset": f"{source.dataset}{split} at {revisions}, {size}",
        "Family": source.family,
        "Completed from": ", ".join(source.completed_from),
        "Predictions": source.predictions,
        "Logs": source.logs,
        "Model": source.model if source.model != source.predictions else "",
        "Agent": source.agent and f"{source.agent}, with the files {source.agent_digest[:12]}",
        "API": source.api,
        "Assistant": source.assistant,
        "Judge": f"{source.judge}, over {source.judge_api}" if source.judge_api else source.judge,
        "Context": source.context,
        "Strategy": _strategy(spec.solver) if strategy_name(run) else "",
        "Localization": method if spec.solver.localization else "",
        "Embeddings": source.embedding_model,
        "Usage": usage_summary(usage) if usage.calls else "",
        "Sandbox": sandbox if spec.sandbox else "",
        "Limits": _limits(run) if spec.sandbox else "",
        "Grader": source.grader_version,
        "Files": f"seagent artifact {run.run_id} INSTANCE [NAME]" if kind.HAS_ARTIFACTS else "",
    }


def _strategy(solver: Solver) -> str:
    if solver.server:
        return f"that of the server {solver.server}"
    name = enum_name(Strategy, solver.strategy)
    return f"{name}, {solver.samples} samples" if solver.samples > 1 else name


def _limits(run: pb.Run) -> str:
    if run.spec.HasField("overrides"):
        given = [f"{field.name} {value}" for field, value in run.spec.overrides.limits.ListFields()]
        return ", but ".join(filter(None, ["each task's own", ", ".join(given)]))
    limits = run.spec.limits
    resources = (
        f", {limits.cpus:g} CPUs, {limits.memory_mib:,} MiB of memory, "
        f"network {'off' if limits.no_network else 'on'}"
    )
    return f"{limits.timeout_seconds:,} s{resources if limits.cpus else ''}"
