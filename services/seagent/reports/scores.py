"""What a run's counts and a result's verdicts amount to."""

from collections import Counter
from collections.abc import Iterator
from math import comb
from statistics import fmean
from typing import Any

from seagent.core.messages import enum_name
from seagent.core.usage import is_spent
from seagent.core.words import abridged, plural
from seagent.stats import wilson_interval
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution


def resolved(run: pb.Run) -> int:
    return run.counts.outcomes.get("resolved", 0)


def faults(run: pb.Run) -> int:
    return run.counts.outcomes.get("infra_error", 0)


def is_graded(run: pb.Run) -> bool:
    return run.spec.stop_after == pb.STAGE_GRADE


def is_in_place(run: pb.Run) -> bool:
    return run.spec.HasField("overrides")


def is_rated(run: pb.Run) -> bool:
    """Return whether the run has a single rate. One with several attempts has pass@k instead."""
    return is_graded(run) and run.state == pb.RUN_STATE_COMPLETE and not run.spec.attempts


def has_attempts(run: pb.Run) -> bool:
    """A regraded run has attempts where it was given several logs for one instance."""
    return run.spec.attempts > 1 or run.counts.repeated > 0


def attempt_number(run: pb.Run, result: pb.Result) -> str:
    """Return what follows an id to tell its attempts apart."""
    return f" #{result.sample + 1}" if has_attempts(run) else ""


def dataset_names(run: pb.Run) -> str:
    return ", ".join(each.rpartition("/")[2] for each in run.provenance.dataset.split(", "))


def standstill(run: pb.Run) -> str:
    """Say how far an unfinished run got, why it stopped, and how to go on."""
    state = enum_name(pb.RunState, run.state) + (f" ({run.error})" if run.error else "")
    said = f"{state}, with {run.counts.done:,} of {run.counts.total:,} done."
    if run.state == pb.RUN_STATE_RUNNING or run.owner.name:  # no command started that one
        return said
    if is_spent(run.spec.max_cost, run.counts.usage):  # a failed run's error has this advice
        return said if run.error else f"{said} Resume it with a higher --run-budget."
    return f"{said} {'Once that is fixed, the' if run.error else 'The'} same command resumes it."


def strict_faults(run: pb.Run) -> int:
    """Count the strict runs lost to faults. A regraded run has none, as it runs no tests."""
    return 0 if run.provenance.logs else run.counts.strict_unknown


def is_sound(run: pb.Run) -> bool:
    """Return whether all the work was done, whatever the score."""
    lost = faults(run) or strict_faults(run) or run.counts.control_faults
    undone = lost or run.counts.judgements.get("failed")
    return run.state == pb.RUN_STATE_COMPLETE and not undone


def denominators(run: pb.Run) -> dict[str, int]:
    """Return the totals that the number resolved is divided by, with the headline's first."""
    total, whole = run.counts.total, run.provenance.dataset_size
    if not is_rated(run):
        return {}
    if run.provenance.logs:
        return {"logs": total} | ({} if run.counts.repeated else {"dataset": whole})
    over = {"dataset": whole} if total == whole else {"selection": total, "dataset": whole}
    if run.unsupported:  # which a rate over the dataset would score as failures
        over = {"selection": total}
    if 0 < run.counts.broken < total:
        over["sound"] = total - run.counts.broken
    if run.provenance.predictions_revision:
        over["predictions"] = total - run.counts.unsubmitted
    return over


def pass_at_k(run: pb.Run, results: list[pb.Result]) -> dict[int, dict[str, Any]]:
    """Return pass@k for each k, if the run is finished and has several attempts."""
    if not (is_graded(run) and run.state == pb.RUN_STATE_COMPLETE and run.spec.attempts):
        return {}
    wins = Counter[str]()
    for result in results:
        wins[result.instance_id] += result.verdict.outcome == execution.OUTCOME_RESOLVED
    found, attempts = {}, run.spec.attempts
    for k in range(1, attempts + 1):
        rate = fmean(1 - comb(attempts - won, k) / comb(attempts, k) for won in wins.values())
        # Attempts at one instance are not independent, so only instances count as trials.
        found[k] = {"rate": rate, "interval": wilson_interval(rate * len(wins), len(wins))}
    return found


def with_interval(rate: dict[str, Any]) -> str:
    low, high = rate["interval"]
    return f"{rate['rate']:.1%}, 95% interval {low:.1%} to {high:.1%}"


def worded(rate: dict[str, Any]) -> str:
    return f"{rate['count']:,} of {rate['of']:,} ({with_interval(rate)})"


def notes(run: pb.Run, results: list[pb.Result]) -> Iterator[tuple[str, str]]:
    """Yield the tally of outcomes and the warnings, each with its style."""
    counts = run.counts
    if tally := [f"{count:,} {outcome}" for outcome, count in sorted(counts.outcomes.items())]:
        cached = f" ({counts.cached:,} from the cache)" if counts.cached else ""
        yield ", ".join(tally) + cached, ""
    if counts.suspected and is_in_place(run):
        hinting = plural(counts.suspected, "failure")
        yield f"warning: {hinting} may be the machine's, such as a download that failed", "yellow"
    if counts.retried:
        yield f"{plural(counts.retried, 'instance')} ran again on request.", ""
    if warned := [result for result in results if result.warnings]:
        first = f"{warned[0].instance_id}: {warned[0].warnings[0]}"
        yield f"warning: for {plural(len(warned), 'instance')}, such as {first}", "yellow"
    graders = sorted({result.verdict.grader_version for result in results} - {""})
    mixed = [f"graded by {' and by '.join(graders)}"] if len(graders) > 1 else []
    yield from ((f"warning: {warning}", "yellow") for warning in (*run.warnings, *mixed))


def outcome(verdict: execution.Verdict) -> str | None:
    return enum_name(execution.Outcome, verdict.outcome) if verdict.outcome else None


def detail(verdict: execution.Verdict) -> str:
    details = [
        verdict.HasField("reward") and f"reward {verdict.reward:g}",
        verdict.reason,
        verdict.failed_tests and f"failed: {abridged(list(verdict.failed_tests), 2)}",
        verdict.missing_tests and f"no result: {abridged(list(verdict.missing_tests), 2)}",
        verdict.suspicion and f"the log hints at {verdict.suspicion}",
    ]
    return "; ".join(str(each) for each in details if each)


def strict_reason(result: pb.Result) -> str:
    """Say why the strict verdict is not the official one, if it is not."""
    if not result.strict_paths or result.strict_resolved:
        return ""
    paths = abridged(list(result.strict_paths), 3)
    if not result.strict_verdict.outcome:
        return f"the patch touches {paths}, and the tests were not run again"
    again = f"{outcome(result.strict_verdict)} ({detail(result.strict_verdict)})"
    return f"without its changes to {paths} it is {again.removesuffix(' ()')}"
