"""The steps that a solver can ask for in a run: cloning, localizing and opening a workspace."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress

from google.protobuf.json_format import MessageToJson
from grpc.aio import AioRpcError

from seagent.core import artifacts
from seagent.core.messages import enum_name
from seagent.core.sanitize import without_secrets
from seagent.core.usage import add_usage, total_usage
from seagent.evaluation import specs
from seagent.evaluation.gold import rank_gold
from seagent.evaluation.workspaces import workspace_request
from seagent.llm.trajectory import Trajectory
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import AttemptRecords
from seagent.runs.sandboxes import release
from seagent.runs.scheduler import Scheduler
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.sdk.suggestions import locate
from seagent.sdk.workspaces import Workspace, agent_command, fresh_workspace
from seagent.solvers import Solution
from seagent.v1.evaluation_pb2 import GoldRanks
from seagent.v1.localization_pb2 import LocalizeResponse, Locations
from seagent.v1.records_pb2 import Instance
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import Solver, Strategy
from seagent.v1.usage_pb2 import Receipt, Usage

_IDLE_SLACK_SECONDS = 1800


class AttemptContext:
    """The `SolveContext` of one attempt. It lasts through the tries, so no step is taken twice."""

    def __init__(
        self,
        scheduler: Scheduler,
        stubs: Stubs,
        attempt: Attempt,
        records: AttemptRecords,
        instance: Instance,
    ) -> None:
        self.issue = instance.problem_statement
        self.run_uid = scheduler.run.uid
        self.instance_id = attempt.instance_id
        self.repo = without_secrets(instance.task.repo)
        self._replies: list[Receipt] = []
        self.gold_ranks: GoldRanks | None = None
        self._scheduler = scheduler
        self._stubs = stubs
        self._attempt = attempt
        self._records = records
        self._instance = instance
        self._snapshot: Snapshot | None = None
        self._located: LocalizeResponse | None = None
        self._has_trajectory = False

    async def load(self) -> None:
        """Take up what an earlier process paid for."""
        self._replies = await self._records.replies()
        self._located = await self._records.located()

    @property
    def stored_replies(self) -> Sequence[Receipt]:
        return self._replies

    @property
    def options(self) -> Solver:
        """An installed agent is also held to what is left of the run's budget."""
        run, options = self._scheduler.run, Solver()
        options.CopyFrom(run.spec.solver)
        if options.HasField("agent") and run.spec.max_cost:
            left = max(run.spec.max_cost - run.counts.usage.cost, 1e-9)
            options.max_cost = min(options.max_cost or left, left)
        return options

    @property
    def usage(self) -> Usage:
        return total_usage(each.usage for each in self._paid())

    @property
    def warnings(self) -> Sequence[str]:
        return list(dict.fromkeys(text for each in self._paid() for text in each.warnings))

    async def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            repo, commit = self._instance.task.repo, self._instance.task.base_commit
            self._snapshot = await resolve_snapshot(self._stubs.snapshot, repo, commit)
            self._snapshot.without_history = self._instance.fix_in_history
        return self._snapshot

    async def locations(self) -> Locations:
        snapshot = await self.snapshot()
        if self._located is None:
            self._located = await locate(
                self._stubs, snapshot, self.issue, self.options, require_model=True
            )
            if self.options.rerank:  # it was paid for
                add_usage(self._scheduler.run.counts.usage, self._located.usage)
                await self._records.add_located(self._located)
        found = self._located.locations
        if self.gold_ranks is None:
            ranking = MessageToJson(found, preserving_proto_field_name=True)
            await self._records.add_artifact(artifacts.LOCATIONS, ranking.encode())
            reader = SnapshotReader(self._stubs.snapshot, snapshot)
            self.gold_ranks = await rank_gold(reader, self._instance.gold_patch, found)
        return found

    @asynccontextmanager
    async def workspace(self) -> AsyncIterator[Workspace]:
        stub, run, entry = self._stubs.execution, self._scheduler.run, self._attempt.entry
        if not self.options.needs_workspace:
            yield Workspace(stub, "")
            return
        purpose = specs.purpose("workspace", self._attempt.number)
        await release(stub, run, entry.instance_id, purpose)  # of an earlier try
        idle_seconds = self.options.max_seconds + _IDLE_SLACK_SECONDS
        request = await workspace_request(
            self._stubs, run, self._instance, purpose, idle_seconds, self.snapshot
        )
        async with self._scheduler.sandbox(), fresh_workspace(stub, request) as workspace:
            with self._within_budget(workspace):
                yield workspace

    async def store_reply(self, reply: Receipt) -> None:
        await self._records.add_reply(len(self._replies), reply)
        self._replies.append(reply)  # only now, or a failed write would leave a gap
        await self._scheduler.spend(reply.usage, self)

    async def store_trajectory(self, trajectory: bytes) -> None:
        if trajectory:
            await self._records.add_artifact(artifacts.TRAJECTORY, trajectory)
        self._has_trajectory = bool(trajectory)

    async def store_output(self, output: bytes) -> None:
        if output:
            await self._records.add_artifact(artifacts.AGENT_OUTPUT, output)

    async def store_solution(self, solution: Solution) -> None:
        if not self._has_trajectory:
            await self.store_trajectory(self._outline(solution))
        if solution.explanation:
            await self._records.add_artifact(artifacts.EXPLANATION, solution.explanation.encode())
        if solution.patch:
            await self._records.add_artifact(artifacts.PATCH, solution.patch)
        else:  # an interrupted try may have left one
            await self._records.delete_artifact(artifacts.PATCH)

    @contextmanager
    def _within_budget(self, workspace: Workspace) -> Iterator[None]:
        """An installed agent is stopped when other attempts spend the run's budget."""
        options, stops = self.options, self._scheduler.when_budget_is_spent

        async def stop() -> None:
            with suppress(AioRpcError):  # its own limit still holds
                await workspace.stop(agent_command(options.step), options.in_place)

        if options.HasField("agent"):
            stops[self] = stop
        try:
            yield
        finally:
            stops.pop(self, None)

    def _outline(self, solution: Solution) -> bytes:
        """Return a trajectory for an outside solver, which need not give one."""
        name = self.options.server or enum_name(Strategy, self.options.strategy)
        outline = Trajectory(name, self.options.model)
        outline.add("user", self.issue)
        outline.add("agent", solution.explanation)
        return outline.to_json(total_usage(each.usage for each in self._replies))

    def _paid(self) -> list[LocalizeResponse | Receipt]:
        return [self._located or LocalizeResponse(), *self._replies]
