"""`seagent diff`: whether one run beats another, or how several rank."""

from typing import Annotated, Any, Protocol

import typer

from seagent.cli import options
from seagent.console.session import connect
from seagent.core.errors import InvalidInputError
from seagent.reports import comparisons, leaderboards
from seagent.reports.terminal import print_error, print_json


class _Wording(Protocol):
    def document(self, found: Any, /) -> dict[str, Any]: ...
    def markdown(self, found: Any, /) -> str: ...
    def print_text(self, found: Any, /) -> None: ...


async def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="The run to compare with.")],
    after: Annotated[str, typer.Argument(metavar="B", help="The newer run.")],
    more: Annotated[
        list[str] | None,
        typer.Argument(metavar="[C]...", help="Further runs, which make it a leaderboard."),
    ] = None,
    measure: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Print a leaderboard by this measure, such as reward."),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    fail_on_regression: Annotated[
        bool,
        typer.Option(
            "--fail-on-regression",
            help="Exit with 1 if B's rate is lower, or B is unfinished or has a fault.",
        ),
    ] = False,
    alpha: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="P", help="Fail only if p is below this, such as 0.05."),
    ] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Compare runs over the ids that all have, and say which differences could be chance."""
    if markdown and as_json:
        raise InvalidInputError("pass --markdown or --json, not both")
    if alpha is not None and not fail_on_regression:
        raise InvalidInputError("--alpha is for --fail-on-regression")
    if fail_on_regression and (more or measure):
        raise InvalidInputError("--fail-on-regression is for two runs, and not for a leaderboard")

    def show(wording: _Wording, found: object) -> None:
        if as_json:
            print_json({"version": 1} | wording.document(found))
        elif markdown:
            print(wording.markdown(found))
        else:
            wording.print_text(found)

    async with connect(server, ["evaluation"]) as client:
        if more or measure:
            show(leaderboards, await client.rank([before, after, *(more or ())], measure or ""))
            return True
        show(comparisons, comparison := await client.compare(before, after))
    reasons = list(comparisons.regressions(comparison, alpha)) if fail_on_regression else []
    for reason in reasons:
        print_error(reason)
    return not reasons
