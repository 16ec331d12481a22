"""The ways in which a trial uses seagent. Each returns what the user sees."""

import asyncio
import json
import os
from contextlib import suppress
from pathlib import Path

from grpc.aio import AioRpcError

from benchmarks.limits.inputs import (
    MIB,
    REPO,
    TURN,
    dataset,
    model,
    snapshot,
    suite,
    written,
)
from seagent import stack
from seagent.core.settings import load_settings
from seagent.rpc.channels import SERVICES
from seagent.v1 import episodes_pb2, evaluation_pb2, execution_pb2, index_pb2, snapshot_pb2
from tests.support import servers
from tests.support.calls import drained
from tests.support.commands import start, write_jsonl


def command(*arguments):
    process = start(*arguments)
    stdout, stderr = process.communicate()
    if process.returncode and not stdout.strip():
        return f"Refused: {stderr}"
    return stdout + (stderr if "Traceback" in stderr else "")


def run(*options, **fields):
    return command("run", "--dataset", dataset(**fields), *options)


def graded(sandbox, **fields):
    if sandbox != "local":
        fields["image"] = os.environ["TRIAL_IMAGE"]
    options = "--sandbox", sandbox, "--retries", 0, "--cpus", 1, "--memory-mib", 1024, "--json"
    return outcome_in(run("--predictions", "gold", *options, **fields))


def outcome_in(said):
    with suppress(ValueError):
        return "{outcome}: {reason}".format(**json.loads(said)["instances"][0])
    return said


def about(verb, *options, issue="The greeting is wrong", files=None):
    snapshot(files)
    return command(verb, *REPO, "--issue", written("issue.md", issue), *options)


def mine(*options, files=None):
    snapshot({"a.py": ""})
    snapshot({"a.py": "a = 1", "tests/test_a.py": ""} | (files or {}))
    said = command("mine", *REPO, "--sandbox=local", "--output=tasks.jsonl", "--json", *options)
    with suppress(ValueError):
        return "{result}: {reason}".format(**json.loads(said)["candidates"][0])
    return said


def in_place(folder, *options):
    options = "--predictions=gold", "--sandbox=docker", "--json", *options
    return outcome_in(command("run", "--dataset", folder, *options))


def check(answer):
    return command("qa", "check", *REPO, "--answer", answer)


def lint(file):
    return command("qa", "lint", file)


def marked(answer, **turn):
    answers = write_jsonl(Path("answers.jsonl"), [{"label": "a", "answer": answer}])
    return command("qa", "run", suite(transcript=[TURN | turn]), "--answers", answers, "--json")


def told(tool, files=None, **arguments):
    """Return what an agent hears back from a tool."""
    server = model(servers.call(tool, **arguments), servers.call("submit", explanation="Done"))
    said = about("suggest", "--strategy", "agent", "--sandbox", "local", files=files)
    return server.requests[1]["messages"][-1]["content"] if server.requests[1:] else said


def calling(work):
    """Give `work` a function that makes a call by its name, and reads the whole answer."""

    async def serve():
        async with stack.embedded(load_settings()) as stubs:

            async def call(name, *later, **fields):
                stub = next(s for s in (getattr(stubs, n) for n in SERVICES) if hasattr(s, name))
                modules = episodes_pb2, evaluation_pb2, execution_pb2, index_pb2, snapshot_pb2
                kind = next(filter(None, (getattr(m, f"{name}Request", None) for m in modules)))
                requests = [kind(**each) for each in (fields, *later)]
                made = getattr(stub, name)(iter(requests) if later else requests[0])
                return await (drained(made) if hasattr(made, "__aiter__") else made)

            try:
                return str(await work(call))
            except AioRpcError as error:
                code = error.code().name.replace("INVALID_ARGUMENT", "Refused")
                return f"{code}: {error.details()}"

    return asyncio.run(serve())


def rpc(name, **fields):
    return calling(lambda call: call(name, **fields))


def start_sandbox(names=("a",), mib=0):
    """Send `mib` MiB as the first of these input files."""
    pieces = [{"file": {"name": names[0], "data": bytes(MIB)}}] * mib or [{}]
    sha256 = dict.fromkeys(names, "")
    return calling(lambda call: call("StartSandbox", *pieces, sha256=sha256))


def in_workspace(shell, diff=False, **fields):
    async def work(call):
        opened = await call("OpenWorkspace", key={"run_uid": "a"}, snapshot=snapshot())
        ran = await call("RunCommand", workspace=opened.workspace, command=shell, **fields)
        if diff:
            parts = await call("ReadDiff", workspace=opened.workspace)
            return f"Left out: {' '.join(parts[0].left_out)}"
        return f"exit {ran.exit_code}, after {len(ran.output) + ran.omitted_bytes:,} bytes"

    return calling(work)


def read_from_workspace(path, shell=":"):
    async def work(call):
        opened = await call("OpenWorkspace", key={"run_uid": "a"}, snapshot=snapshot())
        await call("RunCommand", workspace=opened.workspace, command=shell)
        await call("ReadFile", workspace=opened.workspace, path=path)

    return calling(work)
