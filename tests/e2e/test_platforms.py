"""Other people's engines, registries and clusters, imitated on the tests' own."""

import json

import docker
import pytest
import yaml

from seagent import connect_async
from seagent.core.errors import PullLimitError
from seagent.core.settings import JobSettings
from seagent.sandboxes.docker import builds, images
from seagent.v1 import execution_pb2 as pb
from tests.e2e.test_kubernetes_sandbox import driver, fault
from tests.support.calls import refusal
from tests.support.cluster import Namespace, shell
from tests.support.commands import ROOT, outcomes, seagent, seagent_json, write_jsonl
from tests.support.registry import MANIFEST, Registry, digest_of
from tests.support.servers import Server
from tests.support.tasks import row

PULL_LIMIT = "You have reached your unauthenticated pull rate limit."


class Amd64Only(Registry):
    """Its tag names a list of platforms."""

    def _respond(self, method, path, headers, body):
        if "/manifests/" not in path or path.endswith(self.digest):
            return super()._respond(method, path, headers, body)
        kind = "application/vnd.docker.distribution.manifest.list.v2+json"
        entry = {"mediaType": MANIFEST, "size": len(self._manifest), "digest": self.digest}
        entry["platform"] = {"os": "linux", "architecture": "amd64"}
        listed = json.dumps({"schemaVersion": 2, "mediaType": kind, "manifests": [entry]}).encode()
        return 200, listed, {"Content-Type": kind, "Docker-Content-Digest": digest_of(listed)}


def limiting(said):
    """Like Docker Hub, it counts only a GET of a manifest as a pull."""

    def respond(method, path, headers, body):
        if method == "GET" and "/manifests/" in path:
            return 429, {"errors": [{"code": "TOOMANYREQUESTS", "message": said}]}
        return 200, b"{}", {"Content-Type": MANIFEST, "Docker-Content-Digest": digest_of(b"{}")}

    registry = Server(respond)
    registry.image = f"{registry.url.removeprefix('http://')}/limited:1"
    return registry


@pytest.mark.parametrize(
    ("sandbox", "said"),
    [("docker", PULL_LIMIT), ("docker", "Slow down."), ("kubernetes", PULL_LIMIT)],
)
def test_a_pull_limit_stops_the_run_until_it_is_resumed(
    sandbox, said, image, tmp_path, monkeypatch
):
    with limiting(said) as registry, Namespace() as namespace:
        monkeypatch.setenv("SEAGENT_NAMESPACE", namespace.name)
        tasks = write_jsonl(tmp_path / "d", [row("a", image=registry.image)])
        command = "run", "--dataset", tasks, "--predictions=gold", f"--sandbox={sandbox}"
        stopped = seagent(*command, "--retries=0", status=1)
        assert "SEAGENT_IMAGE_MIRROR" in stopped.stderr
        (run,) = seagent_json("runs")["runs"]
        assert (run["state"], run["done"]) == ("failed", 0)
        monkeypatch.setenv("SEAGENT_IMAGE_REWRITES", json.dumps({registry.image: image}))
        resumed = seagent_json(*command, "--retries=0")
    assert (resumed["run_id"], outcomes(resumed)) == (run["run_id"], {"a": "resolved"})


async def test_a_build_that_meets_the_pull_limit_says_so(tmp_path):
    with limiting(PULL_LIMIT) as registry:
        (tmp_path / "Dockerfile").write_text(f"FROM {registry.image}\n")
        shell("tar", "-cf", tmp_path / "context", "-C", tmp_path, "Dockerfile")
        with (tmp_path / "context").open("rb") as context, pytest.raises(PullLimitError):
            await builds.build("localhost/never-built", context, 300)


@pytest.mark.parametrize(
    ("wanted", "asked"), [("", ["linux/amd64"]), ("linux/arm64", ["linux/arm64", None])]
)
def test_a_pull_names_its_platform_and_else_takes_the_only_one(wanted, asked, engine, monkeypatch):
    def pull(*arguments, **options):
        platforms.append(options["platform"])
        return real(*arguments, **options)

    real, platforms = engine.api.pull, []
    monkeypatch.setattr(engine.api, "pull", pull)
    monkeypatch.setenv("DOCKER_DEFAULT_PLATFORM", wanted)
    empty = json.loads(engine.api.import_image_from_data(bytes(10240)))["status"]
    with Amd64Only(engine, empty) as registry:
        images.pull(engine.api, registry.image)
        engine.images.remove(registry.image)
    engine.images.remove(empty)
    assert platforms == asked


async def test_a_rootless_engine_on_arm_runs_tests_and_warns(image, engine, tmp_path, monkeypatch):
    def create(api, *arguments, **options):
        assert not options["host_config"].get("NanoCpus")  # such an engine would refuse it
        return real(api, *arguments, **options)

    real = docker.APIClient.create_container
    info = engine.info() | {"CpuCfsQuota": False, "Architecture": "aarch64"}
    monkeypatch.setattr(docker.APIClient, "info", lambda _: info)
    monkeypatch.setattr(docker.APIClient, "create_container", create)
    async with connect_async() as client:
        tasks = write_jsonl(tmp_path / "d", [row("a", image=image)])
        assert (await client.run(tasks, predictions="gold")).resolved == 1
    (run,) = seagent_json("runs")["runs"]
    report = seagent_json("report", run["run_id"])
    (warning,) = report["warnings"]
    assert "linux/amd64 are emulated" in warning
    assert "cannot limit CPU, so" in warning


async def test_a_denied_pod_is_not_waited_for(image):
    limit = {"type": "Container", "max": {"memory": "1Gi"}}
    kind = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "small"}}
    with Namespace() as namespace:
        namespace.apply(kind | {"spec": {"limits": [limit]}})
        async with driver(namespace, image) as sandbox:
            denied = await fault(sandbox, sandbox.execution())
            opening = sandbox.opening()
            opening.environment.CopyFrom(pb.Environment(image=image, native=True))
            unopened = await refusal(sandbox.stub.OpenWorkspace(opening), "ABORTED")
    for said in (denied, unopened):
        assert "the cluster denies the pod" in said
        assert "maximum memory usage" in said


@pytest.mark.parametrize(
    ("options", "is_openshift"),
    [
        ([], False),
        (["--set=openshift=null"], False),  # as after an upgrade with --reuse-values
        (["--set=openshift=true"], True),
        (["--api-versions=security.openshift.io/v1"], True),
        (["--api-versions=security.openshift.io/v1", "--set=openshift=false"], False),
    ],
)
def test_the_chart_leaves_ids_to_openshift(options, is_openshift):
    values = "--set=image.repository=a,jobs.serviceAccountName=tests"
    text = shell("helm", "template", "seagent", ROOT / "charts/seagent", values, *options)
    made = [each for each in yaml.safe_load_all(text) if each]
    pods = [each["spec"]["template"]["spec"] for each in made if each["kind"] == "Deployment"]
    ids = {} if is_openshift else dict.fromkeys(["runAsUser", "runAsGroup", "fsGroup"], 10001)
    for pod in pods + [each["spec"] for each in made if each["kind"] == "Pod"]:
        assert pod["securityContext"] == ids | {
            "runAsNonRoot": True,
            "fsGroupChangePolicy": "OnRootMismatch",
            "seccompProfile": {"type": "RuntimeDefault"},
        }
    variables = {v["name"]: v.get("value") for pod in pods for v in pod["containers"][0]["env"]}
    jobs = JobSettings.model_validate_json(variables["SEAGENT_JOBS"])
    assert (jobs.seccomp, jobs.pod["serviceAccountName"]) == (not is_openshift, "tests")
    assert jobs.annotations == JobSettings().annotations
    assert ("openshift-dns" in text) == is_openshift


def test_the_charts_image_has_the_fast_scanner_and_onnx_for_any_user(engine, setting):
    script = """import onnxruntime, tokenizers
from seagent.languages.python import scan
source = b'class A:\\n    x = (1,\\n2)\\n\\n    def f(s):\\n        "a"\\ny = 1\\n'
print([(each.name, each.end_line) for each in scan(source)])"""
    options = {"entrypoint": "python", "user": "1000680000:0", "network_mode": "none"}
    said = engine.containers.run(setting("IMAGE"), ["-c", script], remove=True, **options)
    assert said == b"[('A', 6), ('A.f', 6)]\n"
