"""Grouped rollouts: a model tries each task several times, and each rollout is a line of JSONL.

usage: python rollouts.py DATASET INSTANCE... --model NAME

It needs only seagent-client, a server in SEAGENT_SERVER, and a model at OPENAI_BASE_URL.
With the whole of seagent installed, it needs no server.
"""

import argparse
import asyncio
import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from urllib.request import Request, urlopen

import seagent

RULES = (
    "Fix the issue in this repository. Each reply of yours may hold one ```bash block, which "
    "runs in a shell that lasts. A reply without one ends your work."
)


def ask(messages):
    """Your policy goes here."""
    request = Request(
        f"{os.environ['OPENAI_BASE_URL'].rstrip('/')}/chat/completions",
        json.dumps({"model": options.model, "messages": messages}).encode(),
        {
            "Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}",
            "Content-Type": "application/json",
        },
    )
    with urlopen(request, timeout=600) as response:
        return json.load(response)["choices"][0]["message"]["content"] or ""


async def roll_out(client, instance_id):
    messages = [{"role": "system", "content": RULES}]
    rollout = {"instance_id": instance_id, "reward": None, "trajectory": messages}
    try:
        async with client.episode(options.dataset, instance_id) as episode:
            messages.append({"role": "user", "content": episode.instruction})
            for _ in range(options.steps):
                reply = await asyncio.to_thread(ask, messages)
                messages.append({"role": "assistant", "content": reply})
                if not (block := re.search(r"^```bash\n(.*?)^```$", reply, re.S | re.M)):
                    break
                done = await episode.run(block[1], timeout=60)
                ending = "It timed out." if done.timed_out else f"Exit status {done.exit_code}."
                messages.append({"role": "user", "content": f"{ending}\n{done.output[-8000:]}"})
            grade = await episode.grade()
    except (seagent.SeagentError, OSError) as fault:  # it says nothing of the policy: no reward
        return rollout | {"fault": str(fault)}
    return rollout | asdict(grade)


async def main(output):
    async with seagent.connect_async() as client:
        for instance_id in options.instances:
            rollouts = (roll_out(client, instance_id) for _ in range(options.group))
            group = await asyncio.gather(*rollouts)
            rewards = [rollout["reward"] for rollout in group if "fault" not in rollout]
            for rollout in group:
                if "fault" in rollout:
                    print(f"{instance_id}: {rollout['fault']}")
                else:
                    rollout["advantage"] = rollout["reward"] - fmean(rewards)
                print(json.dumps(rollout), file=output, flush=True)
            print(f"{instance_id}: rewards {rewards}")


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("dataset", help="as for `seagent run`")
parser.add_argument("instances", nargs="+", metavar="instance", help="a task's id")
parser.add_argument("--model", required=True)
parser.add_argument("--group", type=int, default=4, help="rollouts of each task")
parser.add_argument("--steps", type=int, default=30, help="the most replies in a rollout")
parser.add_argument("--output", default="rollouts.jsonl", help="the file to add lines to")
options = parser.parse_args()
if not os.environ.get("OPENAI_BASE_URL"):
    parser.error("set OPENAI_BASE_URL to the model's server")
with Path(options.output).open("a") as file:
    asyncio.run(main(file))
