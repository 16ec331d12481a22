"""Has seagent fill a SEAGENT_HOME, and keeps it for every later release to open.

    python -m tests.compatibility.make_home NAME

writes homes/NAME.tar.xz, and homes/NAME.json with its list of files and what seagent said of it.
"""

import asyncio
import json
import os
import shutil
import signal
import sys
import tarfile
import threading
from pathlib import Path

import seagent as api
from seagent.core.settings import load_settings
from seagent.evaluation.cache import VerdictCache
from seagent.store import Store
from seagent.v1 import execution_pb2 as execution
from tests.compatibility import scenario
from tests.support.commands import finish, seagent, seagent_json, served, start, until
from tests.support.embedders import Letters
from tests.support.github import SECRET, TOKEN, GitHub, deliver, error
from tests.support.repos import IDENTITY, Repo
from tests.support.servers import ScriptedModel, free_port

HOMES = Path(__file__).with_name("homes")
# Records and logs hold paths, so these must say nothing of the machine.
FOLDER = Path("/tmp/seagent-example")
HOME = FOLDER / "home"
GIT_URL = f"file://{FOLDER}/remote/{{owner}}/{{name}}"

TRIAL = execution.Execution(task={"image": "task:1", "fail_to_pass": ["a"]}, patch_sha256="0" * 64)
VERDICT = execution.Verdict(
    outcome=execution.OUTCOME_RESOLVED, image_digest="sha256:1", grader_version="1"
)

_HOLD = FOLDER / "hold"
_WAIT = f"while [ -e {_HOLD} ]; do sleep 1; done"


def verdict_cache(store):
    """No command can fill or ask it without Docker, since a key holds an image's digest."""
    return VerdictCache(store, execution.CheckSandboxResponse(grader_version="1"))


def _graded_runs(commit):
    tasks = scenario.dataset(Path("tasks.jsonl"), commit, [*scenario.PATCHES, "unsubmitted"])
    patches = scenario.predictions(Path("predictions.jsonl"))
    seagent("run", "--dataset", tasks, "--predictions", patches, "--run-id=predictions")
    seagent("export", "predictions", "exported", "--format=official")
    seagent("regrade", "exported", "--dataset", tasks, "--run-id=regraded")

    slow = scenario.dataset(Path("slow.jsonl"), commit, ["slow"], before=_WAIT)
    _HOLD.touch()
    seagent("run", "--dataset", slow, "--predictions=gold", "--timeout=3", "--run-id=retried")
    _HOLD.unlink()
    seagent("resume", "retried", "--retry=test_timeout")


def _model_runs(commit, model):
    run = "run", "--dataset", scenario.dataset(Path("one.jsonl"), commit, ["one"])
    model.script = scenario.agent
    seagent(*run, "--strategy=agent", "--attempts=2", "--run-id=solver")
    seagent(*run, "--stop-after=localize", "--method=hybrid", "--run-id=localization")
    model.script = scenario.assistant_and_judge
    suite = scenario.suite(Path("suite.json"), commit)
    seagent("qa", "run", suite, "--judge-model=scripted", "--run-id=questions")


def _interrupted_run(commit, model):
    """Kill it with an instance finished, one in its tests, one half solved and one untouched."""
    tasks = Path("interrupted.jsonl")
    waits = {"1-finished": "", "2-solved": _WAIT, "3-begun": "", "4-untouched": ""}
    tasks.write_text(
        "".join(
            scenario.dataset(tasks, commit, [name], before=wait).read_text()
            for name, wait in waits.items()
        )
    )
    killed = threading.Event()

    def script(messages):
        if "3-begun" in messages[1]["content"] and len(messages) > 2:
            killed.wait()
        return scenario.agent(messages)

    model.script = script
    _HOLD.touch()
    options = "--strategy=agent", "--parallelism=1", "--run-id=interrupted"
    process = start("run", "--dataset", tasks, *options)
    awaited = "results/1-finished", "solutions/2-solved", "replies/3-begun/000000"
    until(lambda: all((HOME / "store/runs/interrupted" / each).exists() for each in awaited))
    process.kill()
    killed.set()
    _HOLD.unlink()
    finish(process, -signal.SIGKILL)


async def _cached_verdict():
    store = Store(load_settings())
    await store.write("log", b"PASSED a\n")
    await verdict_cache(store).remember(TRIAL, VERDICT, "log")
    await store.delete("log")


def _project(commit, model, github):
    """Leave one issue answered, and an answer to another that is paid for but not posted."""
    seagent("project", "add", "owner/name", "--source-folder=src", "--monthly-budget=5")
    model.script = lambda _: scenario.EDIT
    api.evaluate("owner/name", "name-1", scenario.ISSUE, commit)
    api.create_vector_store(HOME / "projects/owner/name/repo", HOME / "own.db", Letters(), commit)
    with served("github") as agent:
        deliver(agent.address, github.open_issue(scenario.ISSUE))
        until(lambda: github.answers(1))
        github.troubles = [("POST", error(403, "secondary rate limit", retry_after=3600))]
        deliver(agent.address, github.open_issue(scenario.ISSUE))
        until(lambda: "rate limit" in agent.log())


def _fill():
    """Return what the tests need to know of the home."""
    repo = Repo(FOLDER / "remote/owner/name")
    commit = repo.commit(scenario.FILES)
    with ScriptedModel() as model, GitHub(FOLDER / "remote") as github:
        os.environ.update(OPENAI_BASE_URL=model.base_url, GITHUB_API_URL=github.api_url)
        _graded_runs(commit)
        _model_runs(commit, model)
        _interrupted_run(commit, model)
        _project(commit, model, github)
    asyncio.run(_cached_verdict())
    files = {
        "dataset": scenario.dataset(Path("uploaded.jsonl"), commit, ["uploaded"]),
        "predictions": scenario.predictions(Path("its.jsonl"), {"uploaded": scenario.GOLD}),
    }
    runs = [run["run_id"] for run in seagent_json("runs")["runs"]]
    return {
        "commit": commit,
        "uploads": {
            kind: seagent_json("upload", kind, file)["uri"] for kind, file in files.items()
        },
        "projects": seagent_json("project", "list"),
        "reports": {run: seagent_json("report", run) for run in runs},
        "files": sorted(str(file.relative_to(HOME)) for file in HOME.rglob("*") if file.is_file()),
    }


def _isolate():
    paths = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    os.environ.clear()
    os.environ.update(
        IDENTITY,
        **paths,
        HOME=str(FOLDER),
        TMPDIR=str(FOLDER),
        GIT_TEMPLATE_DIR="",  # no sample hooks
        HF_ENDPOINT=f"http://127.0.0.1:{free_port()}",
        GITHUB_TOKEN=TOKEN,
        GITHUB_WEBHOOK_SECRET=SECRET,
        SEAGENT_HOME=str(HOME),
        SEAGENT_GIT_URL=GIT_URL,
        SEAGENT_SANDBOX="local",
        SEAGENT_MODEL="scripted",
        SEAGENT_EMBEDDING_MODEL="scripted-embedder",
        SEAGENT_PRICES='{"scripted": {"input": 1, "output": 8}}',
    )
    os.chdir(FOLDER)


def _ownerless(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(name):
    archive = HOMES / f"{name}.tar.xz"
    if archive.exists():
        sys.exit(f"{archive} stands for what users have stored. Add a home under another name.")
    FOLDER.mkdir()
    try:
        _isolate()
        known = _fill()
        with tarfile.open(archive, "w:xz") as packed:
            packed.add(HOME, ".", filter=_ownerless)
        (HOMES / f"{name}.json").write_text(f"{json.dumps(known, indent=1)}\n")
    finally:
        shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main(*sys.argv[1:])
