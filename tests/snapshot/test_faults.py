"""A mirror survives its writer's death, and a refusal is never taken for an outage."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.snapshot import fetching
from tests.support.calls import refusal
from tests.support.commands import start
from tests.support.github import TOKEN, GitHub
from tests.support.repos import Repo
from tests.support.servers import free_port


class Troubled(GitHub):
    """Passes each of git's answers, with the request's body, through `trouble`."""

    def trouble(self, body, answer):
        return answer

    def _git(self, method, url, headers, body):
        return self.trouble(body, super()._git(method, url, headers, body))


@pytest.fixture
def server(repo, tmp_path, monkeypatch):
    with Troubled(tmp_path / "remote") as running:
        monkeypatch.setenv("SEAGENT_GIT_URL", f"{running.url}/{{owner}}/{{name}}")
        monkeypatch.setenv("SEAGENT_GIT_TOKEN", TOKEN)
        yield running


@pytest.fixture
def silent():
    """A port that accepts and then says nothing."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)  # only ends a test that would hang
        yield listener


async def contents(revision="main", repo="owner/name"):
    """Read a whole snapshot through a new service, which remembers nothing."""
    async with stack.embedded(load_settings(), ["snapshot"]) as stubs:
        snapshot = await resolve_snapshot(stubs.snapshot, repo, revision)
        reader = SnapshotReader(stubs.snapshot, snapshot)
        files = await reader.files()
        blobs = await reader.blobs(file.blob_id for file in files)
        return {file.path: blobs[file.blob_id] for file in files}


def mirror():
    (folder,) = (load_settings().home / "mirrors" / "v1").iterdir()
    return folder


def hidden_commit(repo):
    repo.git("checkout", "--quiet", "--detach")
    commit = repo.commit({"new.py": "new"})
    repo.git("update-ref", "refs/pull/1/head", commit)
    repo.git("checkout", "--quiet", "main")
    return commit


def hears_goodbye(connection):
    with connection:
        connection.settimeout(60)
        while connection.recv(4096):
            pass
    return True


async def test_what_a_killed_git_leaves_is_swept_away(repo):
    repo.git("branch", "doomed")
    await contents()
    subprocess.run(["git", "--git-dir", mirror(), "pack-refs", "--all"], check=True)
    names = "refs/heads/main.lock packed-refs.lock packed-refs.new objects/pack/tmp_pack_a"
    left = [mirror() / name for name in names.split()]
    for file in left:
        file.touch()
    repo.git("branch", "--delete", "doomed")
    repo.commit({"new.py": "new"})
    assert (await contents())["new.py"] == b"new"
    assert not any(map(Path.exists, left))


@pytest.mark.parametrize("missing", ["objects", "refs"])
async def test_half_a_mirror_is_made_anew(repo, missing):
    whole = await contents()
    shutil.rmtree(mirror() / missing)
    (mirror() / "config.lock").touch()
    assert await contents() == whole


@pytest.mark.parametrize("on_a_branch", [True, False])
@pytest.mark.parametrize("arrived", [["{commit}"], ["{commit}", "{tree}"]])
async def test_a_commit_without_its_files_is_fetched_again(repo, arrived, on_a_branch):
    await contents()
    commit = repo.commit({"new.py": "new"}) if on_a_branch else hidden_commit(repo)
    for name in arrived:
        loose = repo.git("rev-parse", f"{commit}^{name}")
        path = Path("objects", loose[:2], loose[2:])
        (mirror() / path).parent.mkdir(exist_ok=True)
        shutil.copy(repo.path / ".git" / path, mirror() / path)
    assert (await contents(commit))["new.py"] == b"new"


@pytest.mark.parametrize("scheme", ["http", "git"])
def test_git_dies_with_the_process_that_started_it(silent, tmp_path, scheme):
    (issue := tmp_path / "issue.md").write_text("It is wrong")
    url = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/a"
    with start("localize", "--repo", url, "--issue", issue) as process:
        connection, _ = silent.accept()
        process.send_signal(signal.SIGKILL)
    assert hears_goodbye(connection)


async def test_git_ends_with_the_call_that_started_it(silent):
    url = f"git://127.0.0.1:{silent.getsockname()[1]}/a"
    async with stack.embedded(load_settings(), ["snapshot"]) as stubs:
        call = asyncio.create_task(resolve_snapshot(stubs.snapshot, url, ""))
        connection, _ = await asyncio.to_thread(silent.accept)
        call.cancel()
        assert await asyncio.to_thread(hears_goodbye, connection)


@pytest.mark.parametrize("scheme", ["http", "https", "git"])
async def test_a_server_that_stalls_is_given_up_on(silent, monkeypatch, scheme):
    monkeypatch.setattr(fetching, "STALL_SECONDS", 0.3)
    url = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/a"
    assert "stalled" in await refusal(contents(repo=url), "UNAVAILABLE")


async def test_half_a_pack_is_an_outage_and_takes_no_room(repo, server):
    commit = repo.commit({"big.bin": (big := os.urandom(1_000_000))})
    server.trouble = lambda _, answer: (answer[0], answer[1][:500_000], answer[2])
    assert "objects:" not in await refusal(contents(commit), "UNAVAILABLE")
    assert not list(mirror().glob("objects/pack/*"))
    del server.trouble
    assert (await contents(commit))["big.bin"] == big


async def test_a_mirror_that_cannot_be_written_is_an_outage(repo):
    (obstacle := load_settings().home / "mirrors").parent.mkdir()
    obstacle.touch()
    assert "cannot write" in await refusal(contents(), "UNAVAILABLE")
    obstacle.unlink()
    assert "greet.py" in await contents()


@pytest.mark.parametrize(
    ("status", "code"),
    [
        *((status, "NOT_FOUND") for status in (404, 410)),
        *((status, "FAILED_PRECONDITION") for status in (400, 401, 403, 451)),
        *((status, "UNAVAILABLE") for status in (408, 429, 500, 502, 503)),
    ],
)
async def test_a_refusal_is_told_from_an_outage(server, status, code):
    server.trouble = lambda *_: (status, b"")
    assert "cannot fetch" in await refusal(contents(), code)


async def test_what_is_not_there_or_not_ours_is_no_outage(server, tmp_path, monkeypatch):
    Repo(tmp_path / "remote" / "owner" / "empty")
    for absent in ("owner/other", "owner/empty", f"file://{tmp_path}/other"):
        await refusal(contents(repo=absent), "NOT_FOUND")
    for absent in ("other", "f" * 40, "a*b", "~1"):
        assert "has no commit" in await refusal(contents(absent), "NOT_FOUND")
    for token in ("wrong", ""):
        monkeypatch.setenv("SEAGENT_GIT_TOKEN", token)
        assert "SEAGENT_GIT_TOKEN" in await refusal(contents(), "FAILED_PRECONDITION")
    await refusal(contents(repo=f"git://127.0.0.1:{free_port()}/a"), "UNAVAILABLE")


async def test_an_outage_between_two_fetches_is_not_a_missing_commit(repo, server):
    commit = hidden_commit(repo)
    server.trouble = lambda body, answer: (503, b"") if commit.encode() in body else answer
    await refusal(contents(commit), "UNAVAILABLE")
    del server.trouble
    assert "new.py" in await contents(commit)


@pytest.mark.parametrize("turns", range(1, 9))
async def test_a_fetch_that_is_cancelled_as_git_starts_ends(silent, tmp_path, turns):
    subprocess.run(["git", "init", "-q", "--bare", folder := tmp_path / "mirror"], check=True)
    remote = fetching.Remote(f"git://127.0.0.1:{silent.getsockname()[1]}/a", {}, True)
    task = asyncio.create_task(fetching.fetch(folder, remote, "main"))
    for _ in range(turns):
        await asyncio.sleep(0)
    subprocess.run(["sleep", "0.05"], check=True)  # git gets ahead while the loop stands still
    task.cancel()
    await asyncio.wait([task], timeout=60)  # only ends a test that would hang
    assert task.cancelled()
