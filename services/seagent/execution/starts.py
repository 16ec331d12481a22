"""Starts that are under way. They outlive their calls, but not a release."""

import asyncio

from seagent.execution.sandbox import Job, Sandbox, Selection
from seagent.runtime.errors import UnavailableError


class Starts:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._jobs: dict[asyncio.Task[None], Job] = {}

    async def start(self, job: Job) -> None:
        # A repeated call waits its turn, and then finds the sandbox there to adopt.
        while earlier := [task for task, other in self._jobs.items() if other.name == job.name]:
            await asyncio.wait(earlier)
        task = asyncio.create_task(self._sandbox.start(job))
        self._jobs[task] = job
        task.add_done_callback(self._jobs.pop)
        await asyncio.wait([task])  # unlike awaiting it, this cancels nothing
        if task.cancelled():
            raise UnavailableError("the execution was released as it started")
        task.result()

    async def abandon(self, selection: Selection) -> None:
        """End starts that could otherwise leave a sandbox behind after a release."""
        tasks = [task for task, job in self._jobs.items() if job.execution.key in selection]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
