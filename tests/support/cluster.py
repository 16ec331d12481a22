"""Drives a real cluster with kubectl and helm, as a user does. KUBECONFIG says which."""

import base64
import json
import re
import subprocess
import uuid
from contextlib import contextmanager

from tests.support.commands import ROOT, until


def shell(*command, given=None, check=True):
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True, text=True)
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done.stdout if check else done.stderr


def evaluation_run(name, **spec):
    return {
        "apiVersion": "seagent.dev/v1alpha1",
        "kind": "EvaluationRun",
        "metadata": {"name": name},
        "spec": spec,
    }


class Namespace:
    def __init__(self):
        self.name = f"seagent-test-{uuid.uuid4().hex[:8]}"

    def __enter__(self):
        shell("kubectl", "create", "namespace", self.name)
        until(lambda: self.get("serviceaccounts"))
        return self

    def __exit__(self, *_):
        shell("kubectl", "delete", "namespace", self.name, "--wait=false")

    def kubectl(self, *arguments, **options):
        return shell("kubectl", "--namespace", self.name, *arguments, **options)

    def helm(self, *arguments, **options):
        return shell("helm", "--namespace", self.name, *arguments, **options)

    def get(self, *arguments):
        found = json.loads(self.kubectl("get", *arguments, "--output=json"))
        return found.get("items", found)

    def apply(self, manifest, **options):
        return self.kubectl("apply", "--filename=-", given=json.dumps(manifest), **options)

    def config_map(self, name, path):
        self.kubectl("create", "configmap", name, f"--from-file=file={path}")
        return f"configmap://{name}/file"

    def sandboxes(self, kind="jobs,pods,configmaps"):
        return self.get(kind, "--selector=seagent.dev/sandbox")

    def running(self):
        pods = self.sandboxes("pods")
        alive = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
        return {
            pod["metadata"]["labels"]["seagent.dev/instance"]: pod["metadata"]["name"]
            for pod in alive
            if pod["status"]["phase"] == "Running"
        }


class Release(Namespace):
    def install(self, image, values=None):
        repository, _, tag = image.rpartition(":")
        values = {"image": {"repository": repository, "tag": tag}} | (values or {})
        chart = ROOT / "charts/seagent"
        self.helm(
            "upgrade",
            "--install",
            "seagent",
            chart,
            "--wait",
            "--values=-",
            given=json.dumps(values),
        )

    def upgrade(self, *settings):
        chart = ROOT / "charts/seagent"
        self.helm(
            "upgrade",
            "seagent",
            chart,
            "--wait",
            "--reuse-values",
            *(f"--set={s}" for s in settings),
        )

    def secret(self, name, key):
        return base64.b64decode(self.get(f"secret/{name}")["data"][key]).decode()

    def status(self, name):
        return self.get(f"evaluationrun/{name}").get("status", {})

    def wait(self, name, condition="Complete"):
        self.kubectl(
            "wait", f"evaluationrun/{name}", f"--for=condition={condition}", "--timeout=15m"
        )
        return self.status(name)

    def events(self, name):
        found = self.get("events", f"--field-selector=involvedObject.name={name}")
        return "\n".join(f"{e['type']} {e['reason']} {e['message']}" for e in found)

    def pods(self, component):
        found = self.get("pods", f"--selector=app.kubernetes.io/component={component}")
        return [
            pod["metadata"]["name"] for pod in found if "deletionTimestamp" not in pod["metadata"]
        ]

    def calls(self, pod):
        """Return the calls that a service's pod has logged."""
        lines = self.kubectl("logs", pod).splitlines()
        return [line for line in map(json.loads, lines) if line["event"] == "call"]

    @contextmanager
    def forwarded(self, port=50051, component="controller"):
        command = [
            "kubectl",
            "-n",
            self.name,
            "port-forward",
            f"service/seagent-{component}",
            f":{port}",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as forward:
            try:
                yield re.search(r"127\.0\.0\.1:\d+", forward.stdout.readline())[0]
            finally:
                forward.terminate()
