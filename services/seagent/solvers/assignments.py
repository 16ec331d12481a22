"""Instances that wait for an outside program to claim them and hand in a patch.

Nothing here is stored. After a restart, an instance without a solution is offered again.
"""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

from seagent.core.errors import NotFoundError
from seagent.v1.evaluation_pb2 import Assignment, SubmitAssignmentRequest

Claim = asyncio.Future[Assignment]


class Assignments:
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
            return await asyncio.wait_for(self._open[key], assignment.max_seconds)
        except TimeoutError:
            return SubmitAssignmentRequest(explanation="Nothing was submitted in time.")
        finally:
            del self._open[key]
