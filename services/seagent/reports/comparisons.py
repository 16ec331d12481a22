"""A comparison of two runs in words and tables, for a terminal, Markdown or a page."""

from collections.abc import Iterator, Sequence
from typing import Any

from seagent.core.messages import document_of
from seagent.core.usage import cost_summary, usage_document
from seagent.core.words import abridged, plural
from seagent.reports.markdown import escaped, markdown_table
from seagent.reports.terminal import out, print_line, print_table, printable
from seagent.stats import LEVEL
from seagent.v1 import comparison_pb2 as pb

METHOD = (
    "In percent, or hundredths of a reward, with 95% intervals. p is from the exact sign test of "
    "gained against lost, for each row on its own."
)
_LISTED, _NAMED = 50, 5
_TITLES = {
    "strict_resolved": "Strictly resolved",
    "correct": "Judged correct",
    "all_facts": "All facts given",
    "no_hallucinations": "No invented name",
    "exact": "Exact completion",
}
_COLUMNS = ["Pairs", "Before", "After", "Change", "Gained", "Lost", "p"]


def title(measure: str) -> str:
    return _TITLES.get(measure, measure.replace("_", " ").capitalize())


def conclusions(comparison: pb.Comparison) -> list[str]:
    return [_conclusion(measure) for measure in comparison.measures if measure.headline]


def _conclusion(measure: pb.Measure) -> str:
    rate = measure.overall
    if not (rate.gained or rate.lost):
        return f"{title(measure.name)}: no change, over {plural(rate.pairs, 'pair')}."
    real = "is unlikely to be chance" if rate.p_value < LEVEL else "could be chance"
    return (
        f"{title(measure.name)}: {rate.gained:,} gained and {rate.lost:,} lost of {rate.pairs:,}, "
        f"a change of {_points(rate.change)} points. It {real} (p = {rate.p_value:.2g})."
    )


def left_out(sides: Sequence[pb.Side]) -> Iterator[tuple[str, list[str]]]:
    """Yield each note on what is not compared, with the ids that it is about."""
    of_what = "the pairs" if len(sides) == 2 else "every score"
    for side in sides:
        if side.faults:
            count = plural(len(side.faults), "infrastructure fault")
            yield f"{side.run_id} has {count}, left out of {of_what}", list(side.faults)
    for side in sides:
        if not side.complete:
            yield f"{side.run_id} is not complete", []
        if alone := list(side.only_here):
            where = f"only in {side.run_id}"
            where = where if len(sides) == 2 else f"in {side.run_id} but not in every run"
            yield f"{len(alone):,} {where}, left out of {of_what}", alone


def left_out_lines(sides: Sequence[pb.Side]) -> Iterator[str]:
    for note, ids in left_out(sides):
        rest = ", which --json lists" * (len(ids) > _NAMED)
        yield f"{note}: {abridged(ids, _NAMED)}{rest}" if ids else note


def tables(comparison: pb.Comparison) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Yield the headers and rows of each table."""
    measures = comparison.measures
    yield ["Measure", *_COLUMNS], [[title(m.name), *_cells(m.overall)] for m in measures]
    for measure in (each for each in measures if len(each.repos) > 1):
        rows = [[each.repo, *_cells(each)] for each in measure.repos]
        yield [f"{title(measure.name)}, by repository", *_COLUMNS], rows
    asks = any(measure.name == "no_hallucinations" for measure in measures)
    before, after = (_totals(side.totals, asks) for side in (comparison.before, comparison.after))
    yield ["Over the pairs", "Before", "After"], [[n, before[n], after[n]] for n in before]


def regressions(comparison: pb.Comparison, alpha: float | None) -> Iterator[str]:
    """Yield each reason to think that the second run may be worse than the first."""
    if comparison.after.faults or not comparison.after.complete:
        yield f"{comparison.after.run_id} is not complete, or has infrastructure faults"
    for measure in (each for each in comparison.measures if each.headline):
        rate = measure.overall
        if rate.change.value < 0 and (alpha is None or rate.p_value < alpha):
            yield f"{title(measure.name)} fell by {-100 * rate.change.value:.1f} points"


def print_text(comparison: pb.Comparison) -> None:
    for line in left_out_lines([comparison.before, comparison.after]):
        print_line(line, "bold red")
    out.print(f"From {comparison.before.run_id} to {comparison.after.run_id}")
    for line in conclusions(comparison):
        print_line(line, "bold")
    for warning in comparison.warnings:
        print_line(f"warning: {warning}", "yellow")
    for headers, rows in tables(comparison):
        print()
        print_table([header.upper() for header in headers], rows)
    print(f"\n{METHOD}")
    for heading, names in _changed(comparison):
        print(f"\n{heading}:", *(f"  {printable(name)}" for name in names), sep="\n")


def markdown(comparison: pb.Comparison) -> str:
    before, after = (escaped(side.run_id) for side in (comparison.before, comparison.after))
    notes = [*left_out_lines([comparison.before, comparison.after]), *comparison.warnings]
    parts = [
        f"### From {before} to {after}",
        *(f"> **Warning:** {escaped(note)}" for note in notes),
        *(f"**{line}**" for line in conclusions(comparison)),
        *(markdown_table(*table) for table in tables(comparison)),
        METHOD,
    ]
    for heading, names in _changed(comparison):
        parts += [f"#### {heading}", "\n".join(f"- {escaped(name)}" for name in names)]
    return "\n\n".join(parts)


def document(comparison: pb.Comparison) -> dict[str, Any]:
    whole = document_of(comparison)
    for side in ("before", "after"):
        whole[side]["totals"]["usage"] = usage_document(getattr(comparison, side).totals.usage)
    return whole


def _changed(comparison: pb.Comparison) -> Iterator[tuple[str, list[str]]]:
    for measure in comparison.measures:
        for change, names in (("lost", measure.lost), ("gained", measure.gained)):
            more = len(names) - _LISTED
            rest = [f"and {more:,} more, which --json lists"] if more > 0 else []
            if names:
                yield f"{title(measure.name)}, {change} ({len(names):,})", [*names[:_LISTED], *rest]


def _cells(rate: pb.RateChange) -> list[str]:
    shares = in_percent(rate.before), in_percent(rate.after)
    counts = f"{rate.gained:,}", f"{rate.lost:,}"
    return [f"{rate.pairs:,}", *shares, _points(rate.change), *counts, f"{rate.p_value:.2g}"]


def in_percent(share: pb.Estimate) -> str:
    return f"{100 * share.value:.1f} ({100 * share.low:.1f} to {100 * share.high:.1f})"


def _points(change: pb.Estimate) -> str:
    return f"{100 * change.value:+.1f} ({100 * change.low:+.1f} to {100 * change.high:+.1f})"


def _totals(totals: pb.Totals, asks: bool) -> dict[str, str]:
    counts = {"Missing facts": totals.missing_facts, "Invented names": totals.hallucinations}
    times = {"Answering" if asks else "Solving": totals.solve_seconds}
    times |= {} if asks else {"Testing": totals.test_seconds}
    return {
        **{name: f"{round(count, 1):,g}" for name, count in counts.items() if asks},
        "Cost": cost_summary(totals.usage) if totals.usage.calls else "no model called",
        "Tokens": f"{totals.usage.input_tokens + totals.usage.output_tokens:,}",
        **{name: f"{seconds:,.1f} s" for name, seconds in times.items()},
    }
