"""`seagent localize`: ranks the code behind one issue."""

from dataclasses import asdict, replace
from typing import Annotated

from seagent.cli import options
from seagent.cli.issues import find_issue
from seagent.cli.solver_options import LocalizationOptions
from seagent.client import Locations
from seagent.console.session import LOCALIZING, connect
from seagent.reports.terminal import err, print_json, print_table, warn


async def localize(
    issue: options.Issue,
    how: LocalizationOptions,
    repo: options.IssueRepo = None,
    commit: options.Commit = "HEAD",
    top: Annotated[int, options.number_option("List this many files, and this many symbols.")] = 10,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Rank the files and symbols that a fix for an issue is likely to change."""
    asked = find_issue(issue, repo, commit)
    how = replace(how, source_folder=how.source_folder or asked.source_folder)
    async with connect(server, LOCALIZING) as client:
        found = await client.localize(asked.repo, asked.text, asked.revision, top, **asdict(how))
    document = asdict(found)
    for warning in document.pop("warnings"):
        warn(warning)
    if as_json:
        print_json(document)
    else:
        _print_locations(found)


def _print_locations(locations: Locations) -> None:
    if not locations.files:
        err.print("Nothing in the repository matches the issue.")
        return
    rows = [[f"{file.score:.2f}", file.path, "; ".join(file.reasons)] for file in locations.files]
    print_table(["SCORE", "FILE", "WHY"], rows)
    print()
    rows = [
        [
            f"{symbol.score:.2f}",
            symbol.name or "(top level)",
            f"{symbol.path}:{symbol.start_line}-{symbol.end_line}",
            "; ".join(symbol.reasons),
        ]
        for symbol in locations.symbols
    ]
    print_table(["SCORE", "SYMBOL", "WHERE", "WHY"], rows)
