"""helm install, kubectl apply, and a report. The tests share one release, and run in order."""

import asyncio
import json
import os
import shutil
import subprocess
import threading
import urllib.request
from pathlib import Path

import pytest
import yaml

from seagent import connect_async
from tests.client.contract import EpisodeContract, forged_task
from tests.compatibility import scenario
from tests.e2e.conftest import required
from tests.support import harbor, scripts
from tests.support.agents import Registry, agent_file, fixing
from tests.support.cases import awkward_cases, check_cases
from tests.support.cluster import Release, evaluation_run, shell
from tests.support.commands import (
    ROOT,
    outcomes,
    read_jsonl,
    seagent,
    seagent_json,
    start,
    until,
    write_jsonl,
)
from tests.support.docs import examples
from tests.support.github import SECRET, TOKEN, GitHub, deliver
from tests.support.pages import get
from tests.support.scripts import apply_command
from tests.support.servers import ScriptedModel, failure, free_port, oracle
from tests.support.tasks import row

GOLD = {"uri": "gold"}
OFFLINE_AGENT = '[agent]\nnetwork_mode = "no-network"'
SMALL = {"requests": {"cpu": "50m", "memory": "128Mi"}}


@pytest.fixture(scope="module")
def release():
    with Release() as installed:
        level = "pod-security.kubernetes.io/enforce=baseline"
        installed.kubectl("label", "namespace", installed.name, level)
        installed.install(required("IMAGE"))
        yield installed


@pytest.fixture(autouse=True)
def tidy(release, monkeypatch):
    monkeypatch.setenv("SEAGENT_TOKEN", release.secret("seagent-token", "token"))
    yield
    until(lambda: not release.sandboxes())


@pytest.fixture
def submit(release, tmp_path):
    def apply(name, rows, **spec):
        uri = release.config_map(name, write_jsonl(tmp_path / name, rows))
        spec = ({} if "solver" in spec else {"predictions": GOLD}) | {"cache": False} | spec
        release.apply(evaluation_run(name, dataset={"uri": uri}, **spec))

    return apply


def report(release, name):
    with release.forwarded() as address:
        return seagent_json("report", name, "--server", address)


def gated(name, image):
    return row(name, image=image, before="until [ -e /gate ]; do sleep 0.1; done")


def open_gate(release, instance):
    pod = until(lambda: release.running().get(instance), seconds=180)
    release.kubectl("exec", pod, "--", "touch", "/gate")
    return pod


def patch_spec(release, name, check=True, **change):
    patch = json.dumps({"spec": change})
    return release.kubectl(
        "patch", f"evaluationrun/{name}", "--type=merge", "-p", patch, check=check
    )


def test_helm_test(release):
    said = release.helm("test", "seagent", "--logs")
    assert "Localization, Index and Snapshot answer" in said
    assert "workspaces are cut off" in said or "does not enforce NetworkPolicies" in said


def test_harbor_tasks(release, image, tmp_path):
    chosen = ("users", "variables", "steps-mean", "separate-verifier")
    tasks = {name: harbor.TASKS[name] for name in chosen}
    phases = {"phases": harbor.Task(harbor.scripts("sleep 3; >/tmp/solved"), OFFLINE_AGENT)}
    unbuilt = {"unbuilt": harbor.Task(harbor.scripts() | harbor.dockerfile("ENV UNBUILT=1"))}
    folder = harbor.write_tasks(tmp_path / "tasks", image, tasks | phases | harbor.UNSUPPORTED)
    with release.forwarded() as address:
        uri = seagent("upload", "dataset", folder, "--server", address).stdout.strip()
        spec = {"dataset": {"uri": uri}, "predictions": GOLD, "env": harbor.VARIABLES}
        release.apply(evaluation_run("harbor", **spec, parallelism=5, resources=SMALL))
        offline = "--selector=seagent.dev/instance=phases,seagent.dev/network=off"
        until(lambda: release.get("pods", offline), seconds=180)
        folder = harbor.write_tasks(tmp_path / "more", image, unbuilt)
        refused = seagent(
            "run", "--dataset", folder, "--predictions=gold", "--server", address, status=1
        )
    assert "seagent images build --dataset DATASET --push REGISTRY" in refused.stderr
    status = release.wait("harbor")
    assert (status["meanReward"], "4 more cannot be run" in status["message"]) == ("0.950", True)
    expected = {name: task.oracle for name, task in (tasks | phases).items()}
    assert harbor.rewards_in(report(release, "harbor")) == expected


class TestEpisodesThroughTheChart(EpisodeContract):
    @pytest.fixture
    def task(self, dataset, setting):
        return forged_task(dataset, setting("CASES"))

    @pytest.fixture
    async def client(self, release, tidy):
        with release.forwarded() as address:
            async with connect_async(address) as connected:
                yield connected

    async def test_a_session_outlasts_its_execution_pod(self, client, task, release):
        async with task.open(client) as episode:
            await episode.run("KEPT=yes")
            once = asyncio.create_task(episode.run("echo >>once; sleep 5; wc -l <once; echo $KEPT"))
            await episode.run("until [ -e once ]; do sleep 0.1; done", session="other")
            await asyncio.to_thread(release.kubectl, "delete", "pod", *release.pods("execution"))
            assert (await once).output == "1\nyes\n"


def test_the_light_client_runs_the_example(release, dataset, rows, model, setting, tmp_path):
    python, small = setting("CLIENT"), next(r for r in rows if r["repo"] == "pallets/flask")
    installed = (file for file in Path(python).parents[1].rglob("*") if not file.is_symlink())
    assert sum(file.stat().st_size for file in installed) < 50e6
    firsts = [f"```bash\n{scripts.apply_command(small)}\n```", "I give up."]
    model.script = lambda messages: firsts.pop() if len(messages) == 2 else "Done."
    command = [python, "-I", shutil.copy(ROOT / "examples/rollouts.py", tmp_path)]
    command += [dataset, small["instance_id"], "--model=scripted", "--group=2"]
    with release.forwarded() as address:
        environment = os.environ | {"SEAGENT_SERVER": address}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=600)
    assert sorted(each["reward"] for each in read_jsonl(tmp_path / "rollouts.jsonl")) == [0, 1]


def test_gold_resolves_real_tasks(release, submit, one_of_each):
    submit("real", one_of_each, parallelism=2)
    job = until(lambda: release.sandboxes("jobs"))[0]
    status, count = release.wait("real"), len(one_of_each)
    assert job["metadata"]["ownerReferences"][0]["name"] == "real"
    assert (status["resolved"], status["rate"], status["observedGeneration"]) == (
        count,
        "100.0%",
        1,
    )
    header, line = map(str.split, release.kubectl("get", "evaluationrun/real").splitlines())
    assert header == ["NAME", "PHASE", "DONE", "RESOLVED", "INFRA", "AGE"]
    assert line[:5] == ["real", "Complete", f"{count}/{count}", str(count), "0"]
    assert report(release, "real")["resolved"] == count


def test_the_inspector_is_behind_the_token(release):
    with release.forwarded(8080, "ui") as address:
        assert get(f"http://{address}/runs/real").status == 401
        token = release.secret("seagent-token", "token")
        shown = get(f"http://{address}/runs/real", Authorization=f"Bearer {token}")
    assert "Where instances are lost" in shown.text


def test_awkward_predictions_end_as_on_docker(release, submit, dataset, setting, tmp_path):
    cases = awkward_cases(setting("CASES"), dataset)
    file = write_jsonl(tmp_path / "p.jsonl", [case.prediction for case in cases])
    with release.forwarded() as address:
        uri = seagent("upload", "predictions", file, "--server", address).stdout.strip()
        submit(
            "cases",
            [case.row for case in cases],
            predictions={"uri": uri},
            timeoutSeconds=20,
            parallelism=2,
        )
        release.wait("cases")
        seagent("export", "cases", tmp_path / "out", "--format=classic", "--server", address)
    check_cases(cases, report(release, "cases"))
    assert max(log.stat().st_size for log in (tmp_path / "out/classic").iterdir()) > 25_000_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"solver": {}}, "set either solver or predictions"),
        ({"questions": {}}, "or else questions"),
        ({"dataset": {"uri": "bundled"}}, "the dataset of questions"),
        ({"parallelism": 0}, "spec.parallelism"),
        ({"dataset": {"uri": "/etc/passwd"}}, "spec.dataset.uri"),
        ({"predictions": {"uri": "file:///etc/passwd"}}, "spec.predictions.uri"),
        ({"resources": {"limits": {"memory": "lots"}}}, "must be a quantity"),
        ({"baseUrl": "http://127.0.0.1"}, "unknown field"),
    ],
)
def test_a_bad_spec_is_refused_at_apply(release, change, message):
    spec = {"dataset": {"uri": "lite"}, "predictions": GOLD, "suspend": True} | change
    assert message in release.apply(evaluation_run("bad", **spec), check=False)


def test_the_examples_are_valid(release, image, tmp_path):
    release.kubectl("apply", "--dry-run=server", "--filename", ROOT / "examples/kubernetes")
    with release.forwarded() as address:
        dataset = write_jsonl(tmp_path / "d.jsonl", [row("a", image=image)])
        uri = seagent("upload", "dataset", dataset, "--server", address).stdout.strip()
    job = yaml.safe_load((ROOT / "examples/kubernetes/submit-job.yaml").read_text())
    (container,) = job["spec"]["template"]["spec"]["containers"]
    container["image"] = required("IMAGE")
    container["args"] += [f"--dataset={uri}"]
    container["args"].remove("--instance=pallets__flask-5063")
    release.apply(job)
    release.kubectl("wait", "job/submit", "--for=condition=Complete", "--timeout=3m")
    assert "resolved 1 of 1" in release.kubectl("logs", "job/submit")


def test_what_is_missing_shows_in_the_status_and_in_events(release, submit):
    release.apply(
        evaluation_run("lost", dataset={"uri": "configmap://lost/file"}, predictions=GOLD)
    )
    until(lambda: "no ConfigMap lost" in release.events("lost"))
    assert release.status("lost")["phase"] == "Pending"
    release.kubectl("create", "configmap", "lost", "--from-literal=file={not json")
    assert "configmap://lost/file, line 1" in release.wait("lost", "Failed")["message"]

    submit("no-image", [row("a", image=f"127.0.0.1:{free_port()}/absent:1")], retries=1)
    status = release.wait("no-image")
    assert (status["infraErrors"], "absent:1" in status["message"]) == (1, True)
    until(lambda: "Warning InfraErrors" in release.events("no-image"))
    assert report(release, "no-image")["instances"][0]["faults"] == 2


def test_a_call_needs_the_token_and_cannot_read_the_servers_files(release, tmp_path, monkeypatch):
    (tmp_path / "issue").write_text("anything")
    with release.forwarded() as address:
        local = (
            "localize",
            "--server",
            address,
            "--issue",
            tmp_path / "issue",
            "--repo=file:///data",
        )
        assert "takes only owner/name" in seagent(*local, status=2).stderr
        for token in ("", "wrong"):
            monkeypatch.setenv("SEAGENT_TOKEN", token)
            assert (
                "token is missing or wrong" in seagent("runs", "--server", address, status=1).stderr
            )


def test_metrics(release):
    with release.forwarded(9090) as address, urllib.request.urlopen(f"http://{address}") as page:
        assert 'seagent_instances_total{cached="false",outcome="resolved"}' in page.read().decode()


def test_suspending_resuming_and_expiring(release, submit, image):
    rows = [row("a", image=image), gated("b", image), gated("c", image)]
    submit("paused", rows, parallelism=1, ttlSecondsAfterFinished=1)
    until(lambda: "b" in release.running())
    assert "only parallelism, solverParallelism, runBudget and suspend" in patch_spec(
        release, "paused", check=False, retries=9
    )
    patch_spec(release, "paused", suspend=True)
    assert release.wait("paused", "Suspended")["progress"] == "1/3"
    until(lambda: not release.sandboxes())
    patch_spec(release, "paused", suspend=False, parallelism=2)
    until(lambda: release.running().keys() == {"b", "c"})
    for instance in "bc":
        open_gate(release, instance)
    release.kubectl("wait", "evaluationrun/paused", "--for=delete", "--timeout=2m")
    assert report(release, "paused")["resolved"] == 3


def test_deleting_stops_the_jobs_and_keeps_the_results(release, submit, image):
    submit("dropped", [row("a", image=image), gated("b", image)], parallelism=1)
    until(lambda: "b" in release.running())
    spec = release.get("evaluationrun/dropped")["spec"]
    release.kubectl("delete", "evaluationrun/dropped")
    until(lambda: not release.sandboxes())
    kept = report(release, "dropped")
    assert (kept["state"], outcomes(kept)) == ("cancelled", {"a": "resolved"})
    release.apply(evaluation_run("dropped", **spec))
    assert until(lambda: release.status("dropped").get("runId")) != kept["run_id"]
    release.kubectl("delete", "evaluationrun/dropped")


def test_a_run_survives_losing_every_kind_of_pod_and_an_upgrade(release, submit, image):
    token = release.secret("seagent-token", "token")

    def lose(instance):
        release.kubectl("delete", "pod", lost := release.running()[instance])
        until(lambda: release.running().get(instance, lost) != lost)

    disturbances = {
        "a": lambda: release.kubectl("delete", "pod", *release.pods("controller")),
        "b": lambda: release.kubectl("delete", "pod", *release.pods("execution")),
        "c": lambda: release.upgrade("podAnnotations.restart=now"),
        "d": lambda: (lose("d"), release.kubectl("delete", "pod", *release.pods("controller"))),
    }
    submit("shaken", [gated(name, image) for name in disturbances], parallelism=1)
    for instance, disturb in disturbances.items():
        before = until(lambda i=instance: release.running().get(i), seconds=180)
        disturb()
        assert (open_gate(release, instance) == before) == (instance != "d")  # it was adopted
    assert release.wait("shaken")["resolved"] == 4
    started = release.get(
        "events", "--field-selector=reason=SuccessfulCreate,involvedObject.kind=Job"
    )
    jobs = [
        e["involvedObject"]["name"]
        for e in started
        if e["lastTimestamp"] >= release.status("shaken")["startTime"]
    ]
    assert sorted(name.split("-")[1] for name in jobs) == ["a", "b", "c", "d", "d"]
    assert release.secret("seagent-token", "token") == token


def test_a_run_from_the_command_line_survives_a_restart(release, image, tmp_path):
    dataset = write_jsonl(tmp_path / "d.jsonl", [gated("mine", image)])
    command = "run", "--dataset", dataset, "--predictions=gold", "--run-id=mine", "--server"
    with release.forwarded() as address:
        client = start(*command, address)
        pod = until(lambda: release.running().get("mine"))
        client.kill()
        client.communicate()
    release.kubectl("delete", "pod", *release.pods("controller"))
    assert open_gate(release, "mine") == pod
    until(lambda: not release.sandboxes())
    release.kubectl("rollout", "status", "deployment/seagent-controller")
    with release.forwarded() as address:
        assert seagent_json(*command, address)["resolved"] == 1


def test_a_solver_passes_through_every_pod_over_tls(
    release, submit, one_of_each, setting, tmp_path, monkeypatch
):
    rows, host, port = (
        sorted(one_of_each, key=lambda r: r["repo"])[1:3],
        setting("HOST"),
        free_port(),
    )
    daemon = ["git", "daemon", "--export-all", f"--listen={host}", f"--port={port}"]
    with (
        ScriptedModel(host) as model,
        subprocess.Popen([*daemon, f"--base-path={setting('REPOS')}"]) as git,
    ):
        try:
            model.key = "sk-test-key"
            release.kubectl(
                "create", "secret", "generic", "model", f"--from-literal=OPENAI_API_KEY={model.key}"
            )
            values = {
                "model": {
                    "name": "scripted",
                    "baseUrl": model.base_url,
                    "existingSecret": "model",
                    "prices": {"scripted": {"input": 1, "output": 8}},
                },
                "anthropic": {
                    "baseUrl": model.url,
                    "existingSecret": "model",
                    "secretKey": "OPENAI_API_KEY",
                },
                "git": {"url": f"git://{host}:{port}/{{owner}}/{{name}}"},
                "tls": {"enabled": True},
                "localization": {"replicas": 2},
            }
            release.install(setting("IMAGE"), values)
            pipeline = scripts.each_in_turn(rows, scripts.pipeline_replies)
            model.script = lambda said: "OK" if said[-1]["content"] == "Say OK." else pipeline(said)
            submit("solved", rows, solver={"samples": 3, "parameters": {"seed": 1}})
            assert release.wait("solved")["resolved"] == len(rows)
            assert model.requests[-1]["seed"] == 1

            model.script = [failure(400, "Your credit balance is too low")]
            submit("poor", rows[:1], solver={"api": "messages"})
            assert "out of credit" in release.wait("poor", "Suspended")["message"]
            model.script = oracle(rows)
            patch_spec(release, "poor", parallelism=3)
            assert (release.wait("poor")["resolved"], "system" in model.requests[-1]) == (1, True)

            model.script = scripts.each_in_turn(rows, scripts.agent_replies)
            agent = {"strategy": "agent", "commandSeconds": 2}
            submit("agent", rows, solver=agent, solverParallelism=1, runBudget=0.001)
            workspace = until(
                lambda: release.get(
                    "jobs", "-l", "seagent.dev/sandbox=workspace,seagent.dev/run=agent"
                )
            )[0]
            assert workspace["metadata"]["ownerReferences"][0]["name"] == "agent"
            assert workspace["metadata"]["labels"]["seagent.dev/network"] == "off"
            assert release.wait("agent", "Suspended")["progress"] == "1/2"
            patch_spec(release, "agent", runBudget=1)
            assert release.wait("agent")["resolved"] == len(rows)
        finally:
            git.terminate()
    run_id = release.status("solved")["runId"]
    for component in ("snapshot", "index", "suggestion", "execution"):
        (pod,) = release.pods(component)
        assert run_id in {call.get("run_id") for call in release.calls(pod)}

    (tmp_path / "ca.crt").write_text(release.secret("seagent-tls", "ca.crt"))
    (tmp_path / "issue").write_text(rows[0]["problem_statement"])
    ask = "localize", "--repo", rows[0]["repo"], "--commit", rows[0]["base_commit"]
    with release.forwarded() as address:
        monkeypatch.setenv("SEAGENT_TLS_CA", str(tmp_path / "ca.crt"))

        def both_replicas_answered():
            assert seagent_json(*ask, "--issue", tmp_path / "issue", "--server", address)["files"]
            return all(map(release.calls, release.pods("localization")))

        until(both_replicas_answered)


def test_installed_agents(release, submit, one_of_each, setting, packages, tmp_path):
    rows, host = sorted(one_of_each, key=lambda r: r["repo"])[1:3], setting("HOST")
    with ScriptedModel(host) as model, Registry(packages.glob("*.tgz"), host) as registry:
        values = {"model": {"name": "scripted", "baseUrl": model.base_url}}
        release.install(setting("IMAGE"), values)
        model.script = [apply_command(rows[0]), "exit"]
        file = agent_file(tmp_path / "mine", files=".")
        entries = f"--from-file={file}", f"--from-file={file.parent}/bin/small.py"
        release.kubectl("create", "configmap", "mine", *entries)
        submit("copied", rows[:1], solver={"agent": "configmap://mine/agent.yaml"})
        assert release.wait("copied")["resolved"] == 1

        size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": size}
        release.apply(claim | {"metadata": {"name": "agents"}})
        values["agents"] = {"npmRegistry": registry.url, "existingClaim": "agents"}
        release.install(setting("IMAGE"), values)
        model.script = fixing("codex", rows)
        submit("codex", rows, solver={"agent": "codex"})
        assert release.wait("codex")["resolved"] == 2
    assert report(release, "codex")["provenance"]["agent"].startswith("codex@")


def test_questions_are_answered_and_judged_through_the_loss_of_the_controller(
    release, repo, setting, tmp_path
):
    commit, host = repo.commit(scenario.FILES), setting("HOST")
    example = yaml.safe_load((ROOT / "examples/kubernetes/questions.yaml").read_text())
    release.kubectl("apply", "--dry-run=server", "--filename=-", given=json.dumps(example))
    gate, port = threading.Event(), free_port()
    daemon = ["git", "daemon", "--export-all", f"--listen={host}", f"--port={port}"]
    with (
        ScriptedModel(host) as model,
        ScriptedModel(host) as judge,
        subprocess.Popen([*daemon, f"--base-path={tmp_path}/remote"]) as git,
    ):
        try:
            judge.key = "for-the-judge"
            secret = f"--from-literal=OPENAI_API_KEY={judge.key}"
            release.kubectl("create", "secret", "generic", "judge", secret)
            values = {
                "model": {"name": "scripted", "baseUrl": model.base_url},
                "judge": {"baseUrl": judge.base_url, "existingSecret": "judge"},
                "git": {"url": f"git://{host}:{port}/{{owner}}/{{name}}"},
            }
            release.install(setting("IMAGE"), values)
            judge.script = scenario.assistant_and_judge
            model.script = lambda _: (len(model.requests) <= 2 or gate.wait()) and scenario.ANSWER
            uri = release.config_map("suite", scenario.suite(tmp_path / "suite.json", commit))
            questions = {"labels": ["asked"], "repeat": 2, "judgeModel": "scripted"}
            spec = {"dataset": {"uri": uri}, "questions": questions, "parallelism": 1}
            release.apply(evaluation_run("asked", **spec))
            until(lambda: len(model.requests) == 3, seconds=180)
            release.kubectl("delete", "pod", *release.pods("controller"))
            gate.set()
            status = release.wait("asked")
            assert status["message"] == "0 of 4 answers pass every check."
            assert (status["progress"], len(model.requests), len(judge.requests)) == ("2/2", 5, 4)

            (tmp_path / "broken").write_text("cases:\n  - label: a\n    recipe: sing\n")
            uri = release.config_map("broken-suite", tmp_path / "broken")
            release.apply(evaluation_run("unread", dataset={"uri": uri}, questions={}))
            assert f"{uri}, line 3: cases[0].recipe" in release.wait("unread", "Failed")["message"]
        finally:
            gate.set()
            git.terminate()
    summary = report(release, "asked")["summary"]
    assert (summary["judgements"]["partial"], summary["hallucinations"]) == (4, 4)


def test_the_live_agent(release, repo, setting, tmp_path):
    repo.commit({"src/greet.py": "def greeting():\n    pass\n"})
    secrets = (
        f"--from-literal=GITHUB_TOKEN={TOKEN}",
        f"--from-literal=GITHUB_WEBHOOK_SECRET={SECRET}",
    )
    release.kubectl("create", "secret", "generic", "github", *secrets)
    (values,) = map(yaml.safe_load, examples("github.md", "yaml"))
    with GitHub(tmp_path / "remote", setting("HOST")) as github:
        values["github"]["apiUrl"] = github.api_url
        release.install(setting("IMAGE"), values)
        with release.forwarded(8080, "github") as address:
            opened = github.open_issue("`greeting` says nothing")
            assert deliver(address, opened, "wrong")[0] == 401
            assert deliver(address, opened)[0] == 202
        release.kubectl("delete", "pod", *release.pods("github"), "--now")
        assert "1. `src/greet.py`" in until(lambda: github.answers(1), seconds=180)[0]


def test_results_and_the_crd_survive_an_uninstall(release, setting, monkeypatch):
    release.helm("uninstall", "seagent", "--wait")
    assert shell("kubectl", "get", "crd/evaluationruns.seagent.dev")
    release.install(setting("IMAGE"))
    monkeypatch.setenv("SEAGENT_TOKEN", release.secret("seagent-token", "token"))
    assert report(release, "real")["resolved"] == release.status("real")["resolved"]
