"""What users install is whole: it works with no checkout in sight."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.agents import Registry, fixing
from tests.support.commands import ROOT, outcomes, read_jsonl
from tests.support.servers import oracle


@pytest.fixture
def pythons(setting, tmp_path, monkeypatch):
    """Those that have seagent from a wheel or a git URL. Each finds only its own copy."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    found = setting("INSTALLED").split()
    for python in found:
        where = [python, "-c", "import seagent; print(seagent.__file__)"]
        file = Path(subprocess.check_output(where, text=True).strip())
        assert file.resolve().is_relative_to(Path(python).parents[1].resolve())
    return found


@pytest.fixture
def run_each(pythons, engine, tmp_path, monkeypatch):
    """Return the reports of `seagent run` from each install."""

    def run(python, arguments):
        # With one home, the second install would reuse the first one's verdicts and agents.
        monkeypatch.setenv("SEAGENT_HOME", str(tmp_path / f"home-{pythons.index(python)}"))
        command = [Path(python).with_name("seagent"), "run", *arguments, "--retries=0", "--json"]
        return json.loads(subprocess.check_output(command))

    return lambda *arguments: [run(python, arguments) for python in pythons]


@pytest.fixture
def task(rows, image):
    return next(row for row in rows if row["image"] == image)


def test_an_installed_seagent_runs_the_demo(pythons, demo, model, tmp_path):
    model.script = oracle(read_jsonl(demo / "tasks.jsonl"))
    shutil.copytree(ROOT / "examples/demo", tmp_path / "example")
    for python in pythons:
        shown = subprocess.check_output([python, "example/run.py", "out"], text=True)
        assert "1 no_apply, 1 resolved, 1 unresolved" in shown
        assert "resolved 3 of 3" in shown


def test_it_grades_a_swe_bench_task(run_each, dataset, task):
    name = task["instance_id"]
    for report in run_each(f"--dataset={dataset}", f"--instance={name}", "--predictions=gold"):
        assert (outcomes(report), report["instances"][0]["cached"]) == ({name: "resolved"}, False)


def test_it_runs_harbor_tasks(run_each, image, tmp_path, monkeypatch):
    monkeypatch.setenv("SEAGENT_IMAGE_REWRITES", json.dumps({"debian:12-slim": image}))
    shutil.copytree(ROOT / "examples/harbor", tmp_path / "tasks")
    for report in run_each("--dataset=tasks", "--predictions=gold"):
        assert (report["rewarded"], report["mean_reward"]) == (2, 1)


def test_it_runs_a_bundled_agent(run_each, dataset, task, model, packages, monkeypatch):
    """As in any run, the agent's container has no network and none of our environment."""
    model.script = fixing("codex", [task])
    with Registry(packages.glob("*.tgz")) as registry:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", registry.url)
        chosen = f"--dataset={dataset}", f"--instance={task['instance_id']}"
        reports = run_each(*chosen, "--agent=codex")
    for report in reports:
        assert outcomes(report) == {task["instance_id"]: "resolved"}
    assert sum(report["usage"]["calls"] for report in reports) == len(model.requests) > 0
