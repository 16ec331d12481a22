"""`seagent mine` on real histories, and what its rows then do."""

import json
import re
from pathlib import Path

import pytest

import seagent as api
from tests.support.commands import read_jsonl, seagent, seagent_json, served, write_jsonl
from tests.support.github import error
from tests.support.histories import TEST_COMMAND, History, feature
from tests.support.pages import get
from tests.support.tasks import row


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setenv("SEAGENT_SANDBOX", "local")
    monkeypatch.chdir(tmp_path)
    return History(tmp_path / "remote" / "owner" / "name")


def mine(repo, *options, command=TEST_COMMAND):
    return "mine", "--repo", repo, "--output=tasks.jsonl", "--test-command", command, *options


def refusal(*arguments, status=2):
    return " ".join(seagent(*arguments, status=status).stderr.split())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_history_becomes_tasks_that_grade_and_only_new_commits_are_mined_again(
    history, tmp_path, monkeypatch
):
    expected = {}
    odd = {"tests/data/odd.bin": b"\0\xff", "lib/notes.txt": b"caf\xe9\r\n"}
    squashed = "Add a, which users have wanted for a very long time (#7)\n\nSigned-off-by: A <a@b>"
    expected[first := history.change(squashed, feature("a") | odd)] = "task"
    history.change("Only docs", {"README": "words"})
    source, tests = ({path: text} for path, text in feature("b").items())
    history.branch("request", ("Write b", source), ("Test b", tests))
    expected[merged := history.merge("request", "Merge pull request #8 from x/y\n\nAdd b")] = "task"
    picked, second = history.branch("stable", ("Add c", feature("c")), ("Add d", feature("d")))
    expected |= {history.change("Add c to main", feature("c")): "task", picked: "duplicate"}
    expected[second] = "task"
    history.merge("stable", "Merge branch 'stable'")
    source, tests = ({path: text} for path, text in feature("e").items())
    base = history.git("rev-parse", "HEAD")
    history.change("Write e", source, "2024-12-01T00:00:00Z")
    expected[rebased := history.change("Test e", tests, "2024-12-01T00:00:00Z", 1)] = "task"
    expected[undone := history.change("Add f", feature("f"))] = "reverted"
    history.git("revert", "--no-commit", undone)
    expected[history.change(f"Undo f\n\nThis reverts commit {undone}.", {})] = "revert"
    expected[history.change("Huge", feature("g") | {"lib/big.sh": ":\n" * 501})] = "too_large"
    tidy = {"lib/old.sh": "old() { true; }\n", "tests/more.txt": "again: old\n"}
    expected[history.change("Tidy", tidy)] = "no_target"
    expected[blocked := history.change("Add h", feature("h") | {"tests/setup.sh": "h\n"})] = "task"

    untouched = contents(history.path)
    report = seagent_json(*mine(history.path, "--repeat=1"))
    assert {each["fix_commit"]: each["result"] for each in report["candidates"]} == expected
    assert contents(history.path) == untouched
    funnel = report["funnel"]
    assert funnel["changes"] == sum(funnel.values()) - funnel["changes"] == 12
    (tidied,) = (each for each in report["candidates"] if each["result"] == "no_target")
    assert ">>>>> before-1" in Path(tidied["artifacts"]["test_output.txt"]).read_text()

    rows = {each["fix_commit"]: each for each in read_jsonl("tasks.jsonl")}
    assert rows[first]["problem_statement"].startswith(
        f"{squashed.partition(' (#')[0]}\n\nThe tests"
    )
    assert (rows[first]["instruction_source"], rows[first]["flags"]) == ("pull_request", [])
    assert (rows[rebased]["instruction_source"], rows[rebased]["flags"]) == ("commits", ["thin"])
    assert rows[first]["created_at"] == "2025-01-02T00:00:00Z"
    assert rows[first]["PASS_TO_PASS"] == ["tests/old.txt::still works"]
    assert "odd.bin" in rows[first]["test_patch"]
    assert rows[merged]["problem_statement"].startswith("Add b\n\nWrite b\n\nTest b")
    assert rows[rebased]["base_commit"] == base
    assert rows[blocked]["FAIL_TO_PASS"] == ["tests/h.txt::it works"]

    newest = history.change("Add i", feature("i"))
    again = seagent_json(*mine(history.path, "--repeat=1"))["candidates"]
    assert [c["fix_commit"] for c in again if c["test_runs"] and not c["cached"]] == [newest]
    assert read_jsonl("tasks.jsonl")[:-1] == list(rows.values())
    shown = seagent("report", report["run_id"]).stdout
    assert re.search(r"^duplicate +1 +7 ", shown, re.MULTILINE)
    with served("ui") as ui:
        page = f"http://{ui.address}/runs/{report['run_id']}"
        assert "6 tasks from 11 candidates among 12 changes" in get(page).text
        assert "before-1" in get(f"{page}/instance?id={tidied['instance_id']}").text
        assert "6 matching" in get(f"{page}?outcome=task").text
        task = get(f"{page}/instance?id={rows[first]['instance_id']}").text
        assert rows[first]["FAIL_TO_PASS"][0] in task.partition("Tests to fix")[2]

    # Elsewhere, the clone has another path.
    history.path.rename(tmp_path / "name")
    monkeypatch.setenv("SEAGENT_REPOS", str(tmp_path))
    with api.connect() as client:
        assert client.run("tasks.jsonl", predictions="gold").strict_resolved == 7
        unfixed = client.run("tasks.jsonl", predictions="none", since="2025-01-15")
        assert [each.outcome for each in unfixed.instances if each.failed_tests] == ["unresolved"]
        assert (unfixed.total, unfixed.resolved) == (2, 0)
        with client.episode("tasks.jsonl", rows[first]["instance_id"]) as episode:
            assert episode.run("git log --all --format=%H").output.strip() == history.start
            episode.write("tests/setup.sh", b"a() { true; }\n")
            cheated = episode.grade()
            assert (cheated.resolved, cheated.reward) == (True, 0)
            episode.write("lib/a.sh", b"a() { :; }\n")
            episode.write("tests/a.txt", b"mine: false\n")
            assert episode.grade().reward == 1


def test_bad_input_stops_early_with_its_cause_and_remedy(history, tmp_path):
    for name in "abcde":
        history.change(f"Add {name}", feature(name))
    history.change("Only docs", {"README": "words"})
    history.git("clone", "--quiet", "--depth=2", f"file://{history.path}", tmp_path / "shallow")
    history.git("clone", "--quiet", history.path, tmp_path / "installed")
    assert "git fetch --unshallow" in refusal(*mine("./shallow"))
    assert "the range is empty" in refusal(*mine(history.path, "--since=2026-01-01"))
    assert "none touches both source and tests" in refusal(*mine(history.path, "--commits=HEAD~.."))
    assert "such as 2026-06-01" in refusal(*mine(history.path, "--since=June"))

    runs = tmp_path / "runs"
    lacking = "echo \"ModuleNotFoundError: No module named 'yaml'\""
    elsewhere = TEST_COMMAND.replace("lib/", f"{tmp_path}/installed/lib/")
    for command, cause in {
        "true": "It must write JUnit XML there",
        lacking: "lack a dependency (No module named 'yaml')",
        elsewhere: "the tests do not use the checkout",
    }.items():
        runs.write_text("")
        counting = f"echo >>{runs}\n{command}"
        assert cause in refusal(*mine(history.path, command=counting), status=1)
        assert len(runs.read_text()) <= 6
    assert not Path("tasks.jsonl").exists()


def test_a_fault_drops_no_candidate_and_is_tried_again(history, tmp_path):
    history.change("Add a", feature("a"))
    history.change("Add b", feature("b"))
    (trouble := tmp_path / "trouble").touch()
    killed = f"[ -e lib/b.sh -o -e tests/b.txt -o ! -e {trouble} ] || kill -9 $$\n{TEST_COMMAND}"
    options = mine(history.path, "--repeat=1", "--retries=0", command=killed)
    report = seagent_json(*options, status=1)
    assert [each["result"] for each in report["candidates"]] == ["infra_error", "task"]
    trouble.unlink()
    assert [each["cached"] for each in seagent_json(*options)["candidates"]] == [False, True]


def test_the_instruction_is_the_issue_as_it_stood_or_a_models(history, github, model):
    early, late = "2024-12-01T00:00:00Z", "2025-06-01T00:00:00Z"
    github.open_issue("[fixed] No a", "See lib/a.sh", created_at=early, updated_at=late)
    for text, written in {"It is b too": early, "The fix is one line": late}.items():
        github.comment(1, text)
        github.comments[1][-1]["updated_at"] = written
    github.open_issue("Add a", "Fixes #1", pull_request={})
    github.open_issue("Add b", "It was lacking.<!-- a template -->", pull_request={})
    for name, number in (("a", 2), ("b", 3), ("c", 99)):
        history.change(f"Add {name} (#{number})", feature(name))
    bodies = [
        {"editedAt": late, "diff": "See lib/a.sh"},
        {"editedAt": early, "diff": "It lacks a."},
    ]
    titles = [{"createdAt": late, "previousTitle": "No a"}]
    edits = {"userContentEdits": {"nodes": bodies}, "timelineItems": {"nodes": titles}}
    github.edits[1] = edits

    github.troubles.append(("GET", error(401, "Bad credentials")))
    options = mine("owner/name", "--repeat=1", "--parallelism=1")
    assert seagent_json(*options, status=1)["funnel"]["infra_error"] == 1
    seagent(*options)
    found = [
        (each["instruction_source"], each["problem_statement"].partition("\n\nThe tests")[0])
        for each in read_jsonl("tasks.jsonl")
    ]
    assert found == [
        ("issue", "No a\n\nIt lacks a.\n\nmona wrote:\n\nIt is b too"),
        ("pull_request", "Add b\n\nIt was lacking."),
        ("pull_request", "Add c"),
    ]

    model.script = lambda messages: (
        f"About {json.loads(messages[1]['content'])['authors_text'][:5]}"
    )
    report = seagent_json(*options, "--model=scripted")
    assert report["usage"]["calls"] == 3
    written = read_jsonl("tasks.jsonl")[1]
    assert (written["instruction_source"], written["problem_statement"][:11]) == (
        "model",
        "About Add b",
    )


def test_since_selects_by_date_in_any_family(history, tmp_path):
    dates = {"a": "2025-05-31T23:59:59Z", "b": "2025-06-01 02:00:00+02:00", "c": 1_750_000_000_000}
    rows = [row(name, created_at=date) for name, date in dates.items()]
    with api.connect() as client:
        dated = write_jsonl(tmp_path / "dated.jsonl", rows)
        report = client.run(dated, predictions="gold", since="2025-06-01")
        assert [each.instance_id for each in report.instances] == ["b", "c"]
        with pytest.raises(api.SeagentError, match="The newest is of 2025-06-15"):
            client.run(dated, predictions="gold", since="2026-01-01")
        undated = write_jsonl(tmp_path / "undated.jsonl", [*rows, row("d")])
        with pytest.raises(api.SeagentError, match="no date in created_at for d"):
            client.run(undated, predictions="gold", since="2025-06-01")
