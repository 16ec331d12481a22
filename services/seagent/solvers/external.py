"""The `external` strategy: an outside program claims an instance and hands in a patch.

Nothing here is stored. After a restart, an instance without a solution is offered again.
"""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

from seagent.core.errors import AbortedError, InvalidInputError, NotFoundError
from seagent.rpc.tokens import scoped_token
from seagent.solvers import Solution, SolveContext
from seagent.solvers.changes import changes_in
from seagent.v1.evaluation_pb2 import Assignment, SubmitAssignmentRequest
from seagent.v1.suggestion_pb2 import CheckSolverRequest, CheckSolverResponse
from seagent.v1.usage_pb2 import Receipt

Claim = asyncio.Future[Assignment]


class ExternalSolver:
    runs_in_suggestion = False

    def __init__(self, assignments: "Assignments", server_token: str) -> None:
        self._assignments = assignments
        self._server_token = server_token

    async def check(self, request: CheckSolverRequest) -> CheckSolverResponse:
        return CheckSolverResponse(solver=request.solver)

    async def solve(self, context: SolveContext) -> Solution:
        if not context.run_uid:
            raise InvalidInputError("the external strategy is for runs, whose instances it claims")
        submitted, found = await self._submission(context)
        if not (submitted.assignment_id or found.patch or found.failure):  # it has most likely died
            raise AbortedError("the outside program neither changed nor submitted anything")
        await context.store_reply(Receipt(usage=submitted.usage))
        await context.store_trajectory(submitted.trajectory)
        explanation = "\n\n".join(filter(None, [submitted.explanation, found.explanation]))
        return Solution(explanation, found.patch, found.failure)

    async def _submission(self, context: SolveContext) -> tuple[SubmitAssignmentRequest, Solution]:
        assignment = Assignment(
            instance_id=context.instance_id,
            issue=context.issue,
            snapshot=await context.snapshot(),
            locations=await context.locations(),
            max_seconds=context.options.max_seconds,
        )
        while True:
            async with (
                self._assignments.claimed(context.run_uid) as claim,
                context.workspace() as workspace,
            ):
                assignment.workspace = workspace.name
                assignment.token = scoped_token(self._server_token, "workspace", workspace.name)
                if (submitted := await self._assignments.submission(claim, assignment)) is None:
                    continue
                if submitted.HasField("patch") and not submitted.fault:
                    return submitted, Solution(patch=submitted.patch)
                found = await changes_in(workspace, context.options.in_place)
                if submitted.fault and not found.failure:  # a wrecked checkout earns no retry
                    raise AbortedError(f"the outside program: {submitted.fault[:500]}")
                return submitted, found


class Assignments:
    """Pairs the instances that wait with the programs that claim them."""

    def __init__(self) -> None:
        self._claims = WeakValueDictionary[str, asyncio.Queue[Claim]]()  # by the run's uid
        self._open: dict[str, asyncio.Future[SubmitAssignmentRequest]] = {}

    async def claim(self, run_uid: str, until: asyncio.Task[None]) -> Assignment | None:
        claims = self._claims.setdefault(run_uid, asyncio.Queue())
        while not until.done():
            claims.put_nowait(claim := Claim())
            try:
                either: list[asyncio.Future[Any]] = [claim, until]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            finally:
                claim.cancel()
            if not claim.cancelled():
                return claim.result()
        return None

    def submit(self, request: SubmitAssignmentRequest) -> None:
        submission = self._open.get(request.assignment_id)
        if submission is None or submission.done():
            raise NotFoundError("the assignment has ended: it was submitted, late or interrupted")
        submission.set_result(request)

    @asynccontextmanager
    async def claimed(self, run_uid: str) -> AsyncIterator[Claim]:
        """Wait for a claim, so that no workspace idles. One left unanswered goes back in line."""
        claims = self._claims.setdefault(run_uid, asyncio.Queue())
        while (claim := await claims.get()).done():
            pass
        try:
            yield claim
        finally:
            claim.cancel()

    async def submission(
        self, claim: Claim, assignment: Assignment
    ) -> SubmitAssignmentRequest | None:
        """Hand the assignment out, and return what comes back: None if the claimant has left."""
        if claim.done():
            return None
        key = assignment.assignment_id = str(uuid.uuid4())
        self._open[key] = asyncio.Future()
        claim.set_result(assignment)
        try:
            async with asyncio.timeout(assignment.max_seconds):
                return await self._open[key]
        except TimeoutError:
            return SubmitAssignmentRequest(explanation="Nothing was submitted in time.")
        finally:
            del self._open[key]
