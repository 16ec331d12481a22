"""The kubernetes sandbox, served from this process against a real cluster."""

import asyncio
import base64
import os
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.v1 import execution_pb2 as pb
from tests.execution.contract import Driver, SandboxContract
from tests.support.calls import eventually, refusal
from tests.support.cluster import Namespace
from tests.support.commands import seagent_json, until, write_jsonl
from tests.support.repos import new_file_patch
from tests.support.servers import free_port
from tests.support.tasks import row
from tests.workspaces.contract import WorkspaceContract
from tests.workspaces.session_contract import SessionContract


@pytest.fixture(scope="module")
def namespace():
    with Namespace() as made:
        yield made
        until(lambda: not made.sandboxes())


@asynccontextmanager
async def driver(namespace, image, **settings):
    settings = load_settings(sandbox="kubernetes", namespace=namespace.name, **settings)
    async with stack.embedded(settings, ["execution"]) as stubs:
        made = Driver(stubs.execution, {"image": image}, {"image": image}, settings=settings)
        try:
            yield made
        finally:
            await made.release()


@pytest.fixture
async def sandbox(namespace, image, model):
    async with driver(namespace, image) as made:
        yield made


class TestKubernetesSandbox(SandboxContract, WorkspaceContract, SessionContract):
    pass


async def fault(sandbox, execution, meanwhile=None):
    await sandbox.start(execution)
    waiting = asyncio.create_task(sandbox.wait(execution))
    if meanwhile:
        await asyncio.to_thread(meanwhile)
    verdict, _ = await waiting
    assert verdict.outcome == pb.OUTCOME_INFRA_ERROR
    return verdict.reason


async def test_the_pod_is_confined_labelled_and_shows_its_output(namespace, image):
    jobs = {"labels": {"team": "a"}, "annotations": {"note": "b"}}
    rewrites = {"elsewhere/name": image}
    async with driver(namespace, "elsewhere/name", jobs=jobs, image_rewrites=rewrites) as sandbox:
        await sandbox.start(sandbox.execution("ls /var/run/secrets; sleep 600", name="shown"))
        logs = "logs", "--selector=seagent.dev/instance=shown", "--tail=-1"
        await eventually(lambda: "shown" in namespace.running())
        await eventually(lambda: "No such file" in namespace.kubectl(*logs))
        (pod,) = namespace.get("pods", "--selector=team=a")
    (container,) = pod["spec"]["containers"]
    assert pod["metadata"]["annotations"]["note"] == "b"
    assert pod["spec"]["nodeSelector"] == {"kubernetes.io/arch": "amd64"}
    assert container["resources"]["requests"]["ephemeral-storage"] == "2Gi"
    assert container["securityContext"] == {"allowPrivilegeEscalation": False}


async def test_what_does_not_compress_travels_in_parts_up_to_a_stated_limit(sandbox):
    def noise(size):
        return base64.encodebytes(os.urandom(size)).decode().split()

    lines = noise(3_000_000)
    verdict, log = await sandbox.run(new_file_patch("fixed", *lines), name="a", before="cat fixed")
    assert verdict.outcome == pb.OUTCOME_RESOLVED
    assert "\n".join(lines).encode() in log
    too_much = sandbox.run(new_file_patch("fixed", *noise(17_000_000)), name="b")
    assert "over the 16 MiB" in await refusal(too_much, "INVALID_ARGUMENT")
    loud = sandbox.execution("head -c 7M /dev/urandom", name="c")
    assert "over the 6 MiB" in await fault(sandbox, loud)


async def test_passing_the_memory_limit(sandbox):
    tests = "head -c 2G /dev/zero | tail -n 1; sleep 1"
    verdict, _ = await sandbox.run(tests=tests, memory_mib=64)
    assert verdict.outcome == pb.OUTCOME_OUT_OF_MEMORY


async def test_an_image_that_cannot_be_pulled(sandbox):
    sandbox.where["image"] = f"127.0.0.1:{free_port()}/absent:1"
    assert "absent:1" in await fault(sandbox, sandbox.execution())


async def test_an_eviction(sandbox, namespace):
    def evict():
        pod = until(lambda: namespace.running().get("evicted"))
        body = f'{{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {{"name": "{pod}"}}}}'
        path = f"/api/v1/namespaces/{namespace.name}/pods/{pod}/eviction"
        namespace.kubectl("create", "--raw", path, "--filename=-", given=body)

    assert "Eviction" in await fault(sandbox, sandbox.execution("sleep 600", name="evicted"), evict)


async def test_a_pod_lost_while_nobody_watched(namespace, image):
    async with driver(namespace, image) as first:
        execution = first.execution("sleep 600", name="lost")
        await first.start(execution)
        namespace.kubectl("delete", "pod", until(lambda: namespace.running().get("lost")))
        async with driver(namespace, image) as second:
            assert await fault(second, execution) == "the pod was deleted"


async def test_no_node_has_room(sandbox):
    execution = sandbox.execution(cpus=1000)
    execution.scheduling.CopyFrom(pb.Scheduling(cpus=1000, schedule_seconds=2))
    assert "Insufficient cpu" in await fault(sandbox, execution)


async def test_waiting_for_quota_has_its_own_deadline_and_spares_the_tests_time(image):
    with Namespace() as namespace:
        namespace.kubectl("create", "quota", "none", "--hard=pods=0")
        until(lambda: namespace.get("quota/none")["status"])
        async with driver(namespace, image) as sandbox:
            patient = sandbox.execution(name="patient", timeout_seconds=4)
            await sandbox.start(patient)
            hasty = sandbox.execution(name="hasty")
            hasty.scheduling.schedule_seconds = 2
            assert "exceeded quota" in await fault(sandbox, hasty)
            namespace.kubectl("delete", "quota", "none")
            assert (await sandbox.wait(patient))[0].outcome == pb.OUTCOME_RESOLVED


async def test_a_quota_on_jobs_is_waited_for(image):
    with Namespace() as namespace:
        namespace.kubectl("create", "quota", "none", "--hard=count/jobs.batch=0")
        until(lambda: namespace.get("quota/none")["status"])
        async with driver(namespace, image) as sandbox:
            waiting = asyncio.create_task(sandbox.run())
            hasty = sandbox.execution(name="hasty")
            hasty.scheduling.schedule_seconds = 1
            assert "exceeded quota" in await refusal(sandbox.start(hasty), "UNAVAILABLE")
            namespace.kubectl("delete", "quota", "none")
            assert (await waiting)[0].outcome == pb.OUTCOME_RESOLVED


async def test_dropped_starts_leave_no_job_after_another_replicas_release(image):
    """Some wait for the quota when they are dropped, and some are on their way to the API."""
    with Namespace() as namespace:
        namespace.kubectl("create", "quota", "few", "--hard=count/jobs.batch=10,pods=0")
        until(lambda: namespace.get("quota/few")["status"])
        async with driver(namespace, image) as first, first.replica() as stub:
            second = replace(first, stub=stub)
            await second.start(first.execution(name="connected"))
            await first.release("nothing")
            starts = []
            for number in range(40):
                starts.append(asyncio.create_task(second.start(first.execution(name=str(number)))))
                await asyncio.sleep(0.002)
            for start in starts:
                start.cancel()
            await first.release()
            namespace.kubectl("delete", "quota", "few")
            await asyncio.sleep(8)  # longer than a start pauses for a quota
            await eventually(lambda: not namespace.get("jobs"))


async def test_a_job_is_adopted_after_the_mirror_has_changed(sandbox, namespace, image):
    execution = sandbox.execution()
    await sandbox.start(execution)
    async with driver(namespace, image, image_mirror="127.0.0.1:1") as upgraded:
        await upgraded.start(execution)
        assert (await upgraded.wait(execution))[0].outcome == pb.OUTCOME_RESOLVED


async def test_a_namespace_that_forbids_root_says_so(image):
    with Namespace() as namespace:
        level = "pod-security.kubernetes.io/enforce=restricted"
        namespace.kubectl("label", "namespace", namespace.name, level)
        async with driver(namespace, image) as sandbox:
            assert "baseline Pod Security level" in await fault(sandbox, sandbox.execution())


def test_a_job_that_the_first_release_started_is_adopted(
    start_released, namespace, image, tmp_path, monkeypatch
):
    monkeypatch.setenv("SEAGENT_NAMESPACE", namespace.name)
    waiting = row("old", image=image, before="until [ -e /gate ]; do sleep 0.1; done")
    tasks = write_jsonl(tmp_path / "tasks.jsonl", [waiting])
    command = "run", "--dataset", tasks, "--predictions=gold", "--sandbox=kubernetes", "--no-cache"
    process = start_released(*command)
    pod = until(lambda: namespace.running().get("old"), seconds=180)
    process.kill()
    process.communicate()
    namespace.kubectl("exec", pod, "--", "touch", "/gate")  # a new pod would wait for ever
    (instance,) = seagent_json(*command)["instances"]
    assert (instance["outcome"], instance["faults"]) == ("resolved", 0)
