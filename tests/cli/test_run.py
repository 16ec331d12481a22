import hashlib
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from tests.support.commands import (
    ROOT,
    finish,
    outcomes,
    read_jsonl,
    seagent,
    seagent_json,
    start,
    until,
    write_jsonl,
)
from tests.support.servers import Server, oracle
from tests.support.tasks import row, script

LOCAL = ("--sandbox", "local")


def test_the_demo_says_what_is_bundled_and_solves_with_a_model(demo, model, tmp_path):
    model.script = oracle(read_jsonl(demo / "tasks.jsonl"))
    command = [sys.executable, ROOT / "examples/demo/run.py", tmp_path / "out"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "predictions are bundled" in shown
    assert "1 no_apply, 1 resolved, 1 unresolved" in shown
    assert "3 tasks from 3 candidates" in shown
    assert shown.count("resolved 3 of 3") == 2


def test_a_report_has_its_keys_and_can_be_read_again(demo):
    inputs = "--dataset", demo / "tasks.jsonl", "--predictions", demo / "predictions.jsonl"
    report = seagent_json("run", *inputs, *LOCAL, "--run-id", "mine", "--timeout", 99)
    assert (report["run_id"], report["total"], report["resolved"]) == ("mine", 3, 1)
    assert list(outcomes(report).values()) == ["resolved", "unresolved", "no_apply"]
    wrong = report["instances"][1]
    assert (wrong["resolved"], wrong["strict_resolved"], wrong["cached"]) == (False, False, False)
    assert "'113rd' != '113th'" in Path(wrong["log"]).read_text()
    digest = hashlib.sha256((demo / "tasks.jsonl").read_bytes()).hexdigest()
    assert report["provenance"]["dataset_revision"] == f"sha256:{digest}"
    assert report["provenance"]["limits"]["timeout_seconds"] == 99

    assert seagent_json("report", "mine") == report
    assert seagent("artifact", "mine", "plainwords-2").stdout == Path(wrong["log"]).read_text()
    assert seagent("runs").stdout.splitlines()[1].split()[:4] == ["mine", "complete", "3/3", "1"]
    seagent("delete", "mine")
    assert seagent_json("runs") == {"runs": []}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_same_command_resumes(repo, tmp_path, stop):
    wait = f"touch {tmp_path}/waiting; until [ -e {tmp_path}/gate ]; do sleep 0.05; done"
    rows = [row("a", before=f"echo ran >>{tmp_path}/a"), row("b", before=wait)]
    dataset = write_jsonl(tmp_path / "d.jsonl", rows)
    command = "run", "--dataset", dataset, "--predictions", "gold", *LOCAL, "--parallelism", 1
    process = start(*command)
    until((tmp_path / "waiting").exists)
    process.send_signal(stop)
    stopped = finish(process, -stop if stop == signal.SIGKILL else 1)
    (tmp_path / "gate").touch()
    report = seagent_json(*command)
    assert report["run_id"] in stopped.stderr
    assert outcomes(report) == {"a": "resolved", "b": "resolved"}
    assert (tmp_path / "a").read_text() == "ran\n"


def test_the_locale_does_not_change_a_verdict(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    task = row("a", eval_script=script(tests="echo PASSED t\u00e9st"), FAIL_TO_PASS=["t\u00e9st"])
    dataset = write_jsonl(tmp_path / "d.jsonl", [task])
    assert seagent_json("run", "--dataset", dataset, "--predictions=gold", *LOCAL)["resolved"] == 1


def test_two_commands_share_a_home(demo, model):
    model.script = oracle(read_jsonl(demo / "tasks.jsonl"))
    command = "run", "--dataset", demo / "tasks.jsonl", "--method", "semantic", *LOCAL, "--json"
    reports = [json.loads(finish(process).stdout) for process in [start(*command), start(*command)]]
    assert [report["resolved"] for report in reports] == [3, 3]
    assert reports[0]["run_id"] != reports[1]["run_id"]


def test_a_fault_is_on_the_first_line_and_in_the_exit_status(repo, tmp_path):
    rows = [row("[bold]a\x1b[2J", commit="gone"), row("b")]
    dataset = write_jsonl(tmp_path / "d.jsonl", rows)
    shown = seagent("run", "--dataset", dataset, "--predictions", "gold", *LOCAL, status=1).stdout
    assert shown.startswith("1 infrastructure error")
    assert "resolved 1 of 2" in shown
    assert "[bold]a\ufffd[2J" in shown


def test_an_alias_comes_from_the_hub_and_then_from_its_cache(repo, monkeypatch):
    commit, name, buffer = "c" * 40, "data/test-00000-of-00001.parquet", io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row("a")]), buffer)
    content, others = buffer.getvalue(), ["data/dev-00000-of-00001.parquet", "README.md"]

    def hub(method, path, headers, body):
        if "/SWE-bench/SWE-bench_Lite" not in path:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        if "/tree/" in path:
            entry = {"type": "file", "size": len(content), "oid": "e" * 40}
            return 200, [entry | {"path": file} for file in (name, *others)]
        if path.startswith("/api/"):
            siblings = [{"rfilename": file} for file in (name, *others)]
            return 200, {"id": "SWE-bench/SWE-bench_Lite", "sha": commit, "siblings": siblings}
        assert path.endswith(f"/resolve/{commit}/{name}")
        return 200, content, {"X-Repo-Commit": commit, "ETag": f'"{"e" * 40}"'}

    command = "run", "--predictions", "gold", *LOCAL, "--dataset"
    with Server(hub) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        online = seagent_json(*command, "Lite")
        assert "has no dataset no/such" in seagent(*command, "no/such", status=2).stderr
    offline = seagent_json(*command, "lite")
    assert online["provenance"] == offline["provenance"]
    assert (offline["resolved"], offline["provenance"]["dataset_revision"]) == (1, commit)
    assert "Check the network" in seagent(*command, "verified", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([*LOCAL], 1, "Pass --model or set SEAGENT_MODEL"),
        ([*LOCAL, "--model", "m"], 1, "Set OPENAI_API_KEY"),
        (["--predictions", "gold"], 1, "no Docker engine answers"),
        (["--predictions", "absent.jsonl"], 2, "cannot read absent.jsonl"),
        (["--predictions", "gold", "--model", "m"], 2, "takes the solver's place"),
        (["--predictions", "gold", "--sandbox", "moon"], 2, "--sandbox must be"),
        (["--predictions", "gold", "--run-id", "../x"], 2, "is not a run id"),
    ],
)
def test_what_is_missing_is_said_before_any_work(tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    dataset = write_jsonl(tmp_path / "d.jsonl", [row("a", image="name")])
    refused = seagent("run", "--dataset", dataset, *arguments, "--json", status=status)
    assert message in refused.stderr
    assert refused.stdout == ""
    assert not (tmp_path / "home/store/runs").exists()
