"""What a workspace adds to a command, beside the engine's own way to run one.

usage: python benchmarks/workspaces.py IMAGE [docker|kubernetes]
"""

import asyncio
import statistics
import subprocess
import sys
import time
import uuid

from seagent import stack
from seagent.core.logs import configure_logging
from seagent.core.settings import load_settings
from seagent.sdk.workspaces import fresh_workspace
from seagent.v1.execution_pb2 import ExecutionKey, OpenWorkspaceRequest


async def main(image: str, sandbox: str = "docker") -> None:
    configure_logging("warning")
    request = OpenWorkspaceRequest(key=ExecutionKey(run_uid=str(uuid.uuid4())), image=image)
    async with stack.embedded(load_settings(sandbox=sandbox), ["execution"]) as stubs:
        began = time.monotonic()
        async with fresh_workspace(stubs.execution, request) as workspace:
            print(f"opened in {time.monotonic() - began:.1f} s")
            peer = {
                "docker": ["docker", "exec", workspace.name],
                "kubernetes": ["kubectl", "exec", f"job/{workspace.name}", "--"],
            }[sandbox]
            ours, theirs = [], []
            for _ in range(100):
                began = time.monotonic()
                assert not (await workspace.run("true")).exit_code
                ours.append(time.monotonic() - began)
                subprocess.run([*peer, "bash", "-c", "true"], check=True)
                theirs.append(time.monotonic() - began - ours[-1])
    for name, times in {"RunCommand": ours, f"{peer[0]} exec": theirs}.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{name}: median {1000 * median:.0f} ms, 95th percentile {1000 * slow:.0f} ms")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
