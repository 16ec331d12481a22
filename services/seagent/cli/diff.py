"""`seagent diff`: whether one run beats another."""

from typing import Annotated

import typer

from seagent.cli import options
from seagent.console.session import connect
from seagent.core.errors import InvalidInputError
from seagent.core.messages import document_of
from seagent.core.usage import usage_document
from seagent.reports import comparisons
from seagent.reports.terminal import print_error, print_json


async def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="The run to compare with.")],
    after: Annotated[str, typer.Argument(metavar="B", help="The newer run.")],
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    fail_on_regression: Annotated[
        bool,
        typer.Option("--fail-on-regression", help="Exit with 1 if B's rate is lower, or unsure."),
    ] = False,
    alpha: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="P", help="Fail only if p is below this, such as 0.05."),
    ] = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> bool:
    """Compare two runs over the ids that both have, and say whether the change could be chance."""
    if markdown and as_json:
        raise InvalidInputError("pass --markdown or --json, not both")
    if alpha is not None and not fail_on_regression:
        raise InvalidInputError("--alpha is for --fail-on-regression")
    async with connect(server, ["evaluation"]) as client:
        comparison = await client.compare(before, after)
    if as_json:
        document = document_of(comparison)
        for side in ("before", "after"):
            document[side]["totals"]["usage"] = usage_document(
                getattr(comparison, side).totals.usage
            )
        print_json({"version": 1} | document)
    elif markdown:
        print(comparisons.markdown(comparison))
    else:
        comparisons.print_text(comparison)
    reasons = list(comparisons.regressions(comparison, alpha)) if fail_on_regression else []
    for reason in reasons:
        print_error(reason)
    return not reasons
