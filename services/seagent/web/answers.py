"""What the page of a run of questions shows."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any

from seagent.core.messages import grouped
from seagent.reports.documents.questions import RATES, summary
from seagent.stats.answers import failed_judgements, is_lost, tally
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.index_pb2 import NAME_STATUS_HALLUCINATED
from seagent.v1.questions_pb2 import Turn
from seagent.web.reader import Opened
from seagent.web.tables import Row, View, table

_CASES = 25
_MARKS = {
    "passed": "Passed",
    "correct": "Correct",
    "wrong": "Wrong",
    "missing": "Missing facts",
    "hallucinations": "Invented names",
}
_CONTEXT_ONLY = {"in_context": "Facts in the context"}
# The counts that each of these columns divides.
_SHARES = {
    "passed": ("passed", "turns"),
    "correct": ("correct", "judged"),
    "wrong": ("incorrect", "judged"),
    "in_context": ("facts_in_context", "facts_sought"),
}


def overview(opened: Opened, view: View) -> dict[str, Any]:
    run, results = opened.run, opened.results
    cases = grouped(results, lambda result: result.instance_id)
    rows = [_row(label, cases[label]) for label in sorted(cases)]
    columns = {"label": "Case"} | (_MARKS if run.provenance.assistant else _CONTEXT_ONLY)
    return {
        "summary": summary(run, results),
        "failed_judgements": failed_judgements(results),
        "titles": {name: words for name, (words, *_) in RATES.items()},
        "table": table(view, columns, rows, _CASES),
    }


def marked(turn: Turn) -> Iterator[tuple[str, str]]:
    """Split an answer into spans, each with its mark: "invented", "fact" or none."""
    names = (name for name in turn.names if name.status == NAME_STATUS_HALLUCINATED)
    spans = [(span.start, span.end, "invented") for name in names for span in name.spans]
    spans += [(fact.span.start, fact.span.end, "fact") for fact in turn.facts if fact.found]
    text = turn.answer
    cuts = {0, len(text), *(min(max(0, at), len(text)) for span in spans for at in span[:2])}
    for start, end in pairwise(sorted(cuts)):
        yield text[start:end], next((mark for a, b, mark in spans if a <= start < b), "")


def _row(label: str, attempts: list[pb.Result]) -> Row:
    counts = tally(attempts)
    turns = [(each, turn) for each in attempts for turn in each.transcript.turns]
    is_answered, is_reached = counts["answers"] > 0, not all(starmap(is_lost, turns))
    shares = {
        name: (counts[part], counts[whole])
        for name, (part, whole) in _SHARES.items()
        if counts[whole] and (is_answered or (is_reached and name == "in_context"))
    }
    return {
        "label": label,
        "repo": attempts[0].repo,
        "search": label,
        "results": attempts,
        "shares": shares,
        **dict.fromkeys(_SHARES),
        **{name: part / whole for name, (part, whole) in shares.items()},
        "missing": counts["facts"] - counts["facts_found"] if is_answered else None,
        "hallucinations": counts["hallucinations"] if is_answered else None,
    }
