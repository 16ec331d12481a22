import subprocess

import pytest

from seagent import Project, ProjectInfo, SeagentError
from tests.support.github import TOKEN, error
from tests.support.repos import Repo
from tests.support.servers import Server


@pytest.fixture
def project(github, tmp_path):
    return Project(TOKEN, tmp_path / "projects", ProjectInfo("owner/name", api_url=github.api_url))


@pytest.fixture
def clone(project):
    project.clone_repository()
    return Repo(project.repo_folder)


def test_making_a_project_needs_nothing_and_writes_nothing(tmp_path):
    project = Project(None, tmp_path / "store", ProjectInfo("owner/name"))
    assert project.repo_folder == tmp_path / "store/owner/name/repo"
    assert project.metadata_folder == tmp_path / "store/owner/name/metadata"
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("name", ["name", "../up/x", "a/..", "a/b/c", "-a/b", ""])
def test_a_name_is_owner_and_name(name):
    with pytest.raises(SeagentError, match="is not owner/name"):
        ProjectInfo(name)


def test_cloning_and_pulling_leave_no_token_on_disk(project, clone, repo, tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/kept\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    first, second = clone.git("rev-parse", "HEAD"), repo.commit({"new.py": "x = 1\n"})
    project.reset_to_commit(first)
    project.pull_latest_changes()
    assert clone.git("rev-parse", "HEAD") == second
    assert clone.git("branch", "--show-current") == "main"
    assert subprocess.run(["grep", "-r", TOKEN, tmp_path]).returncode == 1


def test_resetting_comes_back_to_main_and_loses_no_commit(project, clone):
    first, head = clone.git("rev-parse", "HEAD"), clone.commit({"new.py": "x = 1\n"})
    project.reset_to_commit(first[:10])
    assert not (clone.path / "new.py").exists()
    adrift = clone.commit({"adrift.py": ""})
    project.reset_to_commit()
    assert clone.git("rev-parse", "HEAD") == head
    assert "seagent/kept-" in clone.git("branch", "--contains", adrift)


@pytest.mark.parametrize("work", ["changed", "staged", "untracked", "ignored"])
def test_resetting_refuses_to_discard_work(project, clone, work):
    first = clone.git("rev-parse", "HEAD")
    clone.commit({"new.py": "theirs"})
    project.reset_to_commit(first)
    file = clone.path / ("greet.py" if work in ("changed", "staged") else "new.py")
    file.write_text("mine")
    if work == "staged":
        clone.git("add", file)
    if work == "ignored":
        (clone.path / ".git/info/exclude").write_text("new.py")
    with pytest.raises(SeagentError, match=file.name):
        project.reset_to_commit()
    assert (file.read_text(), clone.git("rev-parse", "HEAD")) == ("mine", first)


@pytest.mark.parametrize("revision", ["nowhere", "--orphan=x", "a b"])
def test_resetting_to_no_commit(project, clone, revision):
    with pytest.raises(SeagentError, match="commit, branch or tag"):
        project.reset_to_commit(revision)


def test_a_missing_clone_is_not_taken_for_the_repository_above_it(repo):
    project = Project(None, repo.path / "store", ProjectInfo("a/b"))
    project.repo_folder.mkdir(parents=True)
    with pytest.raises(SeagentError, match="there is no clone"):
        project.reset_to_commit()


def test_a_comment_reaches_a_renamed_repository(github, tmp_path):
    github.open_issue("title")
    now = github.issues[1]["url"] = f"{github.api_url}/repos/owner/name/issues/1"
    github.troubles = [("GET", error(301, "Moved Permanently", location=now))]
    project = Project(TOKEN, tmp_path, ProjectInfo("owner/old"))
    project.post_issue_comment(1, "ours")
    assert github.answers(1) == ["ours"]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((200, b"<html>Sign in</html>"), "is not GitHub's API"),
        ((302, b"<html>Moved</html>", {"Location": "/login"}), "is not GitHub's API"),
        ((301, b"", {"Location": "https://127.0.0.1/"}), "from http protocol to https"),
    ],
)
def test_a_wrong_address_of_the_api(tmp_path, response, message):
    with Server(lambda *_: response) as server, pytest.raises(SeagentError, match=message):
        Project(None, tmp_path, ProjectInfo("owner/name", api_url=server.url)).clone_repository()


def test_comments_are_fetched_from_all_pages(project, github):
    github.open_issue("title")
    for number in range(250):
        github.comment(1, f"comment {number}")
    project.post_issue_comment(1, "ours")
    github.requests.clear()
    github.troubles = [("GET", error(502, "Server Error"))]
    bodies = [comment["body"] for comment in project.fetch_issue_comments(1)]
    assert bodies == [*(f"comment {number}" for number in range(250)), "ours"]
    assert len(github.requests) == 4


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, "Bad credentials"), "Check the token"),
        (error(404, "Not Found"), "has no issue owner/name#1"),
        (error(403, "secondary rate limit", retry_after=30), "Try again in 30 s"),
        (error(403, "API rate limit", x_ratelimit_remaining=0, x_ratelimit_reset=1), "rate limit"),
        (error(500, "Server Error"), "answered 500"),
    ],
)
def test_a_refused_comment_is_explained_and_not_repeated(project, github, response, message):
    github.open_issue("title")
    github.troubles = [("POST", response)]
    with pytest.raises(SeagentError, match=message):
        project.post_issue_comment(1, "ours")
    assert not github.comments[1]
