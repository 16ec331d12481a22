"""Steps 1 to 4 for one instance: snapshot, index, localize, suggest.

The solver is given the issue, the commit and a workspace in the image, and nothing else.
"""

import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import accumulate

from google.protobuf.json_format import MessageToJson

from seagent.core import artifacts
from seagent.core.errors import AbortedError
from seagent.core.limits import MIB
from seagent.core.messages import enum_name
from seagent.core.sanitize import without_secrets
from seagent.core.usage import add_usage
from seagent.evaluation import specs
from seagent.evaluation.gold import rank_gold
from seagent.evaluation.grading import release
from seagent.evaluation.shared import Shared
from seagent.llm.trajectory import Trajectory
from seagent.runs.records import Journal
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.sdk.suggestions import Suggestion, locate
from seagent.sdk.workspaces import Workspace, fresh_workspace
from seagent.v1 import execution_pb2 as execution
from seagent.v1.evaluation_pb2 import Assignment, Result, Run
from seagent.v1.records_pb2 import Entry, Instance
from seagent.v1.suggestion_pb2 import STRATEGY_EXTERNAL, Strategy, SuggestRequest

_MAX_RECEIPT_BYTES = 5 * MIB // 2  # they share a message with the issue
_IDLE_SLACK_SECONDS = 1800


class Solving:
    def __init__(self, run: Run, journal: Journal, shared: Shared) -> None:
        self._run = run
        self._solver = run.spec.solver
        self._journal = journal
        self._shared = shared
        self._stubs = shared.stubs
        self._assignments = shared.assignments

    async def solve(self, entry: Entry, result: Result) -> None:
        """Add the solver's work to the result. What was solved before is not paid for again."""
        if solved := await self._journal.solution(result):
            solved.earlier_outcomes[:] = result.earlier_outcomes
            result.CopyFrom(solved)
            return
        instance = await self._shared.store.fetch(entry.instance, Instance)
        result.repo = without_secrets(instance.task.repo)
        started = time.monotonic()
        request = await self._localize(instance, result)
        if not specs.only_localizes(self._run.spec):
            found = Suggestion()
            outside = self._solver.strategy == STRATEGY_EXTERNAL
            try:
                await (self._assign if outside else self._suggest)(request, result, found)
            finally:
                add_usage(result.usage, found.usage)
                await self._store(request, result, found)
            if not found.patch.strip():
                result.verdict.outcome = execution.OUTCOME_NO_GENERATION
                result.verdict.reason = found.failure or "the solver gave no patch"
        result.solve_seconds = time.monotonic() - started
        await self._journal.add_solution(result)

    async def _localize(self, instance: Instance, result: Result) -> SuggestRequest:
        task, issue = instance.task, instance.problem_statement
        snapshot = await resolve_snapshot(self._stubs.snapshot, task.repo, task.base_commit)
        located = await self._journal.located(result) if self._solver.rerank else None
        if located is None:
            located = await locate(self._stubs, snapshot, issue, self._solver, require_model=True)
            if self._solver.rerank:  # it was paid for
                await self._journal.add_located(result, located)
        result.usage.CopyFrom(located.usage)
        result.warnings[:] = located.warnings
        reader = SnapshotReader(self._stubs.snapshot, snapshot)
        result.gold_ranks.CopyFrom(await rank_gold(reader, instance.gold_patch, located.locations))
        ranking = MessageToJson(located.locations, preserving_proto_field_name=True)
        await self._journal.add_artifact(result, artifacts.LOCATIONS, ranking.encode())
        return SuggestRequest(
            snapshot=snapshot, issue=issue, locations=located.locations, solver=self._solver
        )

    async def _suggest(self, request: SuggestRequest, result: Result, found: Suggestion) -> None:
        receipts = await self._journal.receipts(result)
        sizes = accumulate(receipt.ByteSize() for receipt in receipts)
        for receipt, size in zip(receipts, sizes, strict=True):
            add_usage(found.usage, receipt.usage)
            if size <= _MAX_RECEIPT_BYTES:
                request.receipts.append(receipt)
        async with AsyncExitStack() as stack:
            if self._solver.needs_workspace:
                opening = self._workspace(request, result)
                request.workspace = (await stack.enter_async_context(opening)).name
            async for part in self._stubs.suggestion.Suggest(request):
                found.add(part)
                if part.HasField("receipt"):
                    await self._journal.add_receipt(result, len(receipts), part.receipt)
                    receipts.append(part.receipt)

    async def _assign(self, request: SuggestRequest, result: Result, found: Suggestion) -> None:
        submitted = None
        while submitted is None:
            async with (
                self._assignments.claimed(self._run.uid) as claim,
                self._workspace(request, result) as workspace,
            ):
                assignment = Assignment(
                    issue=request.issue,
                    snapshot=request.snapshot,
                    locations=request.locations,
                    workspace=workspace.name,
                    max_seconds=self._solver.max_seconds,
                )
                if (submitted := await self._assignments.submission(claim, assignment)) is not None:
                    if submitted.fault:
                        raise AbortedError(f"the outside program: {submitted.fault[:500]}")
                    given = submitted.HasField("patch")
                    found.patch += submitted.patch if given else (await workspace.diff())[0]
        if not submitted.assignment_id and not found.patch:  # it has most likely died
            raise AbortedError("the outside program neither changed nor submitted anything")
        found.explanation += submitted.explanation.encode()
        found.trajectory += submitted.trajectory
        found.usage = submitted.usage

    @asynccontextmanager
    async def _workspace(self, request: SuggestRequest, result: Result) -> AsyncIterator[Workspace]:
        run, purpose = self._run, specs.purpose("workspace", result.sample)
        await release(self._stubs.execution, run, result.instance_id, purpose)  # of an earlier try
        opening = execution.OpenWorkspaceRequest(
            key=execution.ExecutionKey(
                run_uid=run.uid, instance_id=result.instance_id, purpose=purpose
            ),
            image=result.image,
            snapshot=request.snapshot,
            limits=run.spec.limits,
            sandbox=run.spec.sandbox,
            run_id=run.run_id,
            scheduling=run.spec.scheduling,
            owner=run.owner,
        )
        opening.limits.timeout_seconds = self._solver.max_seconds + _IDLE_SLACK_SECONDS
        async with (
            self._shared.capacity.place(run.run_id),
            fresh_workspace(self._stubs.execution, opening) as workspace,
        ):
            yield workspace

    async def _store(self, request: SuggestRequest, result: Result, found: Suggestion) -> None:
        if not found.trajectory:  # an outside solver need not give one
            outline = Trajectory(
                self._solver.server or enum_name(Strategy, self._solver.strategy),
                self._solver.model,
            )
            outline.add("user", request.issue)
            outline.add("agent", found.explanation.decode(errors="replace"))
            found.trajectory += outline.to_json(found.usage)
        files = {
            artifacts.EXPLANATION: found.explanation,
            artifacts.TRAJECTORY: found.trajectory,
            artifacts.PATCH: found.patch,
        }
        for name, data in files.items():
            if data:
                await self._journal.add_artifact(result, name, bytes(data))
