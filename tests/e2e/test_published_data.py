"""Real datasets, predictions and logs, as other tools wrote them."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import seagent as api
from tests.support.commands import read_jsonl, seagent, seagent_json


@pytest.fixture
def data(setting):
    return Path(setting("DATA"))


def test_every_file_loads(data):
    for kind, folder in {"dataset": "datasets", "predictions": "predictions"}.items():
        for file in (data / folder).iterdir():
            assert seagent("upload", kind, file).stdout.startswith(f"upload://{kind}/")


@pytest.mark.filterwarnings("ignore:Predicted more than once")
def test_regrading_gives_the_recorded_verdicts(data, tmp_path):
    shutil.unpack_archive(data / "logs.tar.xz", tmp_path)
    logs = tmp_path / "logs"
    recorded = read_jsonl(logs / "index.jsonl")
    classic = json.loads((logs / "classic/results.json").read_text())
    for answers in logs.rglob("*.json*"):
        answers.unlink()

    datasets = [f"--dataset={data}/datasets/{name}.parquet" for name in ("verified", "lite")]
    found = {i["log"]: i for i in seagent_json("regrade", *datasets, logs)["instances"]}
    for log in recorded:
        outcome = found.pop(f"{logs}/{log['path']}/test_output.txt")["outcome"]
        verdict = {"resolved": "resolved", "test_timeout": "timeout"}.get(outcome, "unresolved")
        assert verdict == log["recorded"], log

    (predictions,) = (data / "predictions").glob("lite-*")
    model = read_jsonl(predictions)[0]["model_name_or_path"]
    report = api.get_model_report(
        model, predictions, data / "datasets/lite.parquet", logs / "classic"
    )
    ids = {instance["instance_id"] for instance in found.values()}
    assert set(report["with_logs"]) == ids
    for key in ("applied", "resolved"):
        assert set(report[key]) == ids & set(classic[key])
    assert {i["instance_id"] for i in found.values() if i["resolved"]} == set(report["resolved"])


def test_converted_tasks_grade_the_logs_as_the_official_harness_does(data, tmp_path):
    shutil.unpack_archive(data / "logs.tar.xz", tmp_path)
    for name in ("verified", "lite"):
        dataset = f"--dataset={data}/datasets/{name}.parquet"
        seagent("convert", dataset, "--to=harbor", tmp_path / "tasks" / name)
    tasks = {task.name: task for task in tmp_path.glob("tasks/*/*")}
    for log in read_jsonl(tmp_path / "logs/index.jsonl"):
        grader = runpy.run_path(tasks[log["instance_id"]] / "tests/grader.py")
        # Today's harness calls a log without markers unresolved.
        expected = log["markers"] and log["recorded"] == "resolved"
        file = tmp_path / "logs" / log["path"] / "test_output.txt"
        assert grader["is_resolved"](file) == expected, log
