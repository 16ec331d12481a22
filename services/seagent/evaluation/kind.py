"""The `Kind` of run whose instances are tasks to solve and grade."""

from seagent.core.settings import Settings
from seagent.evaluation.attempt import TaskWorkflow
from seagent.evaluation.inputs import Inputs
from seagent.evaluation.planning import Planner
from seagent.families.registry import patch_verifier
from seagent.rpc.channels import Stubs
from seagent.runs.kinds import Outcomes
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.solvers.registry import Solvers
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Result, RunSpec
from seagent.v1.records_pb2 import Plan


class TaskKind:
    def __init__(self, settings: Settings, store: Store, inputs: Inputs, stubs: Stubs) -> None:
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
        verifier = patch_verifier(scheduler.run.provenance.family)
        return TaskWorkflow(scheduler, records, self._store, self._stubs, solver, verifier)
