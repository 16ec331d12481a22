"""`seagent qa`: checks answers about a codebase, and the suites that ask for them."""

from dataclasses import asdict
from typing import Annotated

import typer

from seagent.cli import options, qa_run
from seagent.cli.commands import Commands
from seagent.cli.texts import read_text
from seagent.client import files
from seagent.console.session import services
from seagent.core.messages import enum_name
from seagent.core.words import plural
from seagent.reports.terminal import err, out, print_json, print_line
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1 import index_pb2 as pb

qa = Commands(help="Evaluate answers about a codebase.", no_args_is_help=True)
qa.command()(qa_run.run)

_CHECKING = ("snapshot", "index")


@qa.command()
async def check(
    answer: Annotated[
        str,
        typer.Option(
            metavar="FILE",
            help="Read the answer from this Markdown or text file, or from stdin if it is `-`.",
        ),
    ],
    repo: options.Repo = ".",
    commit: options.Commit = "HEAD",
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Find the paths and symbols in an answer that do not exist. This needs no model."""
    text = read_text(answer)
    async with services(server, _CHECKING) as stubs:
        snapshot = await resolve_snapshot(stubs.snapshot, files.repo_of(repo), commit)
        request = pb.CheckNamesRequest(snapshot=snapshot, text=text)
        names = (await stubs.index.CheckNames(request)).names
    invented, real = (
        [
            {
                "text": name.text,
                "kind": enum_name(pb.NameKind, name.kind),
                "line": text.count("\n", 0, name.spans[0].start) + 1,
            }
            for name in names
            if name.status == status
        ]
        for status in (pb.NAME_STATUS_HALLUCINATED, pb.NAME_STATUS_VERIFIED)
    )
    if as_json:
        print_json({"commit": snapshot.commit, "hallucinated": invented, "verified": real})
        return
    for each in invented:
        print_line(f"line {each['line']}: there is no {each['kind']} {each['text']}", "red")
    out.print(f"{plural(len(invented), 'invented name')}, {len(real):,} verified")


@qa.command()
async def lint(
    suite: options.Suites,
    label: options.Labels = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Check that the code named by a suite's facts and selections exists at its commit."""
    from seagent.qa import lint, preparing, suites

    cases = suites.select(suites.load(suite), label or [])
    async with services(server, _CHECKING) as stubs:
        found = [each async for each in lint.lint(stubs, await preparing.pin(stubs, cases))]
    errors = sum(each.is_error for each in found)
    if as_json:
        print_json({"cases": len(cases), "errors": errors, "findings": list(map(asdict, found))})
        return not errors
    for each in found:
        level, style = ("error", "red") if each.is_error else ("warning", "yellow")
        print_line(f"{each.place}: {level}: {each.label}: {each.problem}", style)
    counts = len(cases), errors, len(found) - errors
    err.print(", ".join(map(plural, counts, ("case", "error", "warning"))))
    return not errors


@qa.command()
def schema() -> None:
    """Print the JSON Schema of a suite, for editors."""
    from seagent.qa.cases import Suite

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print_json(dialect | Suite.model_json_schema())
