"""Tells the agent when it is about to reach a limit, so that it can finish its work."""

from seagent.core.words import plural
from seagent.solvers.session import ModelSession

_LOW = 0.2  # of a limit


class BudgetWatch:
    def __init__(self, session: ModelSession) -> None:
        self._session = session
        self._named: set[str] = set()

    def warning(self, steps: int) -> str:
        """Warn once of each limit, and again before the last reply. `steps` have been taken."""
        options = self._session.options
        replies, seconds = options.max_steps - steps, self._session.seconds_left
        dollars = options.max_cost - self._session.usage.cost
        if replies == 1:
            return "Your next reply is your last."
        for name, left, limit, words in (
            ("steps", replies, options.max_steps, f"{replies:,} replies"),
            ("time", seconds, options.max_seconds, plural(seconds, "second")),
            ("cost", dollars, options.max_cost, f"${dollars:.2g}"),
        ):
            if 0 < left <= limit * _LOW and name not in self._named:
                self._named.add(name)
                return f"Your budget is nearly spent, with {words} left. Finish, and submit."
        return ""
