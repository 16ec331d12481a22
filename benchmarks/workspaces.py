"""What a command in an episode costs, beside the engine's own exec and SWE-ReX.

usage: python -m benchmarks.workspaces TASKS.jsonl INSTANCE [--swe-rex PYTHON]
           [--server ADDRESS --namespace NAME]

On Docker it starts a server of its own. On Kubernetes, name the chart's address and namespace.
PYTHON is that of an environment with swe-rex.
"""

import argparse
import asyncio
import json
import re
import subprocess
import time
from pathlib import Path
from statistics import median, quantiles

import seagent
from tests.support.commands import served
from tests.support.servers import free_port

ROUNDS, EPISODES, COMMANDS = 200, 32, 100
# Its server runs on this machine, with no container in the way.
SWE_REX = """
import asyncio, json, subprocess, sys, time
from swerex.runtime.abstract import BashAction, Command, CreateBashSessionRequest
from swerex.runtime.remote import RemoteRuntime

async def main(port, rounds):
    runtime = RemoteRuntime(host="http://127.0.0.1", port=port, auth_token="t")
    await runtime.wait_until_alive(timeout=60)
    await runtime.create_session(CreateBashSessionRequest())
    calls = {
        "SWE-ReX, `execute`": lambda: runtime.execute(Command(command=["/bin/true"])),
        "SWE-ReX, in a session": lambda: runtime.run_in_session(BashAction(command="/bin/true")),
    }
    times = {name: [] for name in calls}
    for name, call in calls.items():
        for _ in range(rounds):
            began = time.monotonic()
            await call()
            times[name].append(time.monotonic() - began)
    print(json.dumps(times))

serve = [sys.executable, "-m", "swerex", "--host=127.0.0.1", "--auth-token=t", "--port"]
with subprocess.Popen([*serve, sys.argv[1]], stdout=-3, stderr=-3) as server:
    try:
        asyncio.run(main(*map(int, sys.argv[1:])))
    finally:
        server.terminate()
"""


async def timed(work):
    began = time.monotonic()
    return await work, time.monotonic() - began


async def latency(client, options):
    async with client.episode(options.tasks, options.instance) as episode:
        peer = ["docker", "exec", episode.name]
        if options.namespace:
            peer = ["kubectl", "exec", "-n", options.namespace, f"job/{episode.name}", "--"]
        calls = {
            "seagent, in a session": lambda: episode.run("/bin/true"),
            "seagent, in a new shell": lambda: episode.run("/bin/true", session=None),
            f"`{peer[0]} exec`": lambda: asyncio.to_thread(
                subprocess.check_call, [*peer, "/bin/true"]
            ),
        }
        times = {
            name: [(await timed(call()))[1] for _ in range(ROUNDS)] for name, call in calls.items()
        }
    if options.swe_rex:
        command = [options.swe_rex, "-c", SWE_REX, str(free_port()), str(ROUNDS)]
        times |= json.loads(subprocess.check_output(command).splitlines()[-1])
    ours = median(times["seagent, in a session"])
    print("| `/bin/true` | Median, ms | 95th percentile | Against a session |")
    for name, each in times.items():
        usual, slow = median(each), quantiles(each, n=20)[-1]
        print(f"| {name} | {1000 * usual:.1f} | {1000 * slow:.1f} | {usual / ours:.1f} |")


async def opening(client, options):
    async def seconds():
        episode, took = await timed(client.open_episode(options.tasks, options.instance))
        await episode.close()
        return took

    cold = median([await seconds() for _ in range(5)])
    times = []
    for _ in range(5):  # one at a time, since a small node has room for few pods
        await client.prepare(options.tasks, options.instance, count=1)
        times.append(await seconds())
    prepared = median(times)
    print(f"Opening: {cold:.2f} s cold, {prepared:.3f} s prepared: {prepared / cold:.3f} of it")


async def crowd(client, options):
    async def work(number, episode):
        await episode.run(f"ME={number}")
        for step in range(COMMANDS):
            done = await episode.run(f"/bin/echo $ME {step}")
            assert (done.output, done.exit_code) == (f"{number} {step}\n", 0), done

    opened = (client.open_episode(options.tasks, options.instance) for _ in range(EPISODES))
    episodes, seconds = await timed(asyncio.gather(*opened))
    try:
        _, took = await timed(asyncio.gather(*map(work, range(EPISODES), episodes)))
    finally:
        await asyncio.gather(*(episode.close() for episode in episodes))
    rate = EPISODES * COMMANDS / took
    print(f"{EPISODES} episodes, opened in {seconds:.0f} s: {rate:.0f} commands a second")


async def measure(address, options):
    async with seagent.connect_async(address) as client:
        await latency(client, options)
        await opening(client, options)
        if not options.namespace:  # one small node has no room for so many pods
            await crowd(client, options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tasks", "instance", "--swe-rex", "--server", "--namespace"):
        parser.add_argument(name)
    options = parser.parse_args()
    if options.server:
        asyncio.run(measure(options.server, options))
        return
    with served("all") as server:
        asyncio.run(measure(server.address, options))
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
        print(f"The server's peak memory: {int(peak) // 1024} MiB")


if __name__ == "__main__":
    main()
