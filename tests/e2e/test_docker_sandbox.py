import asyncio
import io

import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.v1 import execution_pb2 as pb
from tests.execution.contract import Driver, SandboxContract
from tests.support.calls import eventually, refusal
from tests.support.servers import free_port
from tests.workspaces.contract import WorkspaceContract
from tests.workspaces.session_contract import SessionContract


@pytest.fixture
async def sandbox(engine, image, model):
    async with stack.embedded(load_settings(), ["execution"]) as stubs:
        driver = Driver(
            stubs.execution, {"image": image}, {"image": image}, settings=load_settings()
        )
        yield driver
        await driver.release()


class TestDockerSandbox(SandboxContract, WorkspaceContract, SessionContract):
    pass


async def test_the_container_is_confined(sandbox, engine):
    started = await sandbox.start(sandbox.execution(cpus=0.5, memory_mib=256, no_network=True))
    container = engine.containers.get(started.name).attrs
    host = container["HostConfig"]
    assert (host["NanoCpus"], host["Memory"], host["NetworkMode"]) == (5e8, 2**28, "none")
    assert not (container["Mounts"] or host["CapAdd"] or host["Privileged"])


async def test_dropped_starts_leave_no_container_after_another_replicas_release(sandbox, engine):
    async with sandbox.replica() as stub:
        second, starts = Driver(stub, sandbox.where, run_uid=sandbox.run_uid), []
        await second.start(sandbox.execution("sleep 600"))
        await sandbox.release("nothing")
        for number in range(8):
            execution = sandbox.execution("sleep 600", name=str(number))
            starts.append(asyncio.create_task(second.start(execution)))
            await asyncio.sleep(0.02)
        for start in starts:
            start.cancel()
        await sandbox.release()
        await asyncio.sleep(5)  # for what is still being created to show
        await eventually(lambda: not engine.ours(label=f"seagent.dev/run-uid={sandbox.run_uid}"))


async def test_another_server_adopts_the_container(sandbox):
    execution = sandbox.execution(before="sleep 1")
    await sandbox.start(execution)
    async with stack.embedded(load_settings(), ["execution"]) as stubs:
        verdict, _ = await Driver(stubs.execution, {}).wait(execution)
    assert verdict.outcome == pb.OUTCOME_RESOLVED
    assert verdict.image_digest.startswith("sha256:")


async def test_passing_the_memory_limit(sandbox):
    verdict, _ = await sandbox.run(tests="head -c 2G /dev/zero | tail -n 1", memory_mib=64)
    assert verdict.outcome == pb.OUTCOME_OUT_OF_MEMORY


async def test_limits_hold_when_the_tests_stop_the_timer(sandbox, monkeypatch):
    monkeypatch.setattr("seagent.sandboxes.docker._CHECK_SECONDS", 1)
    monkeypatch.setattr("seagent.sandboxes.docker.TIMEOUT_SLACK_SECONDS", 1)
    hang = "sleep 0.5; pkill sleep; tail -f /dev/null"
    (late, _), (fat, _) = await asyncio.gather(
        sandbox.run(name="late", tests=hang, timeout_seconds=3),
        sandbox.run(name="fat", tests=f"head -c 50M /dev/zero >/big; {hang}", disk_mib=10),
    )
    assert late.outcome == pb.OUTCOME_TEST_TIMEOUT
    assert (fat.outcome, "disk limit" in fat.reason) == (pb.OUTCOME_INFRA_ERROR, True)


async def test_a_container_killed_from_outside_is_a_fault(sandbox, engine):
    execution = sandbox.execution(before="sleep 600")
    engine.api.kill((await sandbox.start(execution)).name)
    assert (await sandbox.wait(execution))[0].outcome == pb.OUTCOME_INFRA_ERROR


async def test_an_image_without_git_is_a_fault_and_not_the_patchs(sandbox, engine, image):
    recipe = io.BytesIO(f"FROM {image}\nRUN rm $(command -v git)\n".encode())
    sandbox.where["image"] = engine.images.build(fileobj=recipe, rm=True)[0].id
    verdict, _ = await sandbox.run()
    assert verdict.outcome == pb.OUTCOME_INFRA_ERROR
    assert verdict.reason == "git is not installed in the image. Add it there."
    report, files = await sandbox.run_command("pwd")  # only SWE-bench's verifier needs it
    assert (report.cause, files) == (pb.EXIT_CAUSE_EXITED, {"log": b"/usr\n"})


async def test_an_image_that_cannot_be_pulled(sandbox):
    sandbox.where["image"] = f"127.0.0.1:{free_port()}/absent:1"
    assert "cannot pull" in await refusal(sandbox.run(), "UNAVAILABLE")
