"""Runs `seagent` as a user does: in a process of its own."""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import forking

ROOT = Path(__file__).resolve().parents[2]
FORKS = False  # tests/conftest.py sets it, for all but the end-to-end tests
_SECONDS = 900  # only ends a test that would hang


def start(*arguments, **options):
    if FORKS:
        return forking.Forked(list(map(str, arguments)), **options)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([sys.executable, "-m", "seagent", *map(str, arguments)], **options)


def finish(process, status=0):
    stdout, stderr = process.communicate(timeout=_SECONDS)
    assert "Traceback" not in stderr
    assert process.returncode == status, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def seagent(*arguments, status=0):
    return finish(start(*arguments), status)


def seagent_json(*arguments, status=0):
    return json.loads(seagent(*arguments, "--json", status=status).stdout)


def outcomes(report):
    return {instance["instance_id"]: instance["outcome"] for instance in report["instances"]}


def until(condition, seconds=60):
    """Wait for a condition. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


@contextmanager
def served(*arguments, listen="127.0.0.1:0", **options):
    """Run `seagent serve`. The process has its `address`, and `log()` to read its log."""
    with tempfile.NamedTemporaryFile() as log:
        process = start("serve", *arguments, "--listen", listen, stderr=log, **options)
        process.log = Path(log.name).read_text

        def address():
            assert process.poll() is None, process.log()
            return re.search(r"(?:address|url\W+http)\W+(127\.0\.0\.1:\d+)", process.log())

        try:
            process.address = until(address)[1]
            yield process
        finally:
            process.terminate()
            process.communicate(timeout=60)


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().split("\n") if line]


def write_jsonl(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path
