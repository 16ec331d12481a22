"""The JSON of a run of questions."""

from statistics import fmean
from typing import Any

from seagent.core.messages import document_of
from seagent.core.usage import usage_document
from seagent.stats import mean_interval, rate
from seagent.stats.answers import tally
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import questions_pb2 as questions

# Each rate's title, and the counts that it divides.
RATES = {
    "passed": ("Answers that pass every check", "passed", "turns"),
    "correct": ("Judged correct", "correct", "judged"),
    "facts": ("Facts in the answers", "facts_found", "facts"),
    "hallucinating": ("Answers with an invented name", "turns_with_hallucinations", "answers"),
    "exact": ("Completions that match exactly", "exact", "completions"),
    "parses": ("Completions that parse", "parses", "parsed"),
    "context_recall": ("Facts in the retrieved context", "facts_in_context", "facts_sought"),
}
_JUDGEMENTS = ("correct", "partial", "incorrect", "failed")


def document(run: pb.Run, results: list[pb.Result]) -> dict[str, Any]:
    return {"summary": summary(run, results), "cases": list(map(_case_document, results))}


def _case_document(result: pb.Result) -> dict[str, Any]:
    return {
        "label": result.instance_id,
        "sample": result.sample,
        "error": result.verdict.reason or None,
        "warnings": list(result.warnings),
        "usage": usage_document(result.usage),
        "seconds": round(result.solve_seconds, 3),
    } | document_of(result.transcript)


def summary(run: pb.Run, results: list[pb.Result]) -> dict[str, Any]:
    """Return the run's rates and counts. A rate is None if nothing was measured for it."""
    counts, answered = tally(results), bool(run.provenance.assistant)
    found: dict[str, Any] = {"turns": counts["turns"]}
    for name, (_, part, whole) in RATES.items():
        is_measured = counts[whole] and (answered or name == "context_recall")
        found[name] = rate(counts[part], counts[whole], run.spec.attempts) if is_measured else None
    cases = [r.transcript for r in results if r.transcript.recipe == questions.RECIPE_COMPLETION]
    alike = [case.turns[0].completion.similarity for case in cases if answered]
    return found | {
        "judgements": {name: counts[name] for name in _JUDGEMENTS},
        "missing_facts": counts["facts"] - counts["facts_found"] if answered else None,
        "hallucinations": counts["hallucinations"] if answered else None,
        "edit_similarity": {"mean": fmean(alike), "interval": mean_interval(alike)}
        if alike
        else None,
    }
