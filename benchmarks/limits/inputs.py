"""What the trials are given. A trial runs in its own folder, so paths are relative."""

import json
import os
import socket
from functools import cache
from pathlib import Path

from tests.support import harbor, servers, tasks
from tests.support.commands import write_jsonl
from tests.support.repos import Repo

KIB, MIB, DAY = 2**10, 2**20, 24 * 3600
GREET = 'def greeting():\n    return "helo"\n'
REPO = "--repo", "owner/name"
TURN = {"question": "Where is the greeting?"}


def written(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def zeros(name, size):
    os.truncate(written(name, ""), size)
    return name


@cache
def repository():
    return Repo(Path("remote/owner/name").absolute())


def snapshot(files=None):
    return {"repo": "owner/name", "commit": repository().commit(files or {})}


def dataset(**fields):
    return write_jsonl(Path("rows.jsonl"), [tasks.row("a") | fields])


def suite(cases=1, files=None, **fields):
    case = {"label": "a", "transcript": [TURN]} | fields
    at = {"codebase": "owner/name", "commit": snapshot(files)["commit"]}
    return written("suite.json", json.dumps(at | {"cases": [case] * cases}))


def harbor_task(config="", test=":", files=None):
    task = harbor.Task(harbor.scripts(test=test) | (files or {}), config)
    return harbor.write_tasks(Path("tasks"), os.environ["TRIAL_IMAGE"] or "image", {"a": task})


def silent_address():
    """Return the address of a server that accepts, and then says nothing."""
    server = socket.create_server(("127.0.0.1", 0))
    port = server.getsockname()[1]
    server.detach()  # it stays open until the trial ends
    return f"127.0.0.1:{port}"


def model(*replies):
    """Start a model that gives these replies and then repeats the last."""
    server, left = servers.ScriptedModel(), list(replies)
    server.script = lambda _: left.pop(0) if left[1:] else left[0]
    os.environ["OPENAI_BASE_URL"] = server.base_url
    return server
