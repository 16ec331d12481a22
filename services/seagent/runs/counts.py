"""A run's results in sum."""

from seagent.core.messages import enum_name
from seagent.core.usage import add_usage
from seagent.stats.answers import passes
from seagent.stats.controls import is_broken
from seagent.v1.evaluation_pb2 import Counts, Result
from seagent.v1.execution_pb2 import Outcome
from seagent.v1.mining_pb2 import Drop
from seagent.v1.questions_pb2 import Judgement


def count(counts: Counts, result: Result) -> None:
    count_outcome(counts, result)
    add_usage(counts.usage, result.usage)


def count_outcome(counts: Counts, result: Result) -> None:
    """Leave out its usage, which a run at work counts as it is paid."""
    counts.done += 1
    if result.verdict.outcome:
        counts.outcomes[enum_name(Outcome, result.verdict.outcome)] += 1
    elif result.HasField("finding"):
        drop = result.finding.drop
        counts.findings[enum_name(Drop, drop) if drop else "task"] += 1
    counts.cached += result.cached
    counts.unsubmitted += result.unsubmitted
    counts.suspected += bool(result.verdict.suspicion)
    counts.strict_resolved += result.strict_resolved
    resolved = result.verdict.outcome == Outcome.OUTCOME_RESOLVED
    counts.strict_unknown += resolved and not (
        result.in_place or result.HasField("strict_resolved")
    )
    counts.rewarded += result.verdict.HasField("reward")
    counts.reward_sum += result.verdict.reward
    counts.broken += bool(is_broken(result))
    counts.control_faults += result.control_verdict.outcome == Outcome.OUTCOME_INFRA_ERROR
    counts.repeated += bool(result.sample)
    counts.retried += bool(result.earlier_outcomes)
    for turn in result.transcript.turns:
        counts.turns += 1
        counts.passed_turns += passes(turn)
        if turn.judgement:
            counts.judgements[enum_name(Judgement, turn.judgement)] += 1
