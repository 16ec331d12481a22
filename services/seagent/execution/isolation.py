"""Learns whether a cluster really cuts workspaces off. Only its network plugin can do that."""

import asyncio
import socket
import uuid

from seagent.core.errors import SeagentError
from seagent.core.settings import Settings
from seagent.sandboxes import Sandbox, name_of
from seagent.v1 import execution_pb2 as pb

_UNKNOWN = "It is not known whether workspaces are cut off from the network"


async def network_warning(sandbox: Sandbox, settings: Settings) -> str:
    """Have a container try to reach this very service, which the chart's policies forbid."""
    if sandbox.kind != pb.SANDBOX_KUBERNETES:
        return ""
    host, _, port = settings.execution_address.rpartition(":")
    if not (settings.probe_image and host):
        return f"{_UNKNOWN}: that needs the chart's NetworkPolicies, and `doctor --server`."
    probe = pb.SandboxSpec(
        key=pb.ExecutionKey(run_uid=str(uuid.uuid4()), instance_id="doctor", purpose="probe"),
        environment=pb.Environment(image=settings.probe_image),
        command="sleep 60",
        limits=pb.Limits(timeout_seconds=60, cpus=0.1, memory_mib=64, disk_mib=64, no_network=True),
        scheduling=pb.Scheduling(schedule_seconds=60, pull_seconds=180),
    )
    try:
        address = (await asyncio.get_running_loop().getaddrinfo(host, int(port)))[0][4][0]
        await sandbox.open(probe, {})
        script = f"timeout 5 bash -c ': </dev/tcp/{address}/{port}' && echo open || echo closed"
        async with sandbox.attach(name_of(probe.key), script) as stream:
            said = (await stream.read()).strip()
    except (SeagentError, socket.gaierror) as error:
        return f"{_UNKNOWN}: {error}"
    finally:
        await sandbox.remove(name_of(probe.key))
    if said == b"open":
        return (
            "This cluster does not enforce NetworkPolicies, so an agent can reach the network and "
            "look the fix up. Use a network plugin that does, such as Calico or Cilium."
        )
    return "" if said == b"closed" else f"{_UNKNOWN}: the probe gave no answer."
