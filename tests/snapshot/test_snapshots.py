import asyncio
import base64
import os

import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.v1 import snapshot_pb2 as pb
from tests.support.calls import drained, refusal
from tests.support.servers import Server, free_port


async def commit_of(stubs, repo, revision=""):
    return (await resolve_snapshot(stubs.snapshot, str(repo), revision)).commit


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("form", ["name", "url", "clone", "bare"])
async def test_any_revision_of_any_form_of_repository(stubs, repo, tmp_path, form):
    first = repo.git("rev-parse", "HEAD")
    repo.git("tag", "--annotate", "v1", "--message=one")
    repo.git("branch", "side")
    second = repo.commit({"more.py": ""})
    repo.git("clone", "--quiet", *(["--bare"] if form == "bare" else []), ".", tmp_path / "copy")
    source = {"name": "owner/name", "url": f"file://{repo.path}"}.get(form, tmp_path / "copy")
    expected = dict.fromkeys([first, first[:10], "v1", "side", "HEAD~1", "main^"], first)
    for revision, commit in (expected | {"": second, "main": second}).items():
        assert await commit_of(stubs, source, revision) == commit


async def test_an_unknown_commit_is_fetched_and_the_clone_left_alone(stubs, repo, tmp_path):
    clone = tmp_path / "clone"
    repo.git("clone", "--quiet", ".", clone)
    (clone / "greet.py").write_text("work in progress")
    before = everything_in(clone)
    later = repo.commit({"later.py": "x = 1\n"})
    snapshot = await resolve_snapshot(stubs.snapshot, str(clone), later)
    files = await SnapshotReader(stubs.snapshot, snapshot).files()
    assert [file.path for file in files] == ["greet.py", "later.py"]
    assert everything_in(clone) == before


async def test_a_branch_is_followed_and_a_known_hash_needs_no_network(stubs, repo):
    await asyncio.gather(*(commit_of(stubs, "owner/name", "main") for _ in range(4)))
    moved = repo.commit({"new.py": ""})
    assert await commit_of(stubs, "owner/name", "main") == moved
    repo.path.rename(repo.path.with_name("gone"))
    assert await commit_of(stubs, "owner/name", moved) == moved


async def test_a_commit_on_no_branch(stubs, repo):
    repo.git("checkout", "--quiet", "--detach")
    proposed = repo.commit({"proposed.py": ""})
    repo.git("update-ref", "refs/pull/1/head", proposed)
    repo.git("checkout", "--quiet", "main")
    assert await commit_of(stubs, "owner/name", proposed) == proposed


async def test_clones_are_tried_before_the_network(repo, tmp_path):
    settings = load_settings(repos=tmp_path / "remote", git_url="file:///nowhere")
    async with stack.embedded(settings, ["snapshot"]) as stubs:
        assert await commit_of(stubs, "owner/name") == repo.git("rev-parse", "HEAD")
    assert not (settings.home / "mirrors").exists()


async def test_odd_and_large_files_arrive_whole_in_small_messages(stubs, repo):
    contents = {"big.bin": os.urandom(5_000_000), "empty": b"", 'o dd\t"\u00e9\n.py': b"\xff\r\n"}
    (repo.path / "link").symlink_to("greet.py")
    snapshot = await resolve_snapshot(stubs.snapshot, str(repo.path), repo.commit(contents))
    reader = SnapshotReader(stubs.snapshot, snapshot)
    files = {file.path: file for file in await reader.files()}
    blobs = await reader.blobs(file.blob_id for file in files.values())
    assert {path: blobs[files[path].blob_id] for path in contents} == contents
    assert files["link"].kind == pb.FILE_KIND_SYMLINK


@pytest.mark.parametrize(
    ("source", "revision", "code"),
    [
        ("owner/name", "no-such-branch", "NOT_FOUND"),
        ("owner/name", "f" * 40, "NOT_FOUND"),
        ("/no/such/folder", "", "NOT_FOUND"),
        ("owner/name", "--upload-pack=x", "INVALID_ARGUMENT"),
        ("ext::true", "", "INVALID_ARGUMENT"),
        ("--help", "", "INVALID_ARGUMENT"),
        ("owner/..", "", "INVALID_ARGUMENT"),
    ],
)
async def test_what_names_nothing_is_refused(stubs, repo, source, revision, code):
    assert await refusal(commit_of(stubs, source, revision), code)


async def test_only_pinned_snapshots_are_read(stubs, repo):
    request = pb.ListFilesRequest(snapshot=pb.Snapshot(repo="owner/name", commit="main"))
    assert "full hash" in await refusal(
        drained(stubs.snapshot.ListFiles(request)), "INVALID_ARGUMENT"
    )


async def test_a_password_in_a_url_is_neither_shown_nor_stored(stubs, tmp_path):
    url = f"http://me:hunter2@127.0.0.1:{free_port()}/a.git"
    message = await refusal(commit_of(stubs, url), "UNAVAILABLE")
    assert "cannot fetch" in message
    assert "hunter2" not in message + str(everything_in(tmp_path / "home"))


async def test_the_token_goes_to_its_own_host_alone(repo):
    repo.git("update-server-info")
    offered = {"home": set(), "other": set()}

    def git_server(name):
        def respond(method, path, headers, body):
            offered[name].add(headers["Authorization"])
            if "/moved/" in path:
                return 302, b"", {"Location": other.url + path.replace("/moved/", "/name/")}
            if not headers["Authorization"]:
                return 401, b"", {"WWW-Authenticate": 'Basic realm="git"'}
            file = repo.path / ".git" / path.partition("?")[0].removeprefix("/owner/name/")
            return (200, file.read_bytes()) if file.is_file() else (404, b"")

        return Server(respond)

    with git_server("home") as home, git_server("other") as other:
        url = f"{home.url}/{{owner}}/{{name}}"
        settings = load_settings(git_url=url, git_token="hunter2", local_repos=False)
        async with stack.embedded(settings, ["snapshot"]) as stubs:
            assert await commit_of(stubs, "owner/name", "main") == repo.git("rev-parse", "HEAD")
            await refusal(commit_of(stubs, f"{other.url}/owner/name"), "FAILED_PRECONDITION")
            await refusal(commit_of(stubs, "owner/moved"), "FAILED_PRECONDITION")
            for local in (repo.path, f"file://{repo.path}"):
                await refusal(commit_of(stubs, local), "INVALID_ARGUMENT")
    assert f"Basic {base64.b64encode(b'x-access-token:hunter2').decode()}" in offered["home"]
    assert offered["other"] == {None}
