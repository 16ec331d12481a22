"""A solver that wrecks its checkout has failed, and gets no retry. A lost sandbox is a fault."""

import json
import subprocess
import sys

import grpc
import pytest

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub
from seagent.v1.execution_pb2 import CloseWorkspaceRequest, RunCommandRequest
from seagent.v1.execution_pb2_grpc import ExecutionServiceStub
from tests.support.commands import ROOT, finish, seagent_json, served, start, write_jsonl
from tests.support.servers import call, free_port
from tests.support.tasks import row

DELETE = 'rm -rf "$PWD"'
DELETED = ("no_generation", "the checkout was deleted", 0)


@pytest.fixture
def run(repo, model, tmp_path):
    def arguments(count):
        dataset = write_jsonl(tmp_path / "d.jsonl", [row(f"i{n}") for n in range(count)])
        options = "--sandbox=local", "--solver-parallelism=1", "--run-id=it"
        return "run", "--dataset", dataset, *options

    return arguments


def endings(report):
    """Sorted, since instances are solved in any order."""
    return sorted(
        (each["outcome"], (each["reason"] or "").rstrip("."), each["faults"])
        for each in report["instances"]
    )


def test_the_built_in_agent(run, model):
    commands = [DELETE, "yes | head -c 8000000 | tee {1..9} >fixed", "rm -rf .git; touch fixed"]
    submit = call("submit", explanation="Done.")
    model.script = [step for each in commands for step in (call("bash", command=each), submit)]
    assert endings(seagent_json(*run(3), "--strategy=agent")) == [
        DELETED,
        ("no_generation", "the workspace's changes are over 64 MiB", 0),
        ("resolved", "", 0),
    ]


def test_a_server_that_passes_the_refusal_on(run, model, monkeypatch):
    listen = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("SEAGENT_SOLVERS", json.dumps({"mine": listen}))
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    model.script = [DELETE, "true"]
    with served("all", "--sandbox=local") as server:
        example = ROOT / "examples/agents/solver_server.py"
        options = "--server", server.address, "--model=scripted", "--solver-server=mine"
        with subprocess.Popen([sys.executable, example, listen, server.address]) as solver:
            try:
                with grpc.insecure_channel(listen) as channel:
                    grpc.channel_ready_future(channel).result(60)
                report = seagent_json(*run(2), *options)
            finally:
                solver.terminate()
    assert endings(report) == [DELETED, ("no_generation", "the solver gave no patch", 0)]


def test_an_outside_program_however_it_ends(run):
    with (
        served("all", "--sandbox=local") as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        options = "--strategy=external", "--max-seconds=3", "--retries=0", "--json"
        client = start(*run(4), *options, "--server", server.address)
        assert client.stderr.readline().startswith("Run it")
        evaluation, execution = EvaluationServiceStub(channel), ExecutionServiceStub(channel)
        for ending in ("submits", "reports a fault", "is silent", "loses the sandbox"):
            given = evaluation.ClaimAssignment(pb.ClaimAssignmentRequest(run_id="it")).assignment
            if ending == "loses the sandbox":
                execution.CloseWorkspace(CloseWorkspaceRequest(workspace=given.workspace))
            else:
                execution.RunCommand(RunCommandRequest(workspace=given.workspace, command=DELETE))
            if ending != "is silent":
                fault = "no diff" if ending == "reports a fault" else ""
                evaluation.SubmitAssignment(
                    pb.SubmitAssignmentRequest(assignment_id=given.assignment_id, fault=fault)
                )
        lost, *wrecked = endings(json.loads(finish(client, 1).stdout))
    assert (lost[0], wrecked) == ("infra_error", [DELETED] * 3)
