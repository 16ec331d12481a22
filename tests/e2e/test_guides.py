"""Each page of docs/guides works as written, in a fresh clone."""

import uuid

import pytest
from typer.main import get_command

from seagent.cli import app
from tests.support.cluster import shell
from tests.support.guides import GUIDES, follow, fresh_clone, matches, unrun_commands

BASE = "debian:12-slim"  # the example Harbor tasks' image
ON_DOCKER, ON_KUBERNETES = ["harbor.md", "extending.md"], "cluster.md"
PAGES = {file.name: file.read_text() for file in sorted(GUIDES.glob("*.md"))}


@pytest.fixture
def clone(tmp_path):
    return fresh_clone(tmp_path / "seagent")


@pytest.fixture
def base_image(engine, image):
    """Where the engine lacks the base image, another stands in, so that nothing is pulled."""
    if engine.images.list(BASE):
        yield
        return
    engine.images.get(image).tag(BASE)
    yield
    engine.images.remove(BASE)


@pytest.mark.parametrize("name", sorted(PAGES.keys() - {*ON_DOCKER, ON_KUBERNETES}))
def test_a_guide_that_needs_only_the_clone(name, clone, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    follow(PAGES[name], clone)


@pytest.mark.parametrize("name", ON_DOCKER)
def test_a_guide_that_needs_docker(name, clone, base_image):
    follow(PAGES[name], clone)


@pytest.mark.xdist_group("True")  # in turn with the cluster's other tests
def test_the_cluster_guide(clone, image, setting):
    namespace = f"seagent-test-{uuid.uuid4().hex[:8]}"
    repository, _, tag = setting("IMAGE").rpartition(":")
    images = f"image.repository={repository},image.tag={tag},jobs.imageRewrites.{BASE}={image}"
    page = PAGES[ON_KUBERNETES].replace("evals", namespace)
    page = page.replace("image.repository=registry.example.com/seagent", images)
    try:
        follow(page, clone)
    finally:
        shell("kubectl", "delete", "namespace", namespace, "--ignore-not-found", "--wait=false")


@pytest.mark.parametrize("name", PAGES)
def test_the_commands_that_are_not_run_parse(name):
    commands = list(unrun_commands(PAGES[name]))
    assert commands
    for arguments in commands:
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context("seagent", arguments)


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("Run 20260101-101010-abcd  took 0.8 s", "Run 20270202-111111-0f0f took 12.5 s", True),
        ("a\n...\nd (...)", "a\n1/3 1 resolved\nb\nc\nd (e)", True),
        ("resolved 1 of 3", "resolved 2 of 3", False),
        ("a", "a\nwarning: b", False),
        ("a ...", "a b\nc", False),
        ("", "a", False),
    ],
)
def test_what_may_vary_in_the_output(shown, printed, same):
    assert matches(shown, printed) == same


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("console\n$ echo a\nb", "The guide shows"),
        ("console\n$ false", "status 1"),
        ("python\nprint()", "nothing checks"),
    ],
)
def test_a_wrong_guide_fails(block, complaint, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        follow(f"```{block}\n```\n", tmp_path)
