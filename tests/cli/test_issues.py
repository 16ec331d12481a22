import pytest

from tests.support.commands import seagent, seagent_json
from tests.support.servers import edit


@pytest.fixture
def asking(repo, tmp_path):
    (tmp_path / "issue.md").write_text("The greeting is misspelt\n\nSee `greeting`.\n")
    return "--repo", repo.path, "--issue", tmp_path / "issue.md"


def test_localize_gives_the_same_answer_however_the_issue_is_saved(asking):
    found = seagent_json("localize", *asking)
    assert found["files"][0]["path"] == "greet.py"
    assert (
        found["symbols"][0].items() >= {"name": "greeting", "start_line": 1, "end_line": 2}.items()
    )
    windows = "\r\n" + asking[-1].read_text().replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        asking[-1].write_bytes(windows.encode(encoding))
        assert seagent_json("localize", *asking) == found


def test_an_unknown_commit_is_bad_input(asking):
    refused = seagent("localize", *asking, "--commit", "nowhere", status=2)
    assert "no commit, branch or tag nowhere" in refused.stderr


def test_what_suggest_prints_can_be_piped_to_git_apply(asking, repo, model, tmp_path):
    model.script = [
        "A typo.\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n\n"
        + edit("greet.py", '    return "helo"', '    return "hello"')
    ]
    printed = seagent("suggest", *asking, "--output", tmp_path / "out").stdout
    assert printed.startswith("A typo.\n")
    assert (tmp_path / "out/change_suggestions.md").read_text().startswith("A typo.\n--- a/x")
    assert repo.git("status", "--porcelain") == ""
    repo.git("apply", input=printed.encode())
    assert "hello" in (repo.path / "greet.py").read_text()


def test_no_patch_is_a_failure(asking, model):
    model.script = lambda _: "No idea."
    found = seagent_json("suggest", *asking, status=1)
    assert (found["patch"], found["explanation"], found["usage"]["calls"]) == (
        None,
        "No idea.\n",
        3,
    )


@pytest.mark.parametrize(("wanted", "status"), [("hello", 0), ("goodbye", 1)])
def test_a_test_command_checks_the_patch(asking, model, wanted, status):
    model.script = [edit("greet.py", '    return "helo"', '    return "hello"')]
    command = "suggest", *asking, f"--test-command=grep {wanted} greet.py"
    assert "needs a sandbox" in seagent(*command, status=2).stderr
    found = seagent_json(*command, "--sandbox=local", status=status)
    assert (found["tests"]["passed"], "hello" in found["patch"]) == (not status, True)


def test_an_issue_that_is_not_utf_8_is_read_with_a_warning(asking):
    asking[-1].write_bytes("The greeting\n\nis \u201chelo\u201d".encode("cp1252"))
    done = seagent("localize", *asking)
    said = " ".join(done.stderr.split())
    assert "not valid UTF-8, so some characters are lost, the first on line 3" in said
    assert "greet.py" in done.stdout
