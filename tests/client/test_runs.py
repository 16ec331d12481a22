import asyncio
import json
import re
import subprocess
import sys
from dataclasses import asdict, replace

import pytest

import seagent
from seagent.client import options
from seagent.core.errors import AbortedError, InvalidInputError, NotFoundError, NotReadyError
from tests.compatibility.surface import commands
from tests.support.calls import eventually
from tests.support.commands import finish, seagent_json, start, write_jsonl
from tests.support.docs import examples
from tests.support.servers import free_port
from tests.support.tasks import FIX, row


def test_a_report_has_the_keys_and_values_of_the_commands(task, monkeypatch):
    monkeypatch.delenv("SEAGENT_SANDBOX")
    with seagent.connect() as client:
        report = client.run(task.dataset, predictions="gold", sandbox="local", run_id="gold")
        client.run(task.dataset, predictions="none", sandbox="LOCAL", instance="a", run_id="none")
        assert [run.run_id for run in client.runs()] == ["none", "gold"]
        assert client.compare("gold", "none").before.run_id == "gold"
        assert client.artifact("gold", "a", "patch.diff") == FIX.encode()
        assert client.delete("none") == "none"
        with pytest.raises(NotFoundError):
            client.report("none")
    assert (report.resolved, report.instances[0].outcome, report.usage.calls) == (2, "resolved", 0)
    printed = seagent_json("report", "gold")
    typed = json.loads(json.dumps(asdict(replace(report, message=None))))
    of_other_kinds = {"summary": {}, "cases": [], "funnel": {}, "candidates": []}
    assert typed == printed | {"message": None} | of_other_kinds


def test_every_option_of_the_command_is_a_keyword():
    flags = {each.name for each in commands()["seagent run"].params}
    assert flags - {"dataset", "server", "as_json"} == set(options.RunOptions.__annotations__)
    unused = {"predictions", "run_id", "retry", "env", "instance_file", "since"}
    assert set(options._FIELDS) == set(options.RunOptions.__annotations__) - unused


async def test_a_run_is_followed_cancelled_and_resumed(client, task, tmp_path):
    gate = tmp_path / "gate"
    write_jsonl(task.dataset, [row("a", before=f"until [ -e {gate} ]; do sleep 0.05; done")])
    running = asyncio.create_task(client.run(task.dataset, predictions="gold", run_id="r"))
    while not await client.runs():
        await asyncio.sleep(0.05)
    assert (await client.cancel("r")).state == "cancelled"
    with pytest.raises(AbortedError, match="did not finish"):
        await running
    assert (await client.resume("r")).state == "running"
    gate.touch()
    assert [run async for run in client.follow("r")][-1].rate == 1


async def test_interrupting_the_call_cancels_the_run(client, task, tmp_path):
    write_jsonl(task.dataset, [row("a", before=f"touch {tmp_path}/begun; sleep 600")])
    running = asyncio.create_task(client.run(task.dataset, predictions="gold", run_id="r"))
    await eventually((tmp_path / "begun").exists)
    running.cancel()
    await asyncio.wait([running])
    assert (await client.report("r")).state == "cancelled"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"prediction": "gold"}, "no option 'prediction'"),
        ({"timeout": "long"}, "timeout cannot be 'long'"),
        ({"timeout": 2**40}, "timeout cannot be"),
        ({"network": "false"}, "network cannot be"),
        ({"instance": []}, "instance is empty"),
        ({"instance": [1]}, "instance cannot be"),
        ({"sandbox": "podman"}, "--sandbox must be"),
        ({"predictions": "gold", "model": "m"}, "solver's place"),
        ({"predictions": "absent.jsonl"}, "cannot read absent.jsonl"),
    ],
)
async def test_a_wrong_option_is_named(client, task, given, said):
    with pytest.raises(InvalidInputError, match=said):
        await client.start(task.dataset, **given)


def test_a_server_that_is_not_there_is_said_to_be_so():
    with pytest.raises(NotReadyError, match="no seagent server answers"):
        seagent.connect(f"127.0.0.1:{free_port()}").runs()


def test_localizing(repo):
    with seagent.connect() as client:
        found = client.localize(repo.path, "The greeting is wrong", top=1)
    assert (found.commit, found.symbols[0].name) == (repo.git("rev-parse", "HEAD"), "greeting")


def test_an_external_run_without_a_server_says_where_to_connect(task):
    run = start("run", "--dataset", task.dataset, "--strategy=external", "--json")
    address, run_id = re.search(r"to (\S+) and claim from (\S+)\.", run.stderr.readline()).groups()
    with seagent.connect(address) as client:
        for assignment in client.assignments(run_id):
            assignment.write("fixed" if assignment.instance_id == "a" else "other", "yes")
            assignment.submit(usage={"calls": 2})
    report = json.loads(finish(run).stdout)
    assert [each["outcome"] for each in report["instances"]] == ["resolved", "unresolved"]
    assert report["usage"]["calls"] == 4


def test_the_client_imports_only_grpc_and_protobuf():
    program = """
import sys
before = set(sys.modules)
import seagent
seagent.connect("host:1"), seagent.SeagentError
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    public = {name for name in loaded if not name.startswith(("_", "cython", "grpc"))}
    assert public - {"typing_extensions"} == {"seagent", "google"}  # grpcio needs that one


def test_the_manuals_examples_run(task, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_jsonl(task.dataset, [row("pallets__flask-5063")])
    for example in examples("client.md", "python"):
        exec(example, {})
    assert "1 resolved" in capsys.readouterr().out
