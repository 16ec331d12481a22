"""What the proxy and an agent's files cost, on Docker.

usage: python -m benchmarks.proxy IMAGE [AGENT]

The same client asks the same scripted server twice: straight from this machine, and from a
workspace through the proxy. AGENT, by default codex, is fetched to time the opening of a workspace.
"""

import argparse
import asyncio
import json
import os
import shlex
import subprocess
import sys
import threading
import time
import uuid
from statistics import median

from seagent import stack
from seagent.agents.definitions import completed_agent
from seagent.core.settings import load_settings
from seagent.llm.registry import Providers
from seagent.llm.trajectory import Trajectory
from seagent.proxy import Proxy, tunnel
from seagent.proxy.meter import Meter
from seagent.sdk.workspaces import fresh_workspace
from seagent.v1.agents_pb2 import Agent
from seagent.v1.execution_pb2 import ExecutionKey, OpenWorkspaceRequest
from seagent.v1.suggestion_pb2 import Solver
from tests.support.servers import ScriptedModel

ROUNDS, STREAMS = 300, 64
CLIENT = """
import http.client, json, sys, time
from concurrent.futures import ThreadPoolExecutor
port, token, calls, at_once = sys.argv[1:]
talk = [{"role": "user", "content": "word " * 4000}]
body = json.dumps({"model": "scripted", "messages": talk, "stream": True})

def first_byte(_):
    connection, began = http.client.HTTPConnection("127.0.0.1", int(port)), time.monotonic()
    connection.request("POST", "/v1/chat/completions", body.encode(), {"x-api-key": token})
    (response := connection.getresponse()).read(1)
    seconds = time.monotonic() - began
    assert b"usage" in response.read()
    time.sleep(0.01)
    return seconds

print(json.dumps(list(ThreadPoolExecutor(int(at_once)).map(first_byte, range(int(calls))))))
"""


def opening(image, files=None):
    key = ExecutionKey(run_uid=str(uuid.uuid4()))
    return OpenWorkspaceRequest(key=key, image=image, agent_files=files)


async def traffic(stubs, model, image):
    async def store(_):
        pass

    settings, meter = load_settings(), Meter(Trajectory("benchmark", "scripted"), store)
    proxy = Proxy(settings, Providers(settings), Solver(model="scripted", max_steps=1000), meter)
    async with (
        fresh_workspace(stubs.execution, opening(image, {})) as workspace,
        tunnel.serving(workspace, proxy.handle, lambda: None) as port,
    ):

        async def proxied(*counts):
            arguments = shlex.join(map(str, [CLIENT, port, proxy.token, *counts]))
            return json.loads((await workspace.run(f'"$SEAGENT_PYTHON" -c {arguments}')).output)

        model.script = lambda _: "Hello."
        command = [sys.executable, "-c", CLIENT, model.url.rpartition(":")[2], "", str(ROUNDS), "1"]
        straight = median(json.loads(await asyncio.to_thread(subprocess.check_output, command)))
        through = median(await proxied(ROUNDS, 1))
        print(f"First byte: {1000 * straight:.1f} ms straight, {1000 * through:.1f} ms proxied")
        together = threading.Barrier(STREAMS, timeout=60)  # none is answered until all are open
        model.script = lambda _: f"Hello, {together.wait()}."
        print(f"Streams held at once and completed: {len(await proxied(STREAMS, STREAMS))}")
    await proxy.close(5)
    print(f"Metered {meter.usage.calls} of {ROUNDS + STREAMS} calls")


async def main(image, agent):
    async def seconds(files):
        began = time.monotonic()
        async with fresh_workspace(stubs.execution, opening(image, files)):
            return time.monotonic() - began

    with ScriptedModel() as model:
        os.environ["OPENAI_BASE_URL"] = model.base_url
        async with stack.embedded(load_settings(), ["execution"]) as stubs:
            await traffic(stubs, model, image)
            files = completed_agent(Agent(name=agent)).files
            first = await seconds(files)
            plain, used = [median([await seconds(f) for _ in range(5)]) for f in (None, files)]
    print(f"Opening: {plain:.2f} s plain, {used:.2f} s with {agent}, {first:.1f} s the first time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image")
    parser.add_argument("agent", nargs="?", default="codex")
    asyncio.run(main(**vars(parser.parse_args())))
