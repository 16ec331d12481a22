"""What every call gets: ids, status codes, retries, health and reflection."""

import asyncio

import grpc
import pytest
import structlog
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from seagent.core.errors import NotFoundError, NotReadyError, UnavailableError
from seagent.core.settings import load_settings
from seagent.rpc.channels import _DEADLINE_SECONDS, connect, require_server
from seagent.rpc.serving import Service, serving
from seagent.v1 import execution_pb2
from seagent.v1 import snapshot_pb2 as pb
from seagent.v1 import snapshot_pb2_grpc as rpc
from tests.support.calls import drained, refusal
from tests.support.servers import free_port


class Probe(rpc.SnapshotServiceServicer, Service):
    name = "seagent.v1.SnapshotService"

    def __init__(self, error=None, seconds=0):
        self.error, self.seconds, self.seen = error, seconds, []

    async def ResolveSnapshot(self, request, context):
        self.seen.append((structlog.contextvars.get_contextvars(), context.time_remaining()))
        await asyncio.sleep(self.seconds)
        if self.error:
            raise self.error
        return pb.ResolveSnapshotResponse(snapshot=pb.Snapshot(repo="answered"))

    async def ListFiles(self, request, context):
        yield pb.ListFilesResponse()
        raise self.error


@pytest.fixture
def address():
    return f"127.0.0.1:{free_port()}"


@pytest.fixture
async def snapshots(address):
    async with connect(load_settings().caller, lambda _: address) as stubs:
        yield stubs.snapshot


async def test_ids_and_a_deadline_reach_the_callee(address, snapshots):
    probe, ids = Probe(), {"run_id": "r1", "instance_id": "na\u00efve id\n2"}
    async with serving(load_settings(), [probe], [address]):
        with structlog.contextvars.bound_contextvars(**ids):
            await snapshots.ResolveSnapshot(pb.ResolveSnapshotRequest())
    ((bound, remaining),) = probe.seen
    assert bound == ids
    assert 0 < remaining < 4000


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (NotFoundError("no such thing"), "NOT_FOUND", "no such thing"),
        (KeyError("bug"), "INTERNAL", "KeyError: 'bug'"),
        (NotReadyError("\u20ac" * 50_000), "FAILED_PRECONDITION", "\u20ac" * 666),
    ],
    ids=["ours", "a bug", "overlong"],
)
async def test_errors_become_statuses(address, snapshots, error, code, message):
    async with serving(load_settings(), [Probe(error)], [address]):
        unary = snapshots.ResolveSnapshot(pb.ResolveSnapshotRequest())
        assert await refusal(unary, code) == message
        assert await refusal(drained(snapshots.ListFiles(pb.ListFilesRequest())), code) == message


async def test_a_call_waits_for_a_server_that_starts_late(address, snapshots):
    call = snapshots.ResolveSnapshot(pb.ResolveSnapshotRequest())
    await asyncio.sleep(0.3)
    async with serving(load_settings(), [Probe()], [address]):
        assert (await call).snapshot.repo == "answered"


async def test_unavailable_from_the_transport_is_retried(address, snapshots):
    class Flaky(Probe):
        async def ResolveSnapshot(self, request, context):
            self.seen.append(1)
            if len(self.seen) < 3:
                await context.abort(grpc.StatusCode.UNAVAILABLE, "as a proxy would say it")
            return pb.ResolveSnapshotResponse()

    server, flaky = grpc.aio.server(), Flaky()
    flaky.register(server)
    server.add_insecure_port(address)
    await server.start()
    await snapshots.ResolveSnapshot(pb.ResolveSnapshotRequest())
    await server.stop(0)
    assert len(flaky.seen) == 3


async def test_an_outage_that_the_service_reports_is_not_retried_again(address, snapshots):
    probe = Probe(UnavailableError("the git server is down"))
    async with serving(load_settings(), [probe], [address]):
        await refusal(snapshots.ResolveSnapshot(pb.ResolveSnapshotRequest()), "UNAVAILABLE")
    assert len(probe.seen) == 1


async def test_stopping_lets_a_call_finish(address, snapshots):
    probe = Probe(seconds=0.5)
    async with serving(load_settings(), [probe], [address]):
        call = snapshots.ResolveSnapshot(pb.ResolveSnapshotRequest())
        while not probe.seen:
            await asyncio.sleep(0.01)
    assert (await call).snapshot.repo == "answered"


async def test_health_and_reflection(address):
    async with (
        serving(load_settings(), [Probe()], [address]),
        grpc.aio.insecure_channel(address) as channel,
    ):
        check = health_pb2.HealthCheckRequest(service=Probe.name)
        health = await health_pb2_grpc.HealthStub(channel).Check(check)
        question = reflection_pb2.ServerReflectionRequest(list_services="")
        stub = reflection_pb2_grpc.ServerReflectionStub(channel)
        (listed,) = await drained(stub.ServerReflectionInfo(iter([question])))
    assert health.status == health.SERVING
    assert Probe.name in [service.name for service in listed.list_services_response.service]


async def test_a_port_in_use_and_an_absent_server_are_explained(address):
    with pytest.raises(NotReadyError, match="no seagent server answers"):
        await require_server(load_settings().caller, address)
    async with serving(load_settings(), [Probe()], [address]):
        with pytest.raises(NotReadyError, match="in use"):
            async with serving(load_settings(), [Probe()], [address]):
                pass


def test_only_quick_calls_have_the_short_deadline_of_execution():
    quick = {"InspectImage", "RemoveImage", "ReleaseExecutions"}
    quick |= {"ConfigureWorkspace", "StopCommand", "CloseWorkspace"}
    calls = execution_pb2.DESCRIPTOR.services_by_name["ExecutionService"].methods_by_name
    assert set(calls) - set(_DEADLINE_SECONDS) == quick
