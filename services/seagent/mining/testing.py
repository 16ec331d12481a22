"""Runs a candidate's tests, each time in a fresh sandbox and just as grading will."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass

from grpc.aio import AioRpcError

from seagent.core.errors import AbortedError
from seagent.core.messages import patch_hash
from seagent.families import sandbox_spec
from seagent.families.mined import recipes
from seagent.families.mined.family import Mined
from seagent.families.mined.junit import Status, Statuses, read_statuses
from seagent.families.mined.verifier import RESULTS
from seagent.runs.faults import Fault, fault_of
from seagent.runs.records import RunRecords
from seagent.runs.sandboxes import release
from seagent.sdk.sandboxes import LOG, build_image, run_sandbox
from seagent.v1 import execution_pb2 as pb
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub
from seagent.v1.records_pb2 import Instance

_LOG_BYTES = 64 * 1024  # kept of each run, from its end
_MISSING = re.compile(
    rb"No module named \S+|Cannot find (?:module|package) \S+|\S+: command not found"
    rb"|no required module provides package \S+"
)


@dataclass(frozen=True)
class TestRun:
    name: str
    verdict: pb.Verdict  # of a task with no test lists, so it is resolved if there are results
    statuses: Statuses
    log: bytes

    @property
    def passed(self) -> set[str]:
        return {name for name, status in self.statuses.items() if status == Status.PASSED}

    @property
    def missing(self) -> str:
        """What the log says is not installed, if anything."""
        found = _MISSING.search(self.log)
        return found[0][:200].decode(errors="replace") if found else ""


class Tester:
    _lost_sandboxes: Counter[tuple[str, str]]

    def __init__(self, stub: ExecutionServiceStub, run: Run, records: RunRecords) -> None:
        self._stub = stub
        self._run = run
        self._records = records
        self._builds: dict[str, asyncio.Lock] = {}
        self._unbuildable: dict[str, Exception] = {}

    async def prepare(self) -> None:
        self._lost_sandboxes = await self._records.lost_sandboxes()

    async def image(self, instance: Instance) -> str:
        """Build the image if need be, and return what identifies its content."""
        image = instance.task.image
        if self._run.spec.sandbox == pb.SANDBOX_LOCAL:
            return ""
        for wanted in instance.needs.builds:
            async with self._builds.setdefault(image, asyncio.Lock()):
                if image in self._unbuildable:  # once is enough for all that share it
                    raise self._unbuildable[image]
                try:
                    context = instance.folders[recipes.FOLDER]
                    await build_image(self._stub, image, context, wanted.timeout_seconds)
                except AioRpcError as error:
                    if fault_of(error) is Fault.PERMANENT:
                        self._unbuildable[image] = error
                    raise
        return (await self._stub.InspectImage(pb.InspectImageRequest(image=image))).digest or image

    async def run(self, task: pb.Task, name: str, patch: bytes = b"", seconds: int = 0) -> TestRun:
        """A fault is raised. `seconds` shortens the time limit."""
        run, verifier = self._run, Mined.verifier
        tried = self._lost_sandboxes[task.instance_id, name] + 1
        key = pb.ExecutionKey(
            run_uid=run.uid, instance_id=task.instance_id, purpose=name, attempt=tried
        )
        execution = pb.Execution(
            key=key,
            task=task,
            limits=run.spec.limits,
            sandbox=run.spec.sandbox,
            scheduling=run.spec.scheduling,
            run_id=run.run_id,
            owner=run.owner,
            patch_sha256=patch_hash(patch),
        )
        spec, inputs = sandbox_spec(verifier, execution), verifier.inputs(execution, patch)
        # Not in the fingerprint, so that a run which resumes can adopt the sandbox.
        limit = min(filter(None, [seconds, spec.limits.timeout_seconds]))
        spec.limits.timeout_seconds = execution.limits.timeout_seconds = limit
        async with run_sandbox(self._stub, spec, inputs) as (report, outputs):
            files = {each: file.read() for each, file in outputs.items()}
        await release(self._stub, run, key.instance_id, name)
        verdict = await asyncio.to_thread(verifier.verdict, execution, report, files)
        if verdict.outcome == pb.OUTCOME_INFRA_ERROR or verdict.suspicion == "killed":
            await self._records.add_lost_sandbox(key)
            self._lost_sandboxes[key.instance_id, name] += 1
            raise AbortedError(verdict.reason if not verdict.suspicion else "the tests were killed")
        statuses = await asyncio.to_thread(read_statuses, files.get(RESULTS, b""))
        return TestRun(name, verdict, statuses, files.get(LOG, b"")[-_LOG_BYTES:])
