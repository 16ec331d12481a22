import json
import signal
import subprocess
import sys
import threading

import grpc
import pytest

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import RunCommandRequest
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub
from tests.support.commands import (
    ROOT,
    finish,
    outcomes,
    seagent,
    seagent_json,
    served,
    start,
    until,
    write_jsonl,
)
from tests.support.repos import new_file_patch
from tests.support.servers import call, edit, failure, free_port
from tests.support.tasks import row

RIGHT, WRONG = edit("fixed", "", "yes"), edit("other", "", "no")
WORK = [call("bash", command="echo $RANDOM; echo yes >fixed"), call("submit", explanation="Done.")]


@pytest.fixture
def run(repo, model, tmp_path):
    def arguments(*names, **columns):
        dataset = write_jsonl(tmp_path / "d.jsonl", [row(name, **columns) for name in names])
        return (
            "run",
            "--dataset",
            dataset,
            "--sandbox=local",
            "--solver-parallelism=1",
            "--run-id=it",
        )

    return arguments


@pytest.mark.parametrize("strategy", ["--strategy=agent", "--samples=2"])
def test_no_request_to_the_model_holds_the_answer(run, model, strategy):
    secrets = {
        "patch": new_file_patch("fixed", "SECRET gold"),
        "test_patch": new_file_patch("test_SECRET.py", "SECRET test"),
        "hints_text": "SECRET hint",
        "PASS_TO_PASS": ["test_SECRET"],
        "before": "echo 'PASSED test_SECRET'",
    }
    snoop = "env; grep -rsh 'SEC[R]ET' ..; git log --all -p"
    checks = f"<reproduction>{snoop}</reproduction>"
    agent = [call("bash", command=snoop), call("search", query="secret"), *WORK]
    model.script = agent if "agent" in strategy else [RIGHT, WRONG, checks, checks]
    assert seagent_json(*run("a", **secrets), strategy)["done"] == 1
    assert (len(model.requests), "SECRET" in json.dumps(model.requests)) == (4, False)


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_a_killed_run_shows_what_it_spent_and_pays_for_no_reply_twice(run, model, api):
    asked, hold = threading.Event(), threading.Event()

    def first_life(messages):
        if len(messages) == 2:
            return WORK[0]
        asked.set()
        hold.wait()
        return failure(500, "too late")

    model.script, command = first_life, (*run("a"), "--strategy=agent", f"--api={api}")
    process = start(*command)
    assert asked.wait(60)
    until(lambda: seagent_json("runs")["runs"][0]["usage"]["calls"])
    process.kill()
    hold.set()
    finish(process, -signal.SIGKILL)
    assert seagent_json("runs")["runs"][0]["usage"]["cost"] > 0
    model.script = [WORK[1]]
    report = seagent_json(*command)
    assert (report["resolved"], report["usage"]["calls"], len(model.requests)) == (1, 2, 3)
    assert (report["provenance"]["api"], report["instances"][0]["warnings"]) == (api, [])
    assert report["usage"]["price_sources"] == ["SEAGENT_PRICES"]


def test_a_run_without_credit_stops_and_blames_no_instance(run, model):
    model.script = [*WORK, WORK[0], failure(429, "no", "insufficient_quota")]
    command = *run("a", "b", "c"), "--strategy=agent", "--stop-after=suggest"
    report = seagent_json(*command, status=1)
    assert (report["state"], report["infra_errors"], report["usage"]["calls"]) == ("failed", 0, 3)
    assert "out of credit" in report["error"]
    assert "other inputs or settings" in seagent(*command, "--api=responses", status=2).stderr
    model.script = [WORK[1], *WORK]
    report = seagent_json("resume", "it")
    assert (report["done"], report["usage"]["calls"]) == (3, 6)


def test_a_fallback_is_in_the_report(run, model):
    refusal = failure(404, "No endpoints found that support tool use.")
    model.script = [refusal, "<bash>echo yes >fixed</bash>", "<submit>Done.</submit>"]
    said = seagent(*run("a"), "--strategy=agent").stdout
    assert "For 1 instance: the agent writes its tool calls as text" in " ".join(said.split())
    assert seagent_json("report", "it")["resolved"] == 1
    model.script = [refusal, "OK"]
    checks = {c["check"]: c for c in seagent_json("doctor", "--sandbox=local")["checks"]}
    assert checks["model"]["detail"] == "scripted, over chat"
    assert "support tool use" in checks["fallback"]["detail"]


def test_an_error_inside_a_200_is_the_reason(run, model):
    model.script = [(200, {"choices": None, "error": {"code": 400, "message": "no such luck"}})]
    assert "no such luck" in seagent_json(*run("a"), status=1)["instances"][0]["reason"]


def test_a_known_model_needs_no_price_for_a_budget_and_the_reranker_follows_the_api(
    run, repo, model
):
    repo.commit({"other.py": "def greeting():\n    pass\n"})
    model.script = ["[2, 1]", RIGHT]
    options = "--model=claude-haiku-4-5", "--api=messages", "--rerank", "--run-budget=1"
    usage = seagent_json(*run("a"), *options)["usage"]
    assert usage["cost"] == pytest.approx((usage["input_tokens"] + 20 * 5) / 1e6)
    assert ["max_tokens" in request for request in model.requests] == [True, True]


def test_an_outage_is_a_fault_and_a_retry_goes_on_from_it(run, model):
    model.script = [WORK[0], *[failure(503, "down")] * 5, WORK[1]]
    report = seagent_json(*run("a"), "--strategy=agent", "--retries=0", status=1)
    assert (outcomes(report), report["usage"]["calls"]) == ({"a": "infra_error"}, 1)
    assert "trajectory.json" in report["instances"][0]["artifacts"]
    report = seagent_json("resume", "it", "--retry=infra_error")
    assert (report["resolved"], report["usage"]["calls"]) == (1, 2)


def test_a_run_stops_at_its_budget_and_goes_on_with_a_higher_one(run, model):
    model.script = lambda _: RIGHT
    report = seagent_json(*run("a", "b", "c"), "--run-budget=0.0003", status=1)
    assert (report["done"], report["rate"], "budget" in report["error"]) == (2, None, True)
    assert "$0.0005" in seagent("resume", "it", "--run-budget=1").stdout
    assert len(model.requests) == 3


def test_an_unknown_price_is_shown_as_unknown_and_allows_no_budget(run, model):
    model.script = lambda _: RIGHT
    command = *run("a"), "--model=scripted-unpriced"
    assert "SEAGENT_PRICES" in seagent(*command, "--max-cost=1", status=1).stderr
    assert "cost unknown" in seagent(*command).stdout
    assert seagent_json("report", "it")["usage"]["cost"] is None


def test_attempts_give_pass_at_k_and_are_exported_one_at_a_time(run, model, tmp_path):
    replies = {"Issue a": [WRONG, RIGHT, WRONG], "Issue b": [WRONG] * 3}
    model.script = lambda m: replies[m[1]["content"].split("\n")[1][:7]].pop(0)
    report = seagent_json(*run("a", "b"), "--attempts=3")
    assert seagent_json("report", report["run_id"], "--classic") == report["classic"]
    rates = {k: chance["rate"] for k, chance in report["pass_at_k"].items()}
    assert rates == pytest.approx({"1": 1 / 6, "2": 1 / 3, "3": 1 / 2})
    files = report["localization"]["files"]
    assert files["scored"] + files["left_out"] == 2
    assert "pass@3: 50.0%" in seagent("report", "it").stdout
    assert "--attempt" in seagent("export", "it", tmp_path / "out", status=2).stderr
    seagent("export", "it", tmp_path / "out", "--attempt=2")
    assert json.loads((tmp_path / "out/scripted.it.json").read_text())["resolved_ids"] == ["a"]
    trajectory = json.loads((tmp_path / "out/trajs/a.json").read_text())
    assert [step["source"] for step in trajectory["steps"]] == ["system", "user", "agent"]
    assert trajectory["steps"][2]["message"] == RIGHT


def test_the_example_server_solves_in_our_workspace(run, model, monkeypatch):
    listen = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("SEAGENT_SOLVERS", json.dumps({"mine": listen}))
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    model.script = ["echo yes >fixed"]
    with served("all", "--sandbox=local") as server:
        command = *run("a"), "--server", server.address, "--model=scripted"
        assert "It has: mine" in seagent(*command, "--solver-server=other", status=2).stderr
        example = [
            sys.executable,
            ROOT / "examples/agents/solver_server.py",
            listen,
            server.address,
        ]
        with subprocess.Popen(example) as solver:
            try:
                report = seagent_json(*command, "--solver-server=mine")
            finally:
                solver.terminate()
    assert (report["resolved"], report["usage"]["input_tokens"]) == (1, 100)


def test_any_program_can_claim_instances(run):
    with (
        served("all", "--sandbox=local") as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        client = start(
            *run("a", "b", "c"),
            "--strategy=external",
            "--max-seconds=3",
            "--server",
            server.address,
            "--json",
        )
        assert client.stderr.readline().startswith("Run it")
        stub, claim = EvaluationServiceStub(channel), pb.ClaimAssignmentRequest(run_id="it")

        first = stub.ClaimAssignment(claim).assignment
        assert first.locations.files[0].path == "greet.py"
        work = pb.SubmitAssignmentRequest(assignment_id=first.assignment_id, patch=b"")
        stub.SubmitAssignment(work)
        work.assignment_id = stub.ClaimAssignment(claim).assignment.assignment_id
        work.patch = new_file_patch("fixed", "yes").encode()
        stub.SubmitAssignment(work)
        work.assignment_id, work.fault = (
            stub.ClaimAssignment(claim).assignment.assignment_id,
            "down",
        )
        stub.SubmitAssignment(work)
        late = stub.ClaimAssignment(claim).assignment
        command = RunCommandRequest(workspace=late.workspace, command="touch fixed")
        ExecutionServiceStub(channel).RunCommand(command)

        assert not stub.ClaimAssignment(claim).HasField("assignment")
        with pytest.raises(grpc.RpcError, match="has ended"):
            stub.SubmitAssignment(pb.SubmitAssignmentRequest(assignment_id=late.assignment_id))
        report = json.loads(finish(client).stdout)
    assert outcomes(report) == {"a": "no_generation", "b": "resolved", "c": "resolved"}
    assert sum(instance["faults"] for instance in report["instances"]) == 1
