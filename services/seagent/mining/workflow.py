"""Takes each candidate to a task or to the reason why it is none, and does no work twice."""

from collections.abc import Sequence
from functools import partial

from grpc.aio import AioRpcError

from seagent.core import artifacts
from seagent.core.errors import NotReadyError, status_of
from seagent.core.messages import M, content_hash
from seagent.core.usage import add_usage
from seagent.families.mined.family import Mined
from seagent.families.mined.verifier import SETUP_COMMAND, TEST_COMMAND
from seagent.mining import checks, instructions, trials
from seagent.mining.instructions import Writer
from seagent.mining.rows import row_of
from seagent.mining.testing import Tester, TestRun
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.faults import Fault, fault_of
from seagent.runs.records import RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.scheduler import Scheduler
from seagent.sdk.snapshots import SnapshotReader
from seagent.store import Store
from seagent.v1.evaluation_pb2 import Artifact, Result
from seagent.v1.execution_pb2 import Task
from seagent.v1.records_pb2 import Candidate, Instruction, Trial
from seagent.v1.snapshot_pb2 import Snapshot

MINED = "mined"  # the store's folder of what mining runs share
DROPPED = "candidate"  # in Entry.lacks, for one that was dropped when the run was planned


class MiningWorkflow:
    def __init__(
        self, scheduler: Scheduler, records: RunRecords, store: Store, stubs: Stubs, writer: Writer
    ) -> None:
        self._scheduler = scheduler
        self._run = scheduler.run
        self._records = records
        self._store = store
        self._stubs = stubs
        self._writer = writer
        self._tester = Tester(stubs.execution, scheduler.run, records)
        self._testing, self._writing, self._storing = (scheduler.retries() for _ in range(3))
        self._first_runs: dict[str, TestRun] = {}  # those of the check, by candidate

    async def prepare(self, pending: Sequence[Attempt], check_again: bool) -> None:
        """Check the set-up on three candidates at most, since any one commit may be broken."""
        await self._tester.prepare()
        entries = [entry for entry in await self._records.entries() if DROPPED not in entry.lacks]
        spread = [entries[n] for n in (-1, len(entries) // 2, 0)] if entries and pending else []
        problems = []
        for digest in dict.fromkeys(entry.instance for entry in spread):
            candidate = await self._store.fetch(digest, Candidate)
            async with self._scheduler.grading():
                if not (problem := await self._check(candidate)):
                    return
            problems.append(f"at {candidate.finding.fix_commit[:12]}, {problem}")
        if problems:
            raise NotReadyError(problems[0])

    async def attempt(self, attempt: Attempt) -> Result:
        result = Result(instance_id=attempt.instance_id, image=attempt.entry.image)
        try:
            fetch = partial(self._store.fetch, attempt.entry.instance, Candidate)
            async with self._scheduler.grading():
                candidate = await self._storing.call(fetch, attempt)
                result.repo = candidate.instance.task.repo
                result.finding.CopyFrom(candidate.finding)
                trial = await self._trial(attempt, candidate, result)
            await self._keep(attempt, result, artifacts.LOG, trial.log)
            if not trial.drop:
                async with self._scheduler.solving:
                    write = partial(self._instruction, candidate, trial, result)
                    instruction = await self._writing.call(write, attempt)
                await self._keep(
                    attempt, result, artifacts.ROW, row_of(candidate, trial, instruction)
                )
                result.finding.instruction_source = instruction.source
                result.finding.flags.extend(instruction.flags)
        except GaveUpError as fault:
            result.verdict.CopyFrom(fault.verdict)
        result.faults = attempt.faults
        return result

    async def release(self, result: Result) -> None:
        """Each sandbox went as soon as its tests had run."""

    async def _check(self, candidate: Candidate) -> str:
        instance, task = candidate.instance, candidate.instance.task
        try:
            image = await self._tester.image(instance)
        except AioRpcError as error:
            if fault_of(error) is not Fault.PERMANENT:
                raise
            return f"{status_of(error)[1]}\nPass an image that works with --image or --dockerfile."
        commands = task.details[SETUP_COMMAND], task.details[TEST_COMMAND]
        key = self._key(image, task.repo, *commands)
        if await self._recall(key, Trial) is not None:
            return ""
        sound = await self._tester.run(task, trials.FIRST_RUN, instance.gold_patch)
        self._first_runs[task.instance_id] = sound
        if problem := checks.setup_problem(sound):
            return problem
        snapshot = Snapshot(repo=task.repo, commit=candidate.finding.fix_commit)
        files = await SnapshotReader(self._stubs.snapshot, snapshot).files()
        wrecked = checks.with_source_destroyed(candidate, (file.path for file in files))
        destroyed = await self._tester.run(wrecked, "destroyed", instance.gold_patch)
        if not (problem := checks.import_problem(sound, destroyed)):
            await self._store.put(key, Trial())
        return problem

    async def _trial(self, attempt: Attempt, candidate: Candidate, result: Result) -> Trial:
        """Return what its tests show, and note that in the result."""

        async def run_tests(task: Task, name: str, patch: bytes, seconds: int) -> TestRun:
            if name == trials.FIRST_RUN and task.instance_id in self._first_runs:
                return self._first_runs.pop(task.instance_id)
            step = partial(self._tester.run, task, name, patch, seconds)
            return await self._testing.call(step, attempt)

        instance, finding = candidate.instance, result.finding
        trial: Trial | None = Trial(drop=finding.drop, reason=candidate.reason)
        if not finding.drop:
            image = await self._testing.call(partial(self._tester.image, instance), attempt)
            key = self._trial_key(candidate, image)
            trial = await self._storing.call(partial(self._recall, key, Trial), attempt)
            result.cached = trial is not None
        if trial is None:
            trial, is_final = await trials.try_out(
                instance, self._run.spec.mining.repeat, run_tests
            )
            if is_final:
                await self._storing.call(partial(self._store.put, key, trial), attempt)
        finding.drop, finding.test_runs = trial.drop, trial.test_runs
        finding.fail_to_pass, finding.pass_to_pass = (
            len(trial.fail_to_pass),
            len(trial.pass_to_pass),
        )
        finding.flaky = len(trial.flaky)
        result.verdict.reason, result.verdict.seconds = trial.reason, trial.seconds
        return trial

    async def _instruction(self, candidate: Candidate, trial: Trial, result: Result) -> Instruction:
        source = candidate.github_repo, self._run.provenance.model, str(instructions.RULES)
        commits = candidate.instance.task.base_commit, candidate.finding.fix_commit
        key = f"{MINED}/{content_hash(*source, *commits)}"
        if (instruction := await self._recall(key, Instruction)) is None:
            instruction, reply = await self._writer.write(candidate, trial.fail_to_pass)
            await self._scheduler.spend(reply.usage, self)
            add_usage(result.usage, reply.usage)
            result.warnings[:] = reply.warnings
            if instruction.source == "model" or not self._run.provenance.model:
                await self._store.put(key, instruction)
        return instruction

    async def _keep(self, attempt: Attempt, result: Result, name: str, data: bytes) -> None:
        if data:
            records = self._records.of(attempt.instance_id, attempt.number)
            await self._storing.call(partial(records.add_artifact, name, data), attempt)
            result.artifacts.append(Artifact(name=name))

    async def _recall(self, key: str, kind: type[M]) -> M | None:
        try:
            return None if self._run.spec.no_cache else await self._store.get(key, kind)
        except NotReadyError:  # it is damaged, and will be replaced
            return None

    def _trial_key(self, candidate: Candidate, image: str) -> str:
        task, repeat = candidate.instance.task, str(self._run.spec.mining.repeat)
        commands = task.details[SETUP_COMMAND], task.details[TEST_COMMAND]
        return self._key(image, *commands, task.base_commit, candidate.finding.fix_commit, repeat)

    def _key(self, *parts: str) -> str:
        rules = f"{Mined.verifier.version}, {trials.RULES}"
        engine = self._run.provenance.engine
        return f"{MINED}/{content_hash(rules, engine, self._run.spec.limits, *parts)}"
