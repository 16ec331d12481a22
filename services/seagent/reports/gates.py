"""Thresholds for CI. One that is not met names the cases that fell short, and why."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from seagent.core.words import plural
from seagent.reports.documents.questions import summary
from seagent.reports.questions import problems, turns_of
from seagent.stats.answers import hallucinations, is_lost, missing_facts
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.questions_pb2 import JUDGEMENT_CORRECT, RETRIEVAL_NONE, Turn

_MOST_LISTED = 20


def _not_correct(result: pb.Result, turn: Turn) -> Iterable[str]:
    return problems(result, turn) if turn.judgement != JUDGEMENT_CORRECT else ()


def _missing(result: pb.Result, turn: Turn) -> Iterable[str]:
    missing = _named("missing", missing_facts(turn))
    return problems(result, turn) if missing and is_lost(result, turn) else missing


def _not_retrieved(result: pb.Result, turn: Turn) -> Iterable[str]:
    if is_lost(result, turn):
        return problems(result, turn)
    sought = turn.facts if result.transcript.context != RETRIEVAL_NONE else ()
    return _named("not in the context", [fact.text for fact in sought if not fact.in_context])


# What counts against each measure in a turn.
_SHORTFALLS: dict[str, Callable[[pb.Result, Turn], Iterable[str]]] = {
    "passed": problems,
    "correct": _not_correct,
    "facts": _missing,
    "context_recall": _not_retrieved,
    "hallucinations": lambda _, turn: _named("invented", hallucinations(turn)),
}


def unmet(
    run: pb.Run, results: list[pb.Result], least: Mapping[str, float | None], most: int | None
) -> Iterator[str]:
    """`most` limits invented names. A threshold on something that was not measured is not met."""
    found = summary(run, results)

    def cases(measure: str) -> str:
        turns = turns_of(run, results)
        said = ((name, "; ".join(_SHORTFALLS[measure](r, turn))) for name, r, turn in turns)
        return listed([f"{name}: {why}" for name, why in said if why])

    for name, share in least.items():
        if share is not None and not (found[name] and found[name]["rate"] >= share):
            rate = f"{found[name]['rate']:.4g}{cases(name)}" if found[name] else "not measured"
            yield f"--min-{name.replace('_', '-')} {share} is not met: it is {rate}"
    if most is not None and ((count := found["hallucinations"]) is None or count > most):
        said = "none were looked for"
        if count is not None:
            said = f"it found {plural(count, 'name')}{cases('hallucinations')}"
        yield f"--max-hallucinations {most} is not met: {said}"


def listed(failures: list[str]) -> str:
    """Return lines to put under an error."""
    lines = failures[:_MOST_LISTED]
    if more := len(failures) - len(lines):
        lines.append(f"and {more:,} more")
    return "".join(f"\n  {line}" for line in lines)


def _named(what: str, names: list[str]) -> list[str]:
    return [f"{what}: {', '.join(names)}"] if names else []
