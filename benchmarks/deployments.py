"""The two ways to run seagent, with each process in reach of a signal."""

import itertools
import json
import re
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

import docker

import seagent
from benchmarks.workloads import Workload
from seagent.rpc.channels import SERVICES
from tests.support.cluster import Namespace, evaluation_run
from tests.support.commands import start, until

PARALLELISM = 2
_SECONDS = 1200  # ends a run that would hang
_PORTS = itertools.count(21_000)  # below those that connections take, so a restart finds it free


class Deployment:
    """Starts its processes, and again if they are killed, as a user or the kubelet would."""

    def __init__(self, name: str, folder: Path, environment: dict[str, str]) -> None:
        self.name, self.folder, self.environment = name, folder, environment
        self.processes: dict[str, subprocess.Popen] = {}

    def launch(self, part: str, *arguments: object) -> subprocess.Popen:
        with (self.folder / f"{part}.log").open("a") as log:
            self.processes[part] = start(
                *arguments, env=self.environment, stderr=log, cwd=self.folder
            )
        return self.processes[part]

    def command(self, *arguments: object) -> dict:
        """Give a command again only if it was killed, or refused before it started the run."""
        options = "--no-cache", "--run-id", self.name, "--parallelism", PARALLELISM, "--json"
        for _ in range(30):
            starts = self.logs().count("run started")
            process = self.launch("CLI", *arguments, *options)
            output = process.communicate(timeout=_SECONDS)[0]
            if process.returncode != -signal.SIGKILL and self.logs().count("run started") > starts:
                break
            time.sleep(3)
        return json.loads(output or "{}")

    def logs(self) -> str:
        return "".join(log.read_text() for log in self.folder.glob("*.log"))

    def finished(self) -> int:
        return len(re.findall(r"\] finished ", self.logs()))

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        for process in self.processes.values():
            process.kill()
            process.wait()


class Laptop(Deployment):
    """One command, which grades on Docker."""

    def run(self, work: Workload) -> dict:
        return self.command(*work.command)

    def kill(self, part: str) -> None:
        self.processes[part].kill()

    def left_behind(self) -> list:
        ours = {"label": f"seagent.dev/run={self.name}"}
        return docker.from_env().api.containers(all=True, filters=ours)


class Cluster(Deployment):
    """A process for each of the chart's gRPC pods, and an EvaluationRun that grades in Jobs."""

    def __enter__(self):
        self.namespace = Namespace().__enter__()
        self._addresses = {name: f"127.0.0.1:{next(_PORTS)}" for name in SERVICES}
        self.environment |= {f"SEAGENT_{n.upper()}_ADDRESS": a for n, a in self._addresses.items()}
        self.environment |= {"SEAGENT_SANDBOX": "kubernetes"}
        self.environment |= {"SEAGENT_NAMESPACE": self.namespace.name}
        for name in SERVICES:
            self._serve(name)
        until(lambda: self.logs().count("serving") == len(SERVICES), seconds=300)
        return self

    def run(self, work: Workload) -> dict:
        server = self._addresses["evaluation"]
        if work.rollouts:
            with seagent.connect(server) as client, ThreadPoolExecutor(PARALLELISM) as pool:
                return {
                    "instances": list(pool.map(partial(_roll_out, client, work), work.rollouts))
                }
        if not work.solver:
            return self.command(*work.command, "--server", server)
        solver, file = dict(work.solver), work.dataset
        if work.agent:  # its ConfigMap stands for its folder
            definition = json.loads(work.agent.read_text()) | {"files": "."}
            files = (
                f"--from-literal=a.json={json.dumps(definition)}",
                f"--from-file={work.agent.parent}/bin",
            )
            self.namespace.kubectl("create", "configmap", "agent", *files)
            solver["agent"] = "configmap://agent/a.json"
        if file.is_dir():
            file = shutil.make_archive(self.folder / "tasks", "gztar", file)
        spec = {"solver": solver, "parallelism": PARALLELISM, "cache": False}
        uri = self.namespace.config_map("tasks", file)
        self.namespace.apply(evaluation_run(self.name, dataset={"uri": uri}, **spec))
        deadline, asking = time.monotonic() + _SECONDS, ("evaluationrun", self.name)
        while "completionTime" not in self.namespace.get(*asking).get("status", {}):
            assert time.monotonic() < deadline, f"{self.folder} does not end"
            time.sleep(2)
        report = self.launch("CLI", "report", self.name, "--json", "--server", server)
        return json.loads(report.communicate()[0] or "{}")

    def kill(self, part: str) -> None:
        self.processes[part].kill()
        self.processes[part].wait()
        self._serve(part)

    def pods(self) -> list[str]:
        """Name the sandboxes' pods that have not ended."""
        alive = "--field-selector=status.phase!=Failed,status.phase!=Succeeded"
        found = [pod["metadata"] for pod in self.namespace.get("pods", alive)]
        return [pod["name"] for pod in found if "deletionTimestamp" not in pod]

    def left_behind(self) -> list:
        for _ in range(180):  # Kubernetes collects a Job's pod in its own time
            if not (found := self.namespace.sandboxes()):
                break
            time.sleep(1)
        return found

    def __exit__(self, *_) -> None:
        super().__exit__()
        self.namespace.__exit__()

    def _serve(self, name: str) -> None:
        parts = [name, "controller"] if name == "evaluation" else [name]
        self.launch(name, "serve", *parts, "--listen", self._addresses[name])


def _roll_out(client, work: Workload, instance_id: str) -> dict:
    """As a trainer would, start a rollout again if it raises."""
    for _ in range(30):
        with (
            suppress(seagent.SeagentError),
            client.episode(work.dataset, instance_id, 90, cache=False) as episode,
        ):
            for command in work.rollouts[instance_id]:
                episode.run(command)
            return asdict(episode.grade()) | {"instance_id": instance_id}
        time.sleep(3)
    return {"instance_id": instance_id}
