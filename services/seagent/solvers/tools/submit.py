from seagent.solvers.session import ModelSession
from seagent.solvers.tools import Action


class Submit(Action):
    """Ends the work. Say what was wrong and how you fixed it."""

    explanation: str

    async def perform(self, session: ModelSession) -> str:
        return "Submitted."
