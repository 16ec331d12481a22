"""Stubs for the services, with deadlines, retries and the caller's ids on every call."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import grpc

from seagent.core.callers import Caller
from seagent.core.errors import NotReadyError
from seagent.rpc.tokens import bearer
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub
from seagent.v1.index_pb2_grpc import IndexServiceStub
from seagent.v1.localization_pb2_grpc import LocalizationServiceStub
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub

SERVICES = ("snapshot", "index", "localization", "suggestion", "execution", "evaluation")

# By method or else by service. Each covers the slowest honest call: a first clone, embedding on
# a CPU, an image pull.
_DEADLINE_SECONDS = {
    "SnapshotService": 3600,
    "IndexService": 4 * 3600,
    "LocalizationService": 4 * 3600,
    "SuggestionService": 24 * 3600,
    "CheckSolver": 3600,  # it may fetch an agent
    "FetchAgent": 3600,
    "UploadAgent": 3600,
    "Listen": None,
    "ExecutionService": 300,
    "StartSandbox": 2 * 3600,
    "StartExecution": 2 * 3600,
    "CheckSandbox": 600,
    "OpenWorkspace": 4 * 3600,
    "RunCommand": 3600 + 300,
    "StreamCommand": None,  # it may wait for others in its session
    "StreamTaskCommand": None,  # the task says how long
    "BuildImage": None,  # likewise
    "ReadFile": 1200,
    "WriteFile": 1200,
    "ReadDiff": 1200,
    "WaitWorkspace": None,
    "ClaimAssignment": None,  # until there is one
    "OpenEpisode": None,  # these may wait for a place
    "PrepareEpisodes": None,
    "GradeEpisode": None,
    "WaitSandbox": None,  # the caller sets it, from the command's time-out
    "WaitExecution": None,
    "EvaluationService": 3600,
    "BuildImages": None,  # these take as long as the dataset is large
    "ConvertDataset": None,
    "RecordRun": None,
    "WatchRun": None,  # as long as the run
}
# Every RPC is safe to repeat, but for those that change a workspace or hold a run.
# Waiting for a connection lets a call ride out a restart. gRPC itself repeats only a call that
# has sent under 256 KiB and received nothing; a run repeats the step.
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{"service": f"seagent.v1.{name.title()}Service"} for name in SERVICES],
            "waitForReady": True,
            "retryPolicy": {
                "maxAttempts": 5,
                "initialBackoff": "0.2s",
                "maxBackoff": "5s",
                "backoffMultiplier": 3,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        },
        {
            "name": [
                {"service": "seagent.v1.ExecutionService", "method": "RunCommand"},
                {"service": "seagent.v1.ExecutionService", "method": "StreamCommand"},
                {"service": "seagent.v1.SuggestionService", "method": "Suggest"},
                {"service": "seagent.v1.EvaluationService", "method": "RecordRun"},
            ],
            "waitForReady": True,
        },
    ],
}
_OPTIONS = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # A replica that moves or joins is found within seconds.
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.min_reconnect_backoff_ms", 5000),  # despite its name, the time to connect
    ("grpc.service_config_disable_resolution", 1),
    # Pings notice a peer that vanished during a long, silent call.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A proxy meant for the internet cannot reach our services.
    ("grpc.enable_http_proxy", 0),
]


@dataclass(frozen=True)
class Stubs:
    snapshot: SnapshotServiceStub
    index: IndexServiceStub
    localization: LocalizationServiceStub
    suggestion: SuggestionServiceStub
    execution: ExecutionServiceStub
    evaluation: EvaluationServiceStub
    address: str  # of Evaluation, which passes other calls on


@asynccontextmanager
async def connect(caller: Caller, address_of: Callable[[str], str]) -> AsyncIterator[Stubs]:
    """Open stubs, given each service's address. Nothing is dialled before its first call."""
    async with AsyncExitStack() as stack:
        channels = {
            address: await stack.enter_async_context(open_channel(caller, address))
            for address in set(map(address_of, SERVICES))
        }
        yield Stubs(
            snapshot=SnapshotServiceStub(channels[address_of("snapshot")]),
            index=IndexServiceStub(channels[address_of("index")]),
            localization=LocalizationServiceStub(channels[address_of("localization")]),
            suggestion=SuggestionServiceStub(channels[address_of("suggestion")]),
            execution=ExecutionServiceStub(channels[address_of("execution")]),
            evaluation=EvaluationServiceStub(channels[address_of("evaluation")]),
            address=address_of("evaluation"),
        )


async def require_server(caller: Caller, address: str, seconds: float = 10) -> None:
    """Fail now if nothing answers there, since other calls would wait for it."""
    async with open_channel(caller, address) as channel:
        check: Any = channel.unary_unary("/grpc.health.v1.Health/Check", None, None)
        try:
            await check(b"", timeout=seconds)
        except grpc.aio.AioRpcError:
            raise NotReadyError(
                f"no seagent server answers at {address}. "
                "Start one with `seagent serve all`, or check the address and SEAGENT_TLS_CA."
            ) from None


def open_channel(caller: Caller, address: str) -> grpc.aio.Channel:
    interceptors: list[Any] = [
        kind(caller) for kind in (_UnaryUnary, _UnaryStream, _StreamUnary, _StreamStream)
    ]
    if caller.tls_ca and not address.startswith("unix:"):
        trust = grpc.ssl_channel_credentials(caller.tls_ca.read_bytes())
        return grpc.aio.secure_channel(address, trust, _OPTIONS, interceptors=interceptors)
    return grpc.aio.insecure_channel(address, _OPTIONS, interceptors=interceptors)


class _Interceptor:
    """Adds the token, the caller's ids and a deadline to a call."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    async def send(self, proceed: Any, details: Any, request: Any) -> Any:
        metadata = grpc.aio.Metadata(*(details.metadata or ()), *self._caller.ids())
        if self._caller.token and not metadata.get("authorization"):  # a call may bring its own
            metadata.add("authorization", bearer(self._caller.token))
        service, method = details.method.decode().rpartition(".")[2].split("/")
        timeout = details.timeout or _DEADLINE_SECONDS.get(method, _DEADLINE_SECONDS.get(service))
        return await proceed(details._replace(metadata=metadata, timeout=timeout), request)


# gRPC files an interceptor under one shape of call only, so each shape needs a class.
class _UnaryUnary(_Interceptor, grpc.aio.UnaryUnaryClientInterceptor):
    intercept_unary_unary = _Interceptor.send  # type: ignore[assignment]


class _UnaryStream(_Interceptor, grpc.aio.UnaryStreamClientInterceptor):
    intercept_unary_stream = _Interceptor.send  # type: ignore[assignment]


class _StreamUnary(_Interceptor, grpc.aio.StreamUnaryClientInterceptor):
    intercept_stream_unary = _Interceptor.send  # type: ignore[assignment]


class _StreamStream(_Interceptor, grpc.aio.StreamStreamClientInterceptor):
    intercept_stream_stream = _Interceptor.send  # type: ignore[assignment]
