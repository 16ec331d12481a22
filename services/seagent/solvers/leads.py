"""The code that the agent starts with. Given only its place, a model spends a reply to view it."""

from contextlib import suppress

from seagent.solvers.session import ModelSession
from seagent.solvers.tools import ToolError
from seagent.solvers.tools.files import read_file
from seagent.solvers.tools.findings import Finding

_LEAST_SCORE = 0.3  # scores add up to one
_MOST = 2
_SHOWN = 6000  # characters of each


async def leads(session: ModelSession) -> list[str]:
    """Show the definitions that localization is fairly sure of."""
    size = min(_SHOWN, session.options.context_tokens // 2)  # both take under a third of it
    sure = [each.symbol for each in session.locations.symbols if each.score >= _LEAST_SCORE]
    shown = []
    for symbol in sure[:_MOST]:
        with suppress(ToolError):  # the image's checkout may differ from the commit
            file = await read_file(session.workspace, symbol.path)
            shown.append(Finding(file, symbol.name, symbol.start_line, symbol.end_line).code(size))
    return shown
