"""What the first release's own code leaves behind is taken up by this code."""

import json
import threading

from tests.compatibility import scenario
from tests.support.commands import finish, outcomes, seagent_json, until, write_jsonl
from tests.support.repos import new_file_patch
from tests.support.tasks import FIX, row


def kill(process):
    process.kill()
    process.communicate()


def test_its_verdicts_are_cache_hits(start_released, one_of_each, engine, image, tmp_path):
    real = next(each for each in one_of_each if each["repo"] == "pallets/flask")
    tasks = write_jsonl(tmp_path / "tasks.jsonl", [real, row("hooked", image=image)])
    patches = {real["instance_id"]: real["patch"], "hooked": FIX + new_file_patch("a.pth", "x")}
    file = scenario.predictions(tmp_path / "predictions.jsonl", patches)
    command = "run", "--dataset", tasks, "--predictions", file
    before = json.loads(finish(start_released(*command, "--json")).stdout)
    after = seagent_json(*command)
    assert (before["cached"], after["cached"], after["strict_resolved"]) == (0, 2, 2)
    assert after["run_id"] != before["run_id"]


def test_its_interrupted_run_resumes_and_adopts_the_containers(
    start_released, engine, image, tmp_path
):
    gate = "until [ -e /gate ]; do sleep 0.1; done"
    rows = [row(name, image=image, before=gate) for name in ("right", "wrong", scenario.ODD_ID)]
    tasks, file = write_jsonl(tmp_path / "tasks.jsonl", rows), tmp_path / "predictions.jsonl"
    command = "run", "--dataset", tasks, "--predictions", scenario.predictions(file)
    process = start_released(*command)
    until(lambda: list(tmp_path.glob("home/store/runs/*/results/*")))
    waiting = until(lambda: len(found := engine.ours(status="running")) == 2 and found)
    kill(process)
    for container in waiting:  # a new container would wait for ever
        engine.containers.get(container).exec_run("touch /gate")
    report = seagent_json(*command)
    assert outcomes(report) == {
        "right": "resolved",
        "wrong": "unresolved",
        scenario.ODD_ID: "no_apply",
    }
    assert len(seagent_json("runs")["runs"]) == 1


def test_its_solver_run_resumes_without_paying_again(start_released, repo, model, tmp_path):
    tasks = scenario.dataset(tmp_path / "tasks.jsonl", repo.commit(scenario.FILES), "ab")
    command = "run", "--dataset", tasks, "--strategy=agent", "--sandbox=local", "--parallelism=1"
    gate = threading.Event()
    model.script = lambda said: (len(model.requests) < 4 or gate.wait()) and scenario.agent(said)
    process = start_released(*command)
    until(lambda: list(tmp_path.glob("home/store/runs/*/replies/b/000000")))
    until(lambda: len(model.requests) == 4)
    kill(process)
    gate.set()
    report = seagent_json(*command)
    assert (report["resolved"], report["usage"]["calls"], len(model.requests)) == (2, 4, 5)
    assert len(seagent_json("runs")["runs"]) == 1


def test_its_run_of_questions_resumes(start_released, repo, model, tmp_path):
    suite = scenario.suite(tmp_path / "suite.json", repo.commit(scenario.FILES))
    command = "qa", "run", suite, "--parallelism=1", "--reply-tokens=50"
    gate = threading.Event()
    model.script = lambda _: (len(model.requests) < 3 or gate.wait()) and scenario.ANSWER
    process = start_released(*command)
    until(lambda: list(tmp_path.glob("home/store/runs/*/results/*")))
    until(lambda: len(model.requests) == 3)
    kill(process)
    gate.set()
    report = seagent_json(*command)
    assert (report["state"], report["done"], len(model.requests)) == ("complete", 2, 4)
    assert len(seagent_json("runs")["runs"]) == 1
