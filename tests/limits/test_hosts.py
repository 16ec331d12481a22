"""SEAGENT_ALLOWED_HOSTS holds for every URL that a caller gives."""

import json

import pytest

from seagent import stack
from seagent.core.errors import InvalidInputError
from seagent.core.hosts import require_allowed_remote
from seagent.core.settings import load_settings
from seagent.sdk.snapshots import resolve_snapshot
from seagent.v1 import evaluation_pb2 as pb
from tests.support import tasks
from tests.support.calls import drained, refusal
from tests.support.github import TOKEN
from tests.support.servers import Server

ALLOWED, OWN = ("good.test", "::1"), "https://own.test/{owner}/{name}"


@pytest.mark.parametrize(
    "url",
    [
        "https://good.test/a/b.git",
        "https://GOOD.Test.:8443/a",
        "http://bad.test:p%40ss@good.test/a@bad.test",
        "git://good.test:9418/a",
        "ssh://git@good.test:22/a",
        "git@good.test:a/b",
        "good.test:a/b",
        "https://[::1]:8443/a",
        "https://own.test/a/b",
        "file:///a/b",
        "/a/b:c",
    ],
)
def test_spellings_of_an_allowed_host(url):
    assert require_allowed_remote(url, ALLOWED, OWN) is None


@pytest.mark.parametrize(
    "url",
    [
        "https://bad.test/good.test",
        "https://good.test.bad.test/a",
        "https://sub.good.test/a",
        "https://good.test@bad.test/a",
        "https://good.test:1@bad.test/a",
        "https://a@bad.test@good.test/a",
        "https://bad.test\\@good.test/a",
        "https://good.test\\.bad.test/a",
        "https://bad.test#@good.test/a",
        "https://bad.test?@good.test/a",
        "https://good.test%2ebad.test/a",
        "https://good.te\u017ft/a",
        "https:///bad.test/a",
        "https://good.test../a",
        "git://bad.test%2f@good.test/a",
        "ssh://bad.test%2f@good.test/a",
        "ssh://good.test/a@[bad.test]/b",
        "ssh://good.test/a%40%5bbad.test%5d/b",
        "git@good.test:a@[bad.test]:b",
        "git@bad.test:good.test",
        "bad.test:a",
        "good.test::https://bad.test/a",
        "good.test://bad.test/a",
    ],
)
def test_spellings_that_could_lead_elsewhere(url):
    with pytest.raises(InvalidInputError, match="SEAGENT_ALLOWED_HOSTS"):
        require_allowed_remote(url, ALLOWED, OWN)
    require_allowed_remote(url, (), OWN)


async def test_a_repository_is_fetched_from_an_allowed_host_alone(stubs, repo, github, outsider):
    url = github.url.replace("//", f"//x-access-token:{TOKEN}@") + "/owner/name"
    assert (await resolve_snapshot(stubs.snapshot, url, "")).commit == repo.git("rev-parse", "HEAD")
    elsewhere = outsider.forbidden_url.replace("//", "//me:hunter2@") + "/a"
    repo.git("remote", "add", "origin", elsewhere)
    await resolve_snapshot(stubs.snapshot, str(repo.path), "main")  # which needs no fetch
    for source in (elsewhere, str(repo.path)):
        said = await refusal(resolve_snapshot(stubs.snapshot, source, "other"), "INVALID_ARGUMENT")
        assert "'localhost' is not in SEAGENT_ALLOWED_HOSTS" in said
        assert "hunter2" not in said
    assert not outsider.requests


async def test_git_follows_a_redirect_from_the_operators_url_alone(outsider):
    def redirect(method, path, *_):
        return 302, b"", {"Location": outsider.forbidden_url + path}

    with Server(redirect) as moved:
        settings = load_settings(git_url=f"{moved.url}/{{owner}}/{{name}}")
        async with stack.embedded(settings, ["snapshot"]) as stubs:
            by_url = resolve_snapshot(stubs.snapshot, f"{moved.url}/a/b", "")
            assert "SEAGENT_ALLOWED_HOSTS" in await refusal(by_url, "FAILED_PRECONDITION")
            assert not outsider.requests
            await refusal(resolve_snapshot(stubs.snapshot, "a/b", ""), "NOT_FOUND")
            assert outsider.requests


async def test_each_redirect_of_a_download_is_checked(stubs, outsider):
    def respond(method, path, *_):
        targets = {"/near": "/rows", "/far": outsider.forbidden_url, "/round": "/round"}
        if path in targets:
            return 302, b"", {"Location": targets[path]}
        return 200, json.dumps(tasks.row("a", image="an-image")).encode()

    def images(url):
        request = pb.ListImagesRequest(dataset=pb.DatasetSource(uri=url))
        return drained(stubs.evaluation.ListImages(request))

    with Server(respond) as server:
        assert (await images(f"{server.url}/near"))[0].images == ["an-image"]
        said = await refusal(images(f"{server.url}/far"), "INVALID_ARGUMENT")
        assert "'localhost' is not in SEAGENT_ALLOWED_HOSTS" in said
        assert "redirects" in await refusal(images(f"{server.url}/round"), "INVALID_ARGUMENT")
    assert not outsider.requests
