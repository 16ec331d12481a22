"""SEAGENT_HOME on a small file system, in a container of seagent's own image."""

import json

import docker
import pytest

from tests.support.commands import outcomes
from tests.support.tasks import row

SET_UP = """git init -qb main /tmp/repo && cd /tmp/repo && touch a && git add a &&
git -c user.name=a -c user.email=a@b commit -qm a && printf %s "$ROWS" >/tmp/tasks.jsonl"""
RUN = "seagent run --dataset /tmp/tasks.jsonl --predictions gold --sandbox local --json"


@pytest.fixture
def shell(setting):
    """Return a function that runs a command there, and gives its status, output and errors."""
    loud = "head -c 100000 /dev/zero | base64"
    rows = "\n".join(json.dumps(row(name, "/tmp/repo", before=loud)) for name in "abcdef")
    container = docker.from_env().containers.run(
        setting("IMAGE"),
        entrypoint=["sleep", "infinity"],
        environment={"SEAGENT_HOME": "/small/home", "ROWS": rows},
        tmpfs={"/small": "size=2m,mode=777"},
        network_mode="none",
        detach=True,
    )

    def run(command):
        status, streams = container.exec_run(["bash", "-c", command], demux=True)
        return status, *((stream or b"").decode() for stream in streams)

    try:
        assert run(SET_UP)[0] == 0
        yield run
    finally:
        container.remove(force=True)


def test_a_full_disk_stops_a_run_that_then_resumes(shell):
    shell("cat /dev/zero >/small/filler")
    for freed_kib in (0, 400):  # before the run exists, and in the middle of it
        status, _, said = shell(f"truncate -s -{freed_kib}K /small/filler && {RUN}")
        assert (status, "a disk is full" in said, "Traceback" in said) == (1, True, False), said
    (stopped,) = json.loads(shell("seagent runs --json")[1])["runs"]
    assert (0 < stopped["done"] < 6, stopped["infra_errors"]) == (True, 0)
    status, report, _ = shell(f"rm /small/filler && {RUN}")
    assert (status, json.loads(report)["run_id"]) == (0, stopped["run_id"])
    assert outcomes(json.loads(report)) == dict.fromkeys("abcdef", "resolved")
    whole = "grep -rl 'End Test Output' /small/home/store/runs/*/artifacts | wc -l"
    assert shell(whole)[1].strip() == "6"
