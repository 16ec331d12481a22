"""What a report says of tasks that are broken here, and when it suggests looking for them."""

from collections import Counter
from collections.abc import Iterator

from seagent.core.words import abridged, plural
from seagent.reports import scores
from seagent.stats.controls import has_failed, is_broken
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution

_OF_THE_SOLVER = (execution.OUTCOME_NO_GENERATION, execution.OUTCOME_NO_APPLY)
_LEAST_ALIKE, _LEAST_SHARE = 3, 0.2


def lines(run: pb.Run, results: list[pb.Result]) -> Iterator[tuple[str, str]]:
    """Yield the lines of a report, each with its style."""
    again = f"seagent resume {run.run_id} --control"
    if broken := list(dict.fromkeys(each.instance_id for each in results if is_broken(each))):
        count = plural(len(broken), "instance")
        yield f"Broken here, since gold fails too: {count} ({abridged(broken)})", "bold red"
    elif run.spec.control and not run.counts.control_faults and run.state == pb.RUN_STATE_COMPLETE:
        yield "The control found no instance broken here.", ""
    if faults := run.counts.control_faults:
        yield f"{plural(faults, 'control')} met a fault. To run them again: {again}", "bold red"
    if _can_add_control(run) and (alike := _failing_alike(results)):
        yield f"{alike:,} instances failed alike. To see whether gold does too: {again}", "yellow"


def reason(result: pb.Result) -> str:
    control = result.control_verdict
    how = f"{scores.outcome(control)} ({scores.detail(control)})".removesuffix(" ()")
    return f"broken here: gold is {how}" if is_broken(result) else ""


def _can_add_control(run: pb.Run) -> bool:
    is_own = run.provenance.logs or run.spec.predictions.uri in ("gold", "none")
    return run.state == pb.RUN_STATE_COMPLETE and not (run.spec.control or is_own)


def _failing_alike(results: list[pb.Result]) -> int:
    """Return how many share the commonest way of failing that a wrong fix seldom has, if many."""
    verdicts = (each.verdict for each in results if has_failed(each))
    ways = Counter(
        (verdict.outcome, verdict.suspicion)
        for verdict in verdicts
        if verdict.outcome not in _OF_THE_SOLVER
        and (verdict.suspicion or verdict.missing_tests or not verdict.failed_tests)
        and (verdict.suspicion or not verdict.HasField("reward"))
    )
    most, tried = max(ways.values(), default=0), sum(not each.unsubmitted for each in results)
    return most if most >= max(_LEAST_ALIKE, _LEAST_SHARE * tried) else 0
