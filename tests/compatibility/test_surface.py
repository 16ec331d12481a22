"""surface.txt pins what programs may rely on. `make surface` adds to it, and never takes away."""

import os
from pathlib import Path

import pytest

from tests.compatibility import scenario, surface
from tests.support.commands import seagent, seagent_json, served
from tests.support.histories import TEST_COMMAND, History, feature
from tests.support.pages import get

PINNED = Path(__file__).with_name("surface.txt")
GONE = """A program written against a release must keep working in every later one, but these
lines of tests/compatibility/surface.txt no longer hold. Bring them back; a new name can stand
beside the old. Delete a line by hand only if no release had it, or if no program can tell, as
when an argument becomes optional."""
NEW = "These are new. If they are meant to be kept in every later release, run `make surface`."


@pytest.fixture
def documents(repo, model, tmp_path, monkeypatch):
    """What each command prints for --json, on inputs that leave as little empty as they can."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEAGENT_SANDBOX", "local")
    monkeypatch.delenv("SEAGENT_EMBEDDING_MODEL")
    commit, found = repo.commit(scenario.FILES), []
    tasks = "--dataset", scenario.dataset(Path("tasks.jsonl"), commit, ["right"])
    suite = scenario.suite(Path("suite.json"), "main")
    Path("issue").write_text(scenario.ISSUE)
    Path("answer").write_text(scenario.ANSWER)
    here = "--repo=owner/name"

    def record(command, *arguments):
        found.append((command, seagent_json(*command.split(), *arguments)))

    model.script = scenario.agent
    patches = scenario.predictions(Path("predictions.jsonl"), {"right": scenario.GOLD})
    record("run", *tasks, "--predictions", patches, "--run-id=given")
    record("run", *tasks, "--strategy=agent", "--attempts=2", "--run-id=solved")
    record("resume", "given")
    record("report", "solved")
    record("export", "given", "exported", "--format=official")
    record("regrade", "exported", *tasks)
    record("diff", "solved", "given")
    record("validate", *tasks)
    record("upload", "predictions", patches)
    record("images list", *tasks, "--mirror=mirror.example.com")
    record("images build", *tasks)
    record("convert", *tasks, "--to=harbor", "converted")
    (history := History(tmp_path / "history")).change("Add a function", feature("new"))
    mining = f"--repo={history.path}", f"--test-command={TEST_COMMAND}", "--repeat=1"
    record("mine", *mining, "--output=mined.jsonl")

    model.script = lambda _: scenario.EDIT
    record("localize", here, "--issue=issue")
    record("suggest", here, "--issue=issue", "--sandbox=local", "--test-command=true")

    model.script = scenario.assistant_and_judge
    record("ask", here, "What is the greeting?")
    record("qa check", here, "--answer=answer")
    record("qa lint", suite)
    record("qa run", suite, "--judge-model=scripted", "--run-id=asked")
    model.script = lambda _: "I do not know."
    seagent("qa", "run", suite, "--run-id=again")
    record("diff", "asked", "again")

    seagent("project", "add", "owner/name", "--no-clone")
    for command in ("project list", "runs", "doctor", "gc"):
        record(command)
    return found


def test_nothing_is_taken_away_and_nothing_added_unawares(documents):
    with_json = {
        name.removeprefix("seagent ")
        for name, command in surface.commands().items()
        if any("--json" in each.opts for each in command.params)
    }
    assert with_json == {name for name, _ in documents}, "`documents` must run each of them"

    lines = surface.declared()
    for name, document in documents:
        shared = name in ("run", "resume", "regrade")  # they end with the run's report
        lines.update(surface.keys(f"json {'report' if shared else name} ", document))
    with served("ui") as ui:  # no router has this one
        if get(f"http://{ui.address}/healthz").status == 200:
            lines.add("http ui GET /healthz needs nothing")

    pinned = set(PINNED.read_text().splitlines())
    if gone := sorted(pinned - lines):
        pytest.fail("\n".join([GONE, *gone]), pytrace=False)
    if os.environ.get("PIN_ADDITIONS"):
        PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)))
    elif new := sorted(lines - pinned):
        pytest.fail("\n".join([NEW, *new]), pytrace=False)
