"""What each result scores on the measures of its kind of run: from 0 to 1, but for a reward."""

from collections.abc import Iterator

from seagent.stats import CUT_OFFS, all_within
from seagent.stats.answers import hallucinations, missing_facts, turn_id
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import questions_pb2 as questions
from seagent.v1.execution_pb2 import OUTCOME_RESOLVED

Scores = dict[str, float]

# In the order in which they are shown.
MEASURES = [
    *("resolved", "strict_resolved", "reward"),
    *(f"{level}_acc@{k}" for level in ("files", "functions") for k in CUT_OFFS),
    *("correct", "all_facts", "no_hallucinations", "exact", "all_facts_in_context"),
    "task",
]
_HEADLINES = {"resolved", "reward", "correct", "all_facts", "no_hallucinations", "exact"}


def headlines(measured: list[str]) -> set[str]:
    return _HEADLINES.intersection(measured) or set(measured[:1])


def scores_of(run: pb.Run, result: pb.Result) -> Iterator[tuple[str, Scores]]:
    """Return each id that a result holds: an instance has one, and a case one for each turn."""
    if run.kind == pb.RUN_KIND_MINING:
        yield result.instance_id, {"task": not (result.finding.drop or result.verdict.outcome)}
    elif run.kind != pb.RUN_KIND_QUESTIONS:
        yield result.instance_id, dict(_of_instance(result, run.spec.stop_after == pb.STAGE_GRADE))
    is_retrieved = result.transcript.context != questions.RETRIEVAL_NONE
    for number, turn in enumerate(result.transcript.turns):
        yield turn_id(result, number), dict(_of_turn(turn, is_retrieved))


def _of_instance(result: pb.Result, is_graded: bool) -> Iterator[tuple[str, float]]:
    if is_graded:  # a run that stops earlier has verdicts too, but only for its failures
        yield "resolved", result.verdict.outcome == OUTCOME_RESOLVED
    if is_graded and result.HasField("strict_resolved"):
        yield "strict_resolved", result.strict_resolved
    if result.verdict.HasField("reward"):
        yield "reward", result.verdict.reward
    for level in ("files", "functions"):
        if golds := getattr(result.gold_ranks, level):
            for k in CUT_OFFS:
                yield f"{level}_acc@{k}", all_within((gold.rank for gold in golds), k)


def _of_turn(turn: questions.Turn, is_retrieved: bool) -> Iterator[tuple[str, float]]:
    if turn.judgement:
        yield "correct", turn.judgement == questions.JUDGEMENT_CORRECT
    if turn.HasField("answer"):
        yield "no_hallucinations", not hallucinations(turn)
    if turn.HasField("answer") and turn.facts:
        yield "all_facts", not missing_facts(turn)
    if turn.HasField("completion"):
        yield "exact", turn.completion.exact
    if is_retrieved and turn.facts:
        yield "all_facts_in_context", all(fact.in_context for fact in turn.facts)
