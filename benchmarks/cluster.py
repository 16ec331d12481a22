"""How long grading takes on Kubernetes: an EvaluationRun beside bare Jobs.

usage: python benchmarks/cluster.py TASKS.jsonl NAMESPACE [--parallelism N]

The chart must be installed in the namespace, and the images must be on the nodes. Both runners
grade the gold patches, one after the other.
"""

import argparse
import json
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from swebench.harness.utils import make_test_spec


class Benchmark:
    def __init__(self, tasks: Path, namespace: str, parallelism: int) -> None:
        self.tasks, self.namespace, self.parallelism = tasks, namespace, parallelism
        self.name = f"benchmark-{uuid.uuid4().hex[:6]}"

    def kubectl(self, *arguments: str, given: object = None) -> str:
        command = ["kubectl", "--namespace", self.namespace, *arguments]
        return subprocess.check_output(command, input=json.dumps(given), text=True)

    def create_and_wait(self, api: str, kind: str, name: str, spec: dict) -> None:
        metadata = {"name": name, "labels": {"benchmark": self.name}}
        manifest = {"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec}
        self.kubectl("create", "--filename=-", given=manifest)
        self.kubectl("wait", f"{kind}/{name}", "--for=condition=Complete", "--timeout=2h")

    def bare_job(self, number: int, row: dict) -> None:
        script = (
            f"cd /testbed && git apply - <<'EOF_PATCH'\n{row['patch']}\nEOF_PATCH\n"
            f"cat >/eval.sh <<'EOF_SCRIPT'\n{make_test_spec(row).eval_script}\nEOF_SCRIPT\n"
            "bash /eval.sh 2>&1; true"
        )
        container = {"name": "tests", "image": row["image"], "imagePullPolicy": "IfNotPresent"}
        container["command"] = ["bash", "-c", script.replace("$", "$$")]
        pod = {"restartPolicy": "Never", "containers": [container]}
        self.create_and_wait(
            "batch/v1", "Job", f"{self.name}-{number}", {"template": {"spec": pod}}
        )

    def bare_jobs(self) -> str:
        """The floor. It reads no log, so it has no verdicts."""
        rows = [json.loads(line) for line in self.tasks.read_text().split("\n") if line]
        with ThreadPoolExecutor(self.parallelism) as pool:
            list(pool.map(self.bare_job, range(len(rows)), rows))
        return ""

    def evaluation_run(self) -> str:
        spec = {
            "dataset": {"uri": f"configmap://{self.name}/tasks"},
            "predictions": {"uri": "gold"},
            "parallelism": self.parallelism,
            "cache": False,
        }
        self.create_and_wait("seagent.dev/v1alpha1", "EvaluationRun", self.name, spec)
        return self.kubectl("get", f"evaluationrun/{self.name}", "-o=jsonpath={.status.resolved}")

    def run(self) -> None:
        self.kubectl("create", "configmap", self.name, f"--from-file=tasks={self.tasks}")
        floor = 0.0
        print("| Runner | Resolved | Seconds | Against bare |\n| --- | --- | --- | --- |")
        for name, runner in {
            "bare Jobs": self.bare_jobs,
            "EvaluationRun": self.evaluation_run,
        }.items():
            started = time.monotonic()
            resolved = runner()
            seconds = time.monotonic() - started
            floor = floor or seconds
            print(f"| {name} | {resolved} | {seconds:.1f} | {seconds / floor:.2f} |", flush=True)
            ours = f"--selector=benchmark={self.name}"
            self.kubectl("delete", "jobs,evaluationruns", ours, "--cascade=foreground")
        self.kubectl("delete", "configmap", self.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("namespace")
    parser.add_argument("--parallelism", type=int, default=2)
    Benchmark(**vars(parser.parse_args())).run()
