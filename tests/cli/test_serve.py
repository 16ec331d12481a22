import json
import subprocess
import sys

from tests.support.commands import (
    ROOT,
    finish,
    outcomes,
    read_jsonl,
    seagent,
    seagent_json,
    served,
    start,
    until,
    write_jsonl,
)
from tests.support.servers import free_port, oracle
from tests.support.tasks import row

LOCAL = ("--sandbox", "local")


def test_the_example_client_grades_the_demo(demo):
    files = demo / "tasks.jsonl", demo / "predictions.jsonl"
    with served("all", *LOCAL) as server:
        command = [sys.executable, ROOT / "examples/grpc_client.py", server.address, *files]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.split()[1::2] == ["OUTCOME_RESOLVED", "OUTCOME_UNRESOLVED", "OUTCOME_NO_APPLY"]
    assert server.returncode == 0


def test_ids_follow_an_instance_into_another_process(demo, model, monkeypatch):
    model.script = oracle(read_jsonl(demo / "tasks.jsonl"))
    monkeypatch.setenv("SEAGENT_LOG_FORMAT", "json")
    assert "set SEAGENT_SNAPSHOT_ADDRESS" in seagent("serve", "index", status=2).stderr
    with served("snapshot", "index") as lower:
        monkeypatch.setenv("SEAGENT_SNAPSHOT_ADDRESS", lower.address)
        monkeypatch.setenv("SEAGENT_INDEX_ADDRESS", lower.address)
        with served("localization", "suggestion", "execution", "evaluation", *LOCAL) as upper:
            report = seagent_json(
                *("run", "--server", upper.address, "--run-id", "traced"),
                *("--dataset", demo / "tasks.jsonl", "--instance", "plainwords-1"),
            )
            issue = ROOT / "examples/demo/tasks/plainwords-1/issue.md"
            relayed = seagent_json(
                "localize", "--server", upper.address, "--repo=demo/plainwords", "--issue", issue
            )
        calls = [line for line in map(json.loads, lower.log().splitlines()) if "run_id" in line]
    assert report["resolved"] == 1
    assert relayed["files"][0]["path"] == "plainwords/durations.py"
    assert "/seagent.v1.SnapshotService/ReadBlobs" in {call["method"] for call in calls}
    assert {(call["run_id"], call["instance_id"]) for call in calls} == {("traced", "plainwords-1")}


def test_a_restarted_server_resumes_and_its_client_follows(repo, tmp_path):
    wait = f"touch {tmp_path}/waiting; until [ -e {tmp_path}/gate ]; do sleep 0.05; done"
    dataset = write_jsonl(tmp_path / "d.jsonl", [row("a", before=wait)])
    address = f"127.0.0.1:{free_port()}"
    with served("all", *LOCAL, listen=address):
        client = start(
            "run", "--server", address, "--dataset", dataset, "--predictions=gold", "--json"
        )
        until((tmp_path / "waiting").exists)
    (tmp_path / "gate").touch()
    with served("all", *LOCAL, listen=address):
        assert outcomes(json.loads(finish(client).stdout)) == {"a": "resolved"}


def test_doctor_tells_what_is_wrong_from_what_is_optional(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    checks = {check["check"]: check for check in seagent_json("doctor", status=1)["checks"]}
    assert (checks["sandbox"]["status"], checks["model"]["status"]) == ("failed", "note")
    assert "set DOCKER_HOST" in checks["sandbox"]["detail"]
    assert seagent_json("doctor", *LOCAL)["ok"]


def test_with_a_token_only_health_checks_are_open(monkeypatch):
    monkeypatch.setenv("SEAGENT_TOKEN", "right\n")
    with served("all", *LOCAL) as server:
        assert seagent_json("runs", "--server", server.address) == {"runs": []}
        monkeypatch.setenv("SEAGENT_TOKEN", "wrong")
        assert (
            "token is missing or wrong"
            in seagent("runs", "--server", server.address, status=1).stderr
        )
        assert "right" not in server.log()


def test_images_are_listed_for_mirroring(tmp_path):
    rows = [row("a", image="team/a:1"), row("b", image="team/a:1"), row("c", image="team/c:1")]
    command = "images", "list", "--dataset", write_jsonl(tmp_path / "d.jsonl", rows)
    assert seagent(*command).stdout == "team/a:1\nteam/c:1\n"
    pair = seagent(*command, "--instance=c", "--mirror=m.test").stdout
    assert pair == "team/c:1 m.test/team/c:1\n"
