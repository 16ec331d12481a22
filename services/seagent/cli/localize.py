"""`seagent localize`: ranks the code behind one issue."""

from typing import Annotated, Any

from seagent.cli import options
from seagent.cli.issues import find_issue
from seagent.cli.solver_options import LocalizationOptions
from seagent.client.session import LOCALIZING, services
from seagent.reports.terminal import err, print_json, print_table, warn
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1.localization_pb2 import LocalizationMethod, LocalizeRequest, Locations


async def localize(
    issue: options.Issue,
    how: LocalizationOptions,
    repo: options.IssueRepo = None,
    commit: options.Commit = "HEAD",
    top: Annotated[int, options.number_option("How many files and symbols to list.")] = 10,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Rank the files and symbols that a fix for an issue is likely to change."""
    asked = find_issue(issue, repo, commit)
    request = LocalizeRequest(
        issue=asked.text,
        method=options.chosen(LocalizationMethod, "--method", how.method),
        top=top,
        rerank=how.rerank,
        model=how.model or "",
        source_folder=how.source_folder or asked.source_folder,
    )
    async with services(server, LOCALIZING) as stubs:
        snapshot = await resolve_snapshot(stubs.snapshot, asked.repo, asked.revision)
        request.snapshot.CopyFrom(snapshot)
        located = await stubs.localization.Localize(request)
    for warning in located.warnings:
        warn(warning)
    if as_json:
        print_json({"commit": snapshot.commit} | _locations_document(located.locations))
    else:
        _print_locations(located.locations)


def _locations_document(locations: Locations) -> dict[str, Any]:
    return {
        "files": [
            {"path": file.path, "score": round(file.score, 4), "reasons": list(file.reasons)}
            for file in locations.files
        ],
        "symbols": [
            {
                "path": ranked.symbol.path,
                "name": ranked.symbol.name,
                "start_line": ranked.symbol.start_line,
                "end_line": ranked.symbol.end_line,
                "score": round(ranked.score, 4),
                "reasons": list(ranked.reasons),
            }
            for ranked in locations.symbols
        ],
    }


def _print_locations(locations: Locations) -> None:
    if not locations.files:
        err.print("Nothing in the repository matches the issue.")
        return
    rows = [[f"{file.score:.2f}", file.path, "; ".join(file.reasons)] for file in locations.files]
    print_table(["SCORE", "FILE", "WHY"], rows)
    print()
    rows = [
        [
            f"{r.score:.2f}",
            r.symbol.name or "(top level)",
            f"{r.symbol.path}:{r.symbol.start_line}-{r.symbol.end_line}",
            "; ".join(r.reasons),
        ]
        for r in locations.symbols
    ]
    print_table(["SCORE", "SYMBOL", "WHERE", "WHY"], rows)
