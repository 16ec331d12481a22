"""Proxies, admission and registries' limits, as clusters other than the tests' own have them."""

import json
import time

import pytest

from seagent.cluster import Cluster
from seagent.core.errors import is_pull_limit
from seagent.core.settings import JobSettings
from seagent.sandboxes.kubernetes import jobs, manifests
from seagent.sandboxes.kubernetes.admission import denial
from seagent.sandboxes.kubernetes.pods import report_of
from seagent.v1 import execution_pb2 as pb
from tests.execution.test_kubernetes import ended, pod, report
from tests.support.servers import Server

SPEC = pb.SandboxSpec(limits=pb.Limits(cpus=4, memory_mib=8192, disk_mib=20_480))
DISK = "ephemeral-storage"


@pytest.fixture
async def cluster_at(tmp_path, monkeypatch):
    cluster = Cluster()

    def at(url, **more):
        config = {
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a"}}],
            "clusters": [{"name": "a", "cluster": {"server": url, **more}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
        return cluster

    yield at
    await cluster.close()


@pytest.mark.parametrize(
    ("no_proxy", "in_kubeconfig", "answers"),
    [
        (".svc, fd00::/8, 127.0.0.0/8", False, "api"),
        ("127.0.0.1", False, "api"),
        ("*", False, "api"),
        ("10.0.0.0/8,.svc", False, "proxy"),
        ("127.0.0.0/8", True, "proxy"),
    ],
)
async def test_no_proxy_is_understood(cluster_at, monkeypatch, no_proxy, in_kubeconfig, answers):
    with Server(lambda *_: (200, "api")) as api, Server(lambda *_: (200, "proxy")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", no_proxy)
        cluster = cluster_at(api.url, **({"proxy-url": proxy.url} if in_kubeconfig else {}))
        assert await cluster.call("GET", "/version") == answers


@pytest.mark.parametrize(
    ("lowered", "asked_disk", "requests", "disk"),
    [
        ([], 0, ["500m", "1024Mi", "2048Mi"], "20480Mi"),
        ([DISK], 0, ["500m", "1024Mi", "10Gi"], "10Gi"),
        ([DISK], 15_000, ["500m", "1024Mi", "15000Mi"], "15000Mi"),
        (["cpu", "memory", DISK], 0, ["4000m", "8192Mi", "10Gi"], "10Gi"),  # without bursting
    ],
)
async def test_limits_survive_autopilot(cluster_at, lowered, asked_disk, requests, disk):
    def resources(job):
        spec = job["spec"]["template"]["spec"]
        return [each["resources"] for each in spec["initContainers"] + spec["containers"]]

    def autopilot(method, path, headers, body):
        for each in resources(job := json.loads(body)):
            each["limits"] |= {name: each["requests"][name] for name in lowered}
        created.extend([] if "dryRun=All" in path else [job])
        return 201, job

    spec, created = pb.SandboxSpec(environment={"native": True}), []
    spec.MergeFrom(SPEC)
    spec.scheduling.disk_mib = asked_disk
    manifest = manifests.workspace_manifest(spec, JobSettings(), {})
    with Server(autopilot) as api:
        async with jobs.starting(cluster_at(api.url), manifest, time.monotonic()):
            pass
    (job,) = created
    limits = {"cpu": "4000m", "memory": "8192Mi", DISK: disk}
    wanted = {"requests": dict(zip(limits, requests, strict=True)), "limits": limits}
    assert resources(job) == [wanted, wanted]


def test_a_kill_under_a_lowered_limit_is_no_verdict():
    def killed(limit):
        container = {"name": "tests", "resources": {"limits": {"memory": limit}}}
        of = pod(ended(137, "OOMKilled")) | {"spec": {"containers": [container]}}
        return report_of(of, SPEC, 0)

    assert killed("1Gi").fault == "the cluster lowered the memory limit to 1,024 MiB"
    assert killed("8Gi").out_of_memory


def test_autoscalers_spare_every_job_and_anyuid_admits_it():
    settings, native = JobSettings(seccomp=False), pb.SandboxSpec(environment={"native": True})
    for job in (
        manifests.job_manifest(SPEC, 1, settings),
        manifests.workspace_manifest(SPEC, settings, {}),
        manifests.workspace_manifest(native, settings, {}),
    ):
        assert job["spec"]["template"]["metadata"]["annotations"] == {
            "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
            "karpenter.sh/do-not-disrupt": "true",
        }
        assert "seccompProfile" not in str(job)
    assert "RuntimeDefault" in str(manifests.job_manifest(SPEC, 1, JobSettings()))


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        ("is forbidden: unable to validate against any security context constraint", "the service"),
        ('admission webhook "validation.gatekeeper.sh" denied the request', "the cluster denies"),
        ("is forbidden: failed quota: q: must specify limits.cpu", "the cluster denies"),
        ("is forbidden: exceeded quota: q", ""),
        ("is forbidden: error looking up service account a/default", ""),
        ('Internal error occurred: failed calling webhook "a": connection refused', ""),
    ],
)
def test_only_a_lasting_refusal_is_a_denial(refusal, remedy):
    assert " ".join(denial(refusal).split()[: remedy.count(" ") + 1]) == remedy


def test_a_spent_quota_of_pulls_is_told_at_once_and_a_throttle_at_the_deadline():
    def pulling(said, after):
        return report(pod({"waiting": {"reason": "ErrImagePull", "message": said}}), after)

    spent = pulling("toomanyrequests: You have reached your unauthenticated pull rate limit.", 0)
    assert is_pull_limit(spent.fault)
    assert "jobs.imageMirror" in spent.fault
    assert pulling("429 Too Many Requests", 500) is None
    assert is_pull_limit(pulling("429 Too Many Requests", 501).fault)
