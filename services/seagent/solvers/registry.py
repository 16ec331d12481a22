"""Every solver, and the choice among them."""

from seagent.core.messages import enum_name
from seagent.core.settings import Settings
from seagent.llm.registry import Providers
from seagent.rpc.channels import Stubs
from seagent.solvers import Solver, agent, pipeline
from seagent.solvers.external import Assignments, ExternalSolver
from seagent.solvers.installed import InstalledSolver
from seagent.solvers.remote import ServerSolver, SuggestionSolver
from seagent.solvers.session import ModelSolver
from seagent.solvers.tools.registry import TOOLS
from seagent.v1 import suggestion_pb2 as pb

_NEVER_ELSEWHERE = ("external", "installed")


class Solvers:
    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self.providers = Providers(settings)
        self.assignments = Assignments()
        self._suggestion = SuggestionSolver(stubs.suggestion)
        self._solvers: dict[str, Solver] = {
            "pipeline": ModelSolver(pipeline.solve, settings, stubs, self.providers),
            "agent": ModelSolver(agent.solve, settings, stubs, self.providers, TOOLS),
            "installed": InstalledSolver(settings, stubs, self.providers),
            "external": ExternalSolver(self.assignments, settings.caller.token),
            "server": ServerSolver(settings),
        }

    def named_by(self, options: pb.Solver) -> Solver:
        strategy = enum_name(pb.Strategy, options.strategy or pb.STRATEGY_PIPELINE)
        return self._solvers[
            "server" if options.server and strategy not in _NEVER_ELSEWHERE else strategy
        ]

    def for_run(self, options: pb.Solver) -> Solver:
        """Return the solver, or one that calls it in Suggestion."""
        solver = self.named_by(options)
        return self._suggestion if solver.runs_in_suggestion else solver
