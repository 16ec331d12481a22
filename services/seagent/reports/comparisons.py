"""A comparison of two runs in words and tables, for a terminal, Markdown or a page."""

import re
from collections.abc import Iterator

from seagent.core.usage import cost_summary
from seagent.core.words import abridged, plural
from seagent.reports.terminal import out, print_line, print_table, printable
from seagent.v1 import comparison_pb2 as pb

METHOD = (
    "In percent, or hundredths of a reward, with 95% intervals. p is from the exact sign test of "
    "gained against lost, for each row on its own."
)
_LEVEL = 0.05
_LISTED = 50
_TITLES = {
    "strict_resolved": "Strictly resolved",
    "correct": "Judged correct",
    "all_facts": "All facts given",
    "no_hallucinations": "No invented name",
    "exact": "Exact completion",
}
_COLUMNS = ["Pairs", "Before", "After", "Change", "Gained", "Lost", "p"]


def title(measure: pb.Measure) -> str:
    return _TITLES.get(measure.name, measure.name.replace("_", " ").capitalize())


def conclusions(comparison: pb.Comparison) -> list[str]:
    return [_conclusion(measure) for measure in comparison.measures if measure.headline]


def _conclusion(measure: pb.Measure) -> str:
    rate = measure.overall
    if not (rate.gained or rate.lost):
        return f"{title(measure)}: no change, over {plural(rate.pairs, 'pair')}."
    real = "is unlikely to be chance" if rate.p_value < _LEVEL else "could be chance"
    return (
        f"{title(measure)}: {rate.gained:,} gained and {rate.lost:,} lost of {rate.pairs:,}, "
        f"a change of {_points(rate.change)} points. It {real} (p = {rate.p_value:.2g})."
    )


def left_out(comparison: pb.Comparison) -> Iterator[str]:
    for side in (comparison.before, comparison.after):
        if faults := list(side.faults):
            count = plural(len(faults), "infrastructure fault")
            yield f"{side.run_id} has {count}, left out of the pairs: {abridged(faults)}"
    for side in (comparison.before, comparison.after):
        if not side.complete:
            yield f"{side.run_id} is not complete"
        if alone := list(side.only_here):
            yield f"{len(alone):,} only in {side.run_id}, left out of the pairs: {abridged(alone)}"


def tables(comparison: pb.Comparison) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Yield the headers and rows of each table."""
    measures = comparison.measures
    yield ["Measure", *_COLUMNS], [[title(m), *_cells(m.overall)] for m in measures]
    for measure in (each for each in measures if len(each.repos) > 1):
        rows = [[each.repo, *_cells(each)] for each in measure.repos]
        yield [f"{title(measure)}, by repository", *_COLUMNS], rows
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
            yield f"{title(measure)} fell by {-100 * rate.change.value:.1f} points"


def print_text(comparison: pb.Comparison) -> None:
    for line in left_out(comparison):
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
    before, after = (_text(side.run_id) for side in (comparison.before, comparison.after))
    notes = [*left_out(comparison), *comparison.warnings]
    parts = [
        f"### From {before} to {after}",
        *(f"> **Warning:** {_text(note)}" for note in notes),
        *(f"**{line}**" for line in conclusions(comparison)),
    ]
    for headers, rows in tables(comparison):
        lines = [list(map(_text, row)) for row in (headers, *rows)]
        lines.insert(1, ["---", *["---:"] * (len(headers) - 1)])
        parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    parts.append(METHOD)
    for heading, names in _changed(comparison):
        parts += [f"#### {heading}", "\n".join(f"- {_text(name)}" for name in names)]
    return "\n\n".join(parts)


def _changed(comparison: pb.Comparison) -> Iterator[tuple[str, list[str]]]:
    for measure in comparison.measures:
        for change, names in (("lost", measure.lost), ("gained", measure.gained)):
            more = len(names) - _LISTED
            rest = [f"and {more:,} more, which --json lists"] if more > 0 else []
            if names:
                yield f"{title(measure)}, {change} ({len(names):,})", [*names[:_LISTED], *rest]


def _cells(rate: pb.RateChange) -> list[str]:
    shares = (
        f"{100 * each.value:.1f} ({100 * each.low:.1f} to {100 * each.high:.1f})"
        for each in (rate.before, rate.after)
    )
    counts = f"{rate.gained:,}", f"{rate.lost:,}"
    return [f"{rate.pairs:,}", *shares, _points(rate.change), *counts, f"{rate.p_value:.2g}"]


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


def _text(text: str) -> str:
    """Escape a user's text, so that Markdown does not read it as markup or an @mention."""
    escaped = re.sub(r"([\\`*_\[\]<>|&~#!$])", r"\\\1", " ".join(printable(text).split()))
    return re.sub(r"(?<!\w)@", "@\u2060", escaped)
