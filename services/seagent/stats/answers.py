"""Sums up the checks on a case's answers."""

import re
from collections import Counter
from collections.abc import Iterable

from seagent.core.messages import enum_name
from seagent.v1 import questions_pb2 as pb
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR
from seagent.v1.index_pb2 import NAME_STATUS_HALLUCINATED


def turn_id(result: Result, number: int) -> str:
    """Name a turn, from 0, so that adding one to a case renames no other."""
    return f"{result.instance_id} (turn {number + 1})" if number else result.instance_id


def case_of(turn: str) -> str:
    """Undo `turn_id`."""
    return re.sub(r" \(turn \d+\)$", "", turn)


def hallucinations(turn: pb.Turn) -> list[str]:
    return [name.text for name in turn.names if name.status == NAME_STATUS_HALLUCINATED]


def missing_facts(turn: pb.Turn) -> list[str]:
    return [fact.text for fact in turn.facts if not fact.found]


def is_settled(result: Result) -> bool:
    """Tell whether neither the infrastructure nor a judge failed for a result."""
    judgements = (turn.judgement for turn in result.transcript.turns)
    return result.verdict.outcome != OUTCOME_INFRA_ERROR and pb.JUDGEMENT_FAILED not in judgements


def failed_judgements(results: Iterable[Result]) -> int:
    """Count the answers that a judge failed on. A turn with no answer is marked the same way."""
    turns = (turn for result in results for turn in result.transcript.turns)
    return sum(turn.judgement == pb.JUDGEMENT_FAILED and turn.HasField("answer") for turn in turns)


def is_lost(result: Result, turn: pb.Turn) -> bool:
    """Tell whether a fault came before this turn, so that nothing was measured for it."""
    is_reached = turn.HasField("answer") or bool(turn.context_paths)
    return result.verdict.outcome == OUTCOME_INFRA_ERROR and not is_reached


def passes(turn: pb.Turn) -> bool:
    """Tell whether an answer passed every check that was made."""
    return (
        turn.HasField("answer")
        and not (missing_facts(turn) or hallucinations(turn))
        and turn.judgement in (pb.JUDGEMENT_UNSPECIFIED, pb.JUDGEMENT_CORRECT)
        and (turn.completion.exact or not turn.HasField("completion"))
    )


def tally(results: Iterable[Result]) -> Counter[str]:
    """Count turns, facts and names. A turn with no answer fails every check."""
    counts = Counter[str]()
    for result in results:
        case = result.transcript
        completes = case.recipe == pb.RECIPE_COMPLETION
        for turn in case.turns:
            retrieved = turn.facts if case.context != pb.RETRIEVAL_NONE else ()
            counts.update(
                turns=1,
                answers=turn.HasField("answer"),
                passed=passes(turn),
                facts=len(turn.facts),
                facts_found=sum(fact.found for fact in turn.facts),
                facts_sought=len(retrieved),
                facts_in_context=sum(fact.in_context for fact in retrieved),
                hallucinations=len(hallucinations(turn)),
                turns_with_hallucinations=bool(hallucinations(turn)),
                judged=bool(turn.judgement),
                completions=completes,
                exact=turn.completion.exact,
                parsed=turn.completion.HasField("parses")
                or (completes and not turn.HasField("answer")),
                parses=turn.completion.parses,
            )
            if turn.judgement:
                counts[enum_name(pb.Judgement, turn.judgement)] += 1
    return counts
