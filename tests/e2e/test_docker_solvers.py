"""Both strategies, and someone else's agent, on real instances in their own images."""

import io
import json
import re
import signal
import threading
from pathlib import Path

import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.sdk.workspaces import fresh_workspace
from seagent.v1.execution_pb2 import ExecutionKey, OpenWorkspaceRequest
from tests.support import scripts
from tests.support.commands import ROOT, finish, seagent_json, start, until
from tests.support.offline import run_offline
from tests.support.servers import call, edit, edits_from_patch

pytestmark = pytest.mark.usefixtures("engine")

# As in the published images, HEAD is a set-up commit past the base, and the tree has more changes.
PLANT = """FROM {image}
RUN cd /testbed && git config user.name a && git config user.email a@b && git tag -a old -m old \\
 && echo set-up >>setup.py && git commit -qam set-up && home=$(git rev-parse HEAD) \\
 && plant() {{ echo "THE FIX $1" >>setup.py && git commit -qam "THE FIX $1"; }} \\
 && git checkout -qb later && plant branch && git checkout -q $home \\
 && plant tag && git tag -a new -m 'THE FIX' && git checkout -q $home \\
 && git gc -q && plant reflog && git checkout -q $home \\
 && echo 'THE FIX stash' >>setup.py && git stash -q \\
 && echo 'THE FIX loose' | git hash-object -w --stdin && echo uncommitted >>setup.py
"""


@pytest.fixture
def small(rows):
    return next(row for row in rows if row["repo"] == "pallets/flask")


def only(*rows):
    return [f"--instance={row['instance_id']}" for row in rows]


async def test_a_workspace_cannot_reach_a_fix_in_its_image(engine, small):
    image = engine.images.build(fileobj=io.BytesIO(PLANT.format(**small).encode()), rm=True)[0]
    everything = "cd /testbed; git cat-file --batch-all-objects --batch | grep -a 'THE FIX'"
    planted = engine.containers.run(
        image.id, ["bash", "-c", everything], remove=True, network_mode="none"
    )
    assert all(word in planted for word in (b"branch", b"tag", b"reflog", b"stash", b"loose"))
    request = OpenWorkspaceRequest(key=ExecutionKey(run_uid="planted"), image=image.id)
    async with (
        stack.embedded(load_settings(), ["execution"]) as stubs,
        fresh_workspace(stubs.execution, request) as workspace,
    ):

        async def said(command):
            return (await workspace.run(command)).output.decode().split()

        ours = "git --git-dir=/seagent/base cat-file --batch-all-objects --batch"
        assert await said(everything.replace("FIX", "F[I]X")) == []
        assert (
            await said(f"{ours} | grep -a 'THE F[I]X'; grep -rl 'THE F[I]X' /testbed /seagent")
            == []
        )
        assert await said(
            "git log --all --reflog --format=%s | wc -l; git describe --abbrev=0"
        ) == ["2", "old"]
        assert await said("git status --porcelain; ls /sys/class/net") == ["M", "setup.py", "lo"]
        assert await said("python -c 'import flask; print(flask.__file__)'") == [
            "/testbed/src/flask/__init__.py"
        ]
        await workspace.run("echo mine >>setup.py")
        assert (await workspace.diff())[0].endswith(b" set-up\n uncommitted\n+mine\n")


@pytest.mark.parametrize(
    ("option", "replies"),
    [("--strategy=agent", scripts.agent_replies), ("--samples=3", scripts.pipeline_replies)],
    ids=["agent", "pipeline"],
)
def test_a_strategy_resolves_real_tasks(dataset, one_of_each, model, option, replies):
    rows = sorted(one_of_each, key=lambda row: row["repo"])[1:3]
    model.script = scripts.each_in_turn(rows, replies)
    report = seagent_json("run", "--dataset", dataset, *only(*rows), option, "--command-seconds=2")
    assert (report["resolved"], report["strict_resolved"]) == (2, 2)
    for instance in report["instances"]:
        assert (instance["faults"], instance["usage"]["calls"]) == (
            0,
            7 if "agent" in option else 5,
        )
        patch = Path(instance["artifacts"]["patch.diff"]).read_text()
        assert ("reproduce.py" in patch) == ("agent" in option)


@pytest.mark.parametrize("strategy", ["agent", "pipeline"])
def test_every_api_gives_the_same_patch_and_pays_once_through_a_kill(
    dataset, small, model, strategy
):
    first, last = {
        "agent": (
            call("bash", command=scripts.apply_command(small)),
            call("submit", explanation=""),
        ),
        "pipeline": ("Let me think.", edits_from_patch(small["patch"])),
    }[strategy]
    patches, hold = set(), threading.Event()
    for api in ("chat", "responses", "messages"):
        hold.clear()
        model.requests.clear()
        model.script = lambda said: first if len(said) == 2 else hold.wait() and last
        command = (
            "run",
            "--dataset",
            dataset,
            *only(small),
            f"--strategy={strategy}",
            f"--api={api}",
        )
        process = start(*command)
        until(
            lambda: len(model.requests) == 2 and seagent_json("runs")["runs"][0]["usage"]["calls"]
        )
        process.kill()
        finish(process, -signal.SIGKILL)
        hold.set()
        report = seagent_json(*command)
        assert (report["resolved"], report["usage"]["calls"], len(model.requests)) == (1, 2, 3)
        assert report["provenance"]["api"] == api
        patches.add(Path(report["instances"][0]["artifacts"]["patch.diff"]).read_bytes())
    assert len(patches) == 1


@pytest.mark.parametrize(
    ("option", "api"),
    [
        ("--samples=2", "chat"),
        *(("--strategy=agent", a) for a in ("chat", "responses", "messages")),
    ],
)
def test_a_strategy_with_a_real_model_server(dataset, rows, setting, monkeypatch, option, api):
    monkeypatch.setenv("OPENAI_BASE_URL", setting("MODEL_URL"))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", setting("MODEL_URL"))
    monkeypatch.setenv("SEAGENT_MODEL_API", api)
    shortest = min(rows, key=lambda row: len(row["problem_statement"]))
    report = seagent_json(
        *("run", "--dataset", dataset, *only(shortest), "--model", setting("MODEL"), option),
        *("--context-tokens", 500, "--reply-tokens", 20, "--max-steps", 2),
    )
    assert (report["state"], report["infra_errors"]) == ("complete", 0)
    assert report["usage"]["input_tokens"] > 300
    assert (report["provenance"]["api"], report["instances"][0]["warnings"]) == (api, [])
    trajectory = json.loads(
        Path(report["instances"][0]["artifacts"]["trajectory.json"]).read_text()
    )
    assert trajectory["steps"][2]["source"] == "agent"


def test_suggest_tests_its_patch_in_the_users_image(repo, small, model, tmp_path):
    (tmp_path / "issue").write_text("The greeting is misspelt")
    model.script = [edit("greet.py", '    return "helo"', '    return "hello"')]
    found = seagent_json(
        *("suggest", "--repo", repo.path, "--issue", tmp_path / "issue", "--image", small["image"]),
        "--test-command=pwd; ls *.py; grep hello greet.py",
    )
    assert found["tests"]["output"] == 'Exit status 0.\n/testbed\ngreet.py\n    return "hello"'


def test_mini_swe_agent_resolves_a_task(dataset, small, setting, tmp_path):
    script = [
        call("bash", command=scripts.apply_command(small)),
        call("bash", command="git diff >patch.txt"),
        call("bash", command="echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && cat patch.txt"),
    ]
    environment = {
        "OPENAI_API_KEY": "none",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # else it is downloaded
        "MSWEA_COST_TRACKING": "ignore_errors",
    }
    run = "run", "--dataset", dataset, *only(small), "--strategy=external", "--run-id=mini"
    client = start(*run, "--json")
    address = re.search(r"unix:\S+", client.stderr.readline())[0]
    example = ROOT / "examples/agents/mini_swe_agent.py"
    command = [setting("MINI"), example, address, "mini", "openai/scripted"]
    run_offline(command, script, environment, tmp_path)
    report = json.loads(finish(client).stdout)
    assert (report["resolved"], report["usage"]["calls"]) == (1, 3)
