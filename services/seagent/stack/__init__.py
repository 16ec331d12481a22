"""Builds services from settings and serves them: one per pod, or several in this process."""

import asyncio
import importlib
import signal
import tempfile
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, nullcontext

import structlog

from seagent.core.errors import InvalidInputError
from seagent.core.hosts import host_and_port, is_loopback
from seagent.core.logs import configure_logging
from seagent.core.settings import Settings
from seagent.rpc.channels import SERVICES, Stubs, connect
from seagent.rpc.serving import Service, serving, serving_probes
from seagent.stack.gateway import Gateway

PARTS = (*SERVICES, "controller")
_MODULES = {"execution": "seagent.execution.swebench"}  # the others are in service.py

# The services that each one cannot work without, if it is served apart from them.
_CALLS = {
    "index": ["snapshot"],
    "localization": ["snapshot", "index"],
    "suggestion": ["snapshot", "index", "localization", "execution"],
    "evaluation": ["snapshot", "index", "localization", "suggestion", "execution"],
    "controller": ["evaluation"],
}

log = structlog.get_logger()


@asynccontextmanager
async def embedded(settings: Settings, names: Collection[str] = SERVICES) -> AsyncIterator[Stubs]:
    """Serve the named services on a private socket, and return stubs for them."""
    if not structlog.is_configured():  # its default prints every call on stdout
        configure_logging(settings.log_level or "warning", settings.log_format)
    async with _running(settings, names, None) as (stubs, _):
        yield stubs


async def serve(
    settings: Settings, names: Collection[str], address: str, probe_address: str | None = None
) -> None:
    """Serve until SIGTERM or SIGINT."""
    for name in names:
        local = ["snapshot"] if name == "execution" and settings.sandbox == "local" else []
        for callee in _CALLS.get(name, local):
            if callee not in names and not getattr(settings, f"{callee}_address"):
                raise InvalidInputError(
                    f"{name} calls {callee}: set SEAGENT_{callee.upper()}_ADDRESS, or serve both"
                )
    stop = stop_signal()
    if not settings.caller.token and not is_loopback(host_and_port(address)[0]):
        log.warning("anyone who can reach this server can use it: set SEAGENT_TOKEN")
    async with (
        _running(settings, names, address) as (_, port),
        serving_probes(probe_address) if probe_address else nullcontext(),
    ):
        log.info("serving", services=list(names), address=f"{address.rpartition(':')[0]}:{port}")
        await stop.wait()
        log.info("stopping")


async def serve_github(settings: Settings, address: str) -> None:
    """Answer issues until SIGTERM or SIGINT. A service with no address is started here."""
    from seagent.github.agent import running

    stop = stop_signal()
    needed = ("snapshot", "index", "localization", "suggestion")
    here = [name for name in needed if not getattr(settings, f"{name}_address")]
    async with embedded(settings, here) as stubs, running(settings, stubs, address) as listening:
        log.info("serving", services=["github"], address=listening)
        await stop.wait()
        log.info("stopping")


def stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


@asynccontextmanager
async def _running(
    settings: Settings, names: Collection[str], public: str | None
) -> AsyncIterator[tuple[Stubs, int]]:
    with tempfile.TemporaryDirectory(prefix="seagent-") as folder:  # only we can enter it
        private = f"unix:{folder}/grpc"

        def address_of(name: str) -> str:
            own = getattr(settings, f"{name}_address")  # or else Evaluation passes the call on
            return private if name in names else own or settings.evaluation_address or private

        async with connect(settings.caller, address_of) as stubs:
            services = [_build(name, settings, stubs) for name in PARTS if name in names]
            if public and "evaluation" in names:
                apart = [name for name in SERVICES if name not in names]
                services += [Gateway(settings, name, address_of(name)) for name in apart]
            addresses = [private, public] if public else [private]
            async with serving(settings, services, addresses, recover=bool(public)) as port:
                yield stubs, port


def _build(name: str, settings: Settings, stubs: Stubs) -> Service:
    """Import a service only when it is wanted: some bring heavy libraries."""
    module = importlib.import_module(_MODULES.get(name, f"seagent.{name}.service"))
    service: Service = getattr(module, f"{name.title()}Service")(settings, stubs)
    return service
