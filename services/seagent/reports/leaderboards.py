"""A leaderboard in words and as a table, for a terminal, Markdown or a page."""

from typing import Any

from seagent.core.messages import document_of
from seagent.core.usage import cost_of, usage_document
from seagent.core.words import plural
from seagent.reports.comparisons import in_percent, left_out_lines, title
from seagent.reports.markdown import escaped, markdown_table
from seagent.reports.terminal import print_line, print_table
from seagent.v1 import comparison_pb2 as pb

METHOD = (
    "Scores are in percent, or hundredths of a reward, with 95% intervals. A lead is significant "
    "if the exact sign test gives p below 0.05, after Holm's correction for the number of pairs. "
    "A run's rank is one more than the number of runs that are significantly ahead of it."
)


def headline(board: pb.Leaderboard) -> str:
    leaders = [each.side.run_id for each in board.standings if each.rank == 1]
    if len(leaders) == len(board.standings):
        found = "Every difference could be chance."
    else:
        found = f"No run is significantly ahead of {' or '.join(leaders)}."
    return f"{title(board.measure)}, over the {plural(board.ids, 'id')} in every run. {found}"


def cost_per_attempt(standing: pb.Standing) -> float | None:
    """Return None if no model was called, as for predictions, or a price is not known."""
    usage = standing.side.totals.usage
    cost = cost_of(usage) if usage.calls else None
    return None if cost is None else cost / standing.results


def table(board: pb.Leaderboard) -> tuple[list[str], list[list[str]]]:
    headers = [
        "Run",
        "Rank",
        title(board.measure),
        "Cost per attempt",
        "Significantly ahead of",
        "Solver",
    ]
    return headers, [
        [
            each.side.run_id,
            str(each.rank),
            in_percent(each.score),
            "unknown" if (cost := cost_per_attempt(each)) is None else f"${cost:,.4f}",
            _ahead_of(board, each),
            each.solver,
        ]
        for each in board.standings
    ]


def print_text(board: pb.Leaderboard) -> None:
    for line in left_out_lines([each.side for each in board.standings]):
        print_line(line, "bold red")
    print_line(headline(board), "bold")
    for warning in board.warnings:
        print_line(f"warning: {warning}", "yellow")
    headers, rows = table(board)
    print()
    print_table([header.upper() for header in headers], rows)
    print(f"\n{METHOD}")


def markdown(board: pb.Leaderboard) -> str:
    notes = [*left_out_lines([each.side for each in board.standings]), *board.warnings]
    parts = [
        "### Leaderboard",
        *(f"> **Warning:** {escaped(note)}" for note in notes),
        f"**{escaped(headline(board))}**",
        markdown_table(*table(board)),
        METHOD,
    ]
    return "\n\n".join(parts)


def document(board: pb.Leaderboard) -> dict[str, Any]:
    whole = document_of(board)
    for standing, written in zip(board.standings, whole["standings"], strict=True):
        written["side"]["totals"]["usage"] = usage_document(standing.side.totals.usage)
        written["cost_per_attempt"] = cost_per_attempt(standing)
    return whole


def _ahead_of(board: pb.Leaderboard, standing: pb.Standing) -> str:
    beaten = list(standing.ahead_of)
    last = [each.side.run_id for each in board.standings][-len(beaten) :]
    if len(beaten) > 2 and beaten == last:
        return f"{beaten[0]} and all below it"
    return ", ".join(beaten) or "no run"
