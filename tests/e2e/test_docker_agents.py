"""The bundled agents themselves, in containers with no network, against a scripted model."""

import json
import subprocess
import threading
from pathlib import Path

import pytest

from tests.support.agents import SHELLS, Registry, agent_file, fixing
from tests.support.commands import finish, seagent_json, start, until

VALIDATE = """
import sys
from harbor.models.trajectories import Trajectory
for file in sys.argv[1:]:
    Trajectory.model_validate_json(open(file).read())
"""


@pytest.fixture
def two(one_of_each):
    return sorted(one_of_each, key=lambda row: row["repo"])[1:3]


@pytest.mark.parametrize("agent", SHELLS)
def test_a_bundled_agent_resolves_two_tasks(
    engine, dataset, two, model, packages, setting, monkeypatch, agent
):
    model.script = fixing(agent, two)
    instances = [f"--instance={row['instance_id']}" for row in two]
    with Registry(packages.glob("*.tgz")) as registry:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", registry.url)
        monkeypatch.setenv("PIP_FIND_LINKS", str(packages))
        report = seagent_json(
            "run", "--dataset", dataset, *instances, "--agent", agent, "--retries=0"
        )
    assert (report["resolved"], report["usage"]["calls"]) == (2, len(model.requests))
    assert (report["usage"]["input_tokens"], report["usage"]["output_tokens"]) == (
        sum(model.counted),
        10 * len(model.requests),
    )
    files = [each["artifacts"]["trajectory.json"] for each in report["instances"]]
    subprocess.run([setting("HARBOR"), "-c", VALIDATE, *files], check=True)
    for instance, file in zip(report["instances"], files, strict=True):
        steps = json.loads(Path(file).read_text())["steps"]
        (seen, *_) = (step["observation"]["results"][0] for step in steps if "observation" in step)
        assert ("in-testbed42" in seen["content"], instance["reason"]) == (True, None)
        assert any("web_search" in each for each in instance["warnings"]) == (agent == "codex")
    assert '"web_search"' not in json.dumps([each.get("tools") for each in model.requests])


def test_a_live_sandbox_and_the_records_hold_no_key(
    engine, dataset, two, model, monkeypatch, tmp_path
):
    model.key, searched = "sk-the-real-key", threading.Event()
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, model.key)
    model.script = lambda said: "env" if len(said) == 1 else searched.wait() and "exit"
    process = start(
        *("run", "--dataset", dataset, f"--instance={two[0]['instance_id']}", "--json"),
        *("--agent", agent_file(tmp_path / "mine")),
    )
    try:
        until(lambda: len(model.requests) == 2, seconds=300)
        (container,) = map(engine.containers.get, engine.ours())
        places = "/proc/[0-9]*/{environ,cmdline} /seagent /tmp /root /etc /testbed /var /run"

        def found(pattern):
            return container.exec_run(
                ["bash", "-c", f"grep -rlsa -D skip '{pattern}' {places}"]
            ).output

        assert b"environ" in found("OPENAI_API_KE[Y]=seagent-")
        assert (found("sk-the-rea[l]"), model.key in json.dumps(container.attrs)) == (b"", False)
        assert container.exec_run("ls /sys/class/net").output == b"lo\n"
        assert b"Read-only" in container.exec_run("touch /seagent/agent/mine").output
    finally:
        searched.set()
    assert model.key not in str(finish(process))
    records = (file for file in (tmp_path / "home/store").rglob("*") if file.is_file())
    assert not any(model.key.encode() in file.read_bytes() for file in records)
