"""The `Kind` of run whose instances are tasks to solve and grade."""

from seagent.core.settings import Settings
from seagent.evaluation.attempt import Method, TaskWorkflow
from seagent.evaluation.inputs import Inputs
from seagent.evaluation.live.attempt import InPlace
from seagent.evaluation.patches import ByPatch
from seagent.evaluation.planning import Planner
from seagent.evaluation.variables import Variables
from seagent.families.live import LiveVerifier
from seagent.families.registry import family_named
from seagent.rpc.channels import Stubs
from seagent.runs.kinds import Outcomes
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.solvers.registry import Solvers
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Result, RunSpec
from seagent.v1.records_pb2 import Plan


class TaskKind:
    def __init__(
        self, settings: Settings, store: Store, inputs: Inputs, stubs: Stubs, variables: Variables
    ) -> None:
        self._variables = variables
        self._store = store
        self._stubs = stubs
        self._solvers = Solvers(settings, stubs)
        self._planner = Planner(store, inputs, stubs)
        self.assignments = self._solvers.assignments

    async def plan(self, asked: RunSpec) -> Plan:
        return await self._planner.plan(asked)

    def is_retried(self, result: Result, retry: Outcomes) -> bool:
        return result.verdict.outcome in retry or result.strict_verdict.outcome in retry

    def workflow(self, scheduler: Scheduler, records: RunRecords) -> TaskWorkflow:
        solver = self._solvers.for_run(scheduler.run.spec.solver)
        verifier = family_named(scheduler.run.provenance.family).verifier
        parts = scheduler, records, self._store, self._stubs, solver
        method: Method = (
            InPlace(*parts, verifier, self._variables)
            if isinstance(verifier, LiveVerifier)
            else ByPatch(*parts, verifier)
        )
        return TaskWorkflow(scheduler, records, self._stubs, solver, method)
