"""What every sandbox must do. A subclass provides the fixture `sandbox`: a `Driver`."""

import asyncio
import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import pytest

from seagent import stack
from seagent.core.messages import patch_hash, pieces
from seagent.sdk.sandboxes import run_sandbox
from seagent.v1 import execution_pb2 as pb
from tests.support.calls import refusal
from tests.support.repos import new_file_patch
from tests.support.tasks import CHECK, FIX, script


@dataclass
class Driver:
    stub: object
    where: dict  # the task's repository or image
    workspace: dict = field(default_factory=dict)  # the same for a workspace
    run_uid: str = field(default_factory=lambda: str(uuid.uuid4()))
    settings: object = None  # with which another process would find the same sandboxes

    @asynccontextmanager
    async def replica(self):
        """Yield a second Execution. The local sandbox has only its own process."""
        if not self.settings:
            yield self.stub
            return
        async with stack.embedded(self.settings, ["execution"]) as stubs:
            yield stubs.execution

    def execution(self, before="", tests=CHECK, name="a/b c", **limits):
        task = pb.Task(
            instance_id=name,
            eval_script=script(before, tests),
            log_parser="parse_log_pytest",
            fail_to_pass=["test_fix"],
            **self.where,
        )
        key = pb.ExecutionKey(run_uid=self.run_uid, instance_id=name)
        return pb.Execution(key=key, task=task, limits=pb.Limits(**limits))

    def opening(self, **limits):
        key = pb.ExecutionKey(run_uid=self.run_uid, instance_id="a/b c", purpose="workspace")
        return pb.OpenWorkspaceRequest(key=key, limits=pb.Limits(**limits), **self.workspace)

    async def start(self, execution, patch=FIX):
        execution.patch_sha256 = patch_hash(patch.encode())
        requests = [pb.StartExecutionRequest(patch=piece) for piece in pieces(patch.encode())]
        first = pb.StartExecutionRequest(execution=execution)
        return await self.stub.StartExecution(iter([first, *requests]))

    async def wait(self, execution):
        stream = self.stub.WaitExecution(pb.WaitExecutionRequest(execution=execution))
        parts = [part async for part in stream]
        return parts[-1].verdict, b"".join(part.log for part in parts)

    async def run(self, patch=FIX, **options):
        execution = self.execution(**options)
        await self.start(execution, patch)
        return await self.wait(execution)

    async def run_command(self, command, inputs=(), setup="", **more):
        """Run a command that has nothing to do with SWE-bench."""
        spec = pb.SandboxSpec(
            key=pb.ExecutionKey(run_uid=self.run_uid, instance_id=str(uuid.uuid4())),
            environment=pb.Environment(image=self.where.get("image"), folder="/usr", setup=setup),
            command=command,
            fingerprint="any",
            **more,
        )
        async with run_sandbox(self.stub, spec, dict(inputs)) as (report, outputs):
            return report, {name: file.read() for name, file in outputs.items()}

    async def release(self, name=""):
        request = pb.ReleaseExecutionsRequest(run_uid=self.run_uid, instance_id=name)
        await self.stub.ReleaseExecutions(request)


class SandboxContract:
    async def test_files_go_in_and_out_around_a_command(self, sandbox):
        data = bytes(range(256)) * 5000
        report, files = await sandbox.run_command(
            'cat "$1/in.bin" "$1/empty" >"$1/out.bin"; : >"$1/none"; echo "$A $B"; exit 7',
            inputs={"in.bin": data, "empty": b""},
            setup="A=set-up B=$#",
            outputs=["out.bin", "none", "absent"],
        )
        assert (report.cause, report.exit_code) == (pb.EXIT_CAUSE_EXITED, 7)
        assert files == {"log": b"set-up 0\n", "out.bin": data, "none": b""}

    async def test_no_exit_status_is_taken_for_the_sandboxs_own(self, sandbox):
        codes = [1, 93, 94, 128]
        ran = await asyncio.gather(*(sandbox.run_command(f"exit {code}") for code in codes))
        assert [(report.cause, report.exit_code) for report, _ in ran] == [
            (pb.EXIT_CAUSE_EXITED, code) for code in codes
        ]

    @pytest.mark.parametrize(
        ("patch", "outcome"),
        [
            (FIX, pb.OUTCOME_RESOLVED),
            (f"Here:\n```diff\n{FIX}```\n", pb.OUTCOME_RESOLVED),
            ("", pb.OUTCOME_UNRESOLVED),
            (new_file_patch("other", "PASSED test_fix"), pb.OUTCOME_UNRESOLVED),
            ("Just change it.\n", pb.OUTCOME_NO_APPLY),
        ],
        ids=["right", "fenced", "none", "wrong", "prose"],
    )
    async def test_outcomes(self, sandbox, patch, outcome):
        verdict, _ = await sandbox.run(patch)
        assert verdict.outcome == outcome
        assert verdict.grader_version.startswith("swebench 5.0")

    async def test_a_time_out_ends_tests_that_ignore_signals_and_keeps_their_log(self, sandbox):
        tests = "trap '' TERM INT; echo so far; sleep 600"
        verdict, log = await sandbox.run(tests=tests, timeout_seconds=2)
        assert verdict.outcome == pb.OUTCOME_TEST_TIMEOUT
        assert b"\nso far\n" in log

    @pytest.mark.parametrize("before", ["exit 93", "exit 94", "kill -KILL 0"])
    async def test_tests_cannot_pose_as_another_ending(self, sandbox, before):
        verdict, _ = await sandbox.run(before=before)
        assert verdict.outcome == pb.OUTCOME_TEST_ERRORED
        assert verdict.suspicion == ("killed" if "KILL" in before else "")

    async def test_a_large_patch_and_a_large_binary_log_arrive_whole(self, sandbox):
        lines = [f"line {number}" for number in range(500_000)]
        before = r"cat fixed; printf '\377\0\n' >/dev/stdout; seq 100000"
        before += "; yes 0123456789 | head -n 2000000"
        verdict, log = await sandbox.run(new_file_patch("fixed", *lines), before=before)
        assert verdict.outcome == pb.OUTCOME_RESOLVED
        assert "\n".join(lines).encode() in log
        assert b"\xff\0\n" in log
        assert "\n".join(map(str, range(1, 100_001))).encode() in log
        assert log.count(b"\n0123456789") == 2_000_000

    async def test_files_are_restored_after_the_patch(self, sandbox):
        execution = sandbox.execution(before="ls -d 'a b/new' kept")
        execution.restore_paths[:] = ["a b/new", "fixed", "never/there"]
        await sandbox.start(
            execution, FIX + new_file_patch("a b/new", "x") + new_file_patch("kept", "x")
        )
        verdict, log = await sandbox.wait(execution)
        assert verdict.outcome == pb.OUTCOME_UNRESOLVED
        assert b"\nkept\n" in log
        assert b"No such file" in log
        execution.restore_paths[:] = ["../outside"]
        assert "restore_paths" in await refusal(sandbox.start(execution), "INVALID_ARGUMENT")

    async def test_a_daemon_left_behind_does_not_hold_the_verdict_up(self, sandbox):
        verdict, _ = await sandbox.run(before="sleep 600 &", timeout_seconds=300)
        assert verdict.outcome == pb.OUTCOME_RESOLVED

    async def test_tests_get_no_secrets_and_ordinary_signals(self, sandbox):
        _, log = await sandbox.run(before="env; bash -c 'kill -INT $$; echo un$0' ; trap -p")
        assert b"OPENAI" not in log
        assert b"SEAGENT_" not in log
        assert b"unbash" not in log

    async def test_calls_can_be_repeated_and_dropped(self, sandbox):
        execution = sandbox.execution(before="echo $RANDOM$RANDOM; sleep 1")
        await asyncio.gather(sandbox.start(execution), sandbox.start(execution))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(sandbox.wait(execution), 0.1)
        first = await sandbox.wait(execution)
        await sandbox.start(execution)
        assert await sandbox.wait(execution) == first
        assert first[0].outcome == pb.OUTCOME_RESOLVED

    async def test_a_key_cannot_be_used_for_another_patch(self, sandbox):
        await sandbox.start(sandbox.execution())
        assert await refusal(sandbox.start(sandbox.execution(), ""), "ALREADY_EXISTS")
        assert "differs" in await refusal(sandbox.wait(sandbox.execution()), "INVALID_ARGUMENT")

    async def test_a_release_removes_only_what_it_names(self, sandbox):
        doomed, spared = sandbox.execution("sleep 600", name="a"), sandbox.execution(name="b")
        await asyncio.gather(sandbox.start(doomed), sandbox.start(spared))
        await asyncio.gather(sandbox.release("a"), sandbox.release("a"))
        assert (await sandbox.wait(doomed))[0].outcome == pb.OUTCOME_INFRA_ERROR
        assert (await sandbox.wait(spared))[0].outcome == pb.OUTCOME_RESOLVED
