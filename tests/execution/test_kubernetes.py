"""The parts of the kubernetes sandbox that need no cluster."""

import base64
import gzip
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.sandboxes.kubernetes import transfer
from seagent.sandboxes.kubernetes.pods import report_of, seconds_of
from seagent.sandboxes.kubernetes.registries import Registries
from seagent.sandboxes.supervision import Exit
from seagent.v1 import execution_pb2 as pb
from tests.support.servers import Server, free_port

T0 = "2025-01-01T00:00:00Z"
EXECUTION = pb.SandboxSpec(
    limits=pb.Limits(timeout_seconds=10),
    scheduling=pb.Scheduling(schedule_seconds=1000, pull_seconds=500),
)
SCHEDULED = {"type": "PodScheduled", "status": "True", "lastTransitionTime": T0}
UNSCHEDULED = {"type": "PodScheduled", "status": "False", "message": "0/3 nodes"}
RUNNING = {"running": {"startedAt": T0}}


def pod(state=None, conditions=(SCHEDULED,), deleted=False, **status):
    containers = [{"name": "tests", "state": state, "imageID": "r/x@sha256:1"}] if state else []
    return {
        "metadata": {"creationTimestamp": T0} | ({"deletionTimestamp": T0} if deleted else {}),
        "status": {"conditions": conditions, "containerStatuses": containers, **status},
    }


def ended(code, reason="Error"):
    return {"terminated": {"exitCode": code, "reason": reason, "startedAt": T0, "finishedAt": T0}}


def report(of, after=0):
    return report_of(of, EXECUTION, seconds_of(T0) + after)


@pytest.mark.parametrize(
    ("of", "patience", "fault"),
    [
        (pod(conditions=[UNSCHEDULED]), 1000, "no node took the pod within 1,000 s: 0/3 nodes"),
        (pod({"waiting": {"reason": "ContainerCreating"}}), 500, "did not start within 500 s"),
        (
            pod({"waiting": {"reason": "ErrImagePull", "message": "toomanyrequests"}}),
            500,
            "toomany",
        ),
        (pod(RUNNING, [{"type": "Ready", "status": "False"}]), 130, "node stopped answering"),
    ],
)
def test_each_wait_has_its_own_deadline(of, patience, fault):
    assert report(of, patience) is None
    assert fault in report(of, patience + 1).fault


@pytest.mark.parametrize(
    ("of", "fault"),
    [
        (
            pod({"waiting": {"reason": "ErrImagePull", "message": "not found"}}),
            "ErrImagePull: not found",
        ),
        (pod(ended(Exit.KILLED), phase="Failed", reason="Evicted", message="low"), "Evicted: low"),
        (pod(ended(137), phase="Failed", reason="Evicted", message="disk"), "Evicted: disk"),
        (pod(phase="Failed", reason="OutOfcpu", message="full"), "OutOfcpu: full"),
        (pod(RUNNING, deleted=True), "the pod was deleted"),
    ],
)
def test_faults_are_told_at_once(of, fault):
    assert report(of) == pb.ExitReport(fault=fault)


def test_what_is_no_fault():
    finished = report(pod(ended(0), deleted=True))
    assert (finished.cause, finished.image_digest) == (pb.EXIT_CAUSE_EXITED, "sha256:1")
    assert report(pod(ended(137, "OOMKilled"), phase="Failed")).out_of_memory
    assert report(pod(RUNNING), 131).cause == pb.EXIT_CAUSE_TIMED_OUT


def test_a_kill_that_may_be_the_nodes_is_believed_the_second_time():
    def killed(attempt, limit):
        execution = pb.SandboxSpec(key={"attempt": attempt}, limits={"memory_mib": limit})
        return report_of(pod(ended(137, "OOMKilled")), execution, 0).out_of_memory

    assert [killed(1, 8192), killed(2, 8192), killed(1, 512)] == [False, True, True]


@given(st.dictionaries(st.sampled_from(["log", "status", "a.xml"]), st.binary()), st.data())
def test_files_are_unpacked_whole_or_not_at_all(files, data):
    framed = b"".join(b"%b %d\0%b" % (n.encode(), len(c), c) for n, c in files.items())
    output = b"| seagent-log\n\nseagent-log\n" + base64.encodebytes(gzip.compress(framed))
    assert transfer.unpack(output) == files
    start, stop = sorted(data.draw(st.integers(0, len(output))) for _ in "ab")
    assert transfer.unpack(output[:start] + output[stop:]) in (files, None)


def test_the_log_of_a_job_from_before_an_upgrade_is_read():
    git_object = base64.encodebytes(zlib.compress(b"blob 7\0PASSED\n"))
    assert transfer.unpack(b"\nseagent-log 53cdf1e\n" + git_object) == {"log": b"PASSED\n"}


async def test_a_registry_is_asked_for_a_digest_with_an_anonymous_token():
    def registry(method, path, headers, body):
        if path.startswith("/token?") and "scope=repository" in path:
            return 200, {"token": "guest"}
        if headers["Authorization"] != "Bearer guest":
            challenge = f'Bearer realm="{server.url}/token",scope="repository:team/a:pull"'
            return 401, b"", {"WWW-Authenticate": challenge}
        found = (method, path) == ("HEAD", "/v2/team/a/manifests/latest")
        return (200, b"", {"Docker-Content-Digest": "sha256:1"}) if found else (404, b"")

    registries = Registries()
    with Server(registry) as server:
        host = server.url.removeprefix("http://")
        assert await registries.digest(f"{host}/team/a") == "sha256:1"
        assert await registries.digest(f"{host}/team/a:absent") == ""
    assert await registries.digest(f"127.0.0.1:{free_port()}/down") == ""
    assert await registries.digest("127.0.0.1/pinned@sha256:2") == "sha256:2"
    await registries.close()
