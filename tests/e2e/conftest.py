"""These tests need real tasks and a real engine; CONTRIBUTING.md lists them. None is skipped."""

import os
import subprocess
from pathlib import Path

import docker
import pytest

from tests.support.commands import ROOT, read_jsonl, start

FIRST_RELEASE = "45ceab3"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Run the cluster's tests beside the rest. Each half shares state, so it goes in turn."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(str("kubernetes" in item.path.name)))


def required(name):
    value = os.environ.get(f"SEAGENT_E2E_{name}")
    if not value:
        pytest.fail(f"set SEAGENT_E2E_{name}: see CONTRIBUTING.md", pytrace=False)
    return value


@pytest.fixture
def setting():
    return required


@pytest.fixture
def dataset(monkeypatch):
    monkeypatch.setenv("SEAGENT_REPOS", required("REPOS"))
    return Path(required("TASKS"))


@pytest.fixture
def rows(dataset):
    return read_jsonl(dataset)


@pytest.fixture
def one_of_each(rows):
    """One row for each repository."""
    return list({row["repo"]: row for row in rows}.values())


@pytest.fixture
def image(rows):
    """Any image with bash, git and a repository in /testbed. A small one opens fastest."""
    return next((row for row in rows if row["repo"] == "pallets/flask"), rows[0])["image"]


@pytest.fixture
def engine():
    """The Docker client. A test must leave no container of ours behind."""
    client = docker.from_env()

    def ours(**filters):
        found = client.api.containers(all=True, filters={"label": "seagent.dev/run-uid", **filters})
        return {container["Id"] for container in found}

    before = ours()
    client.ours = lambda **filters: ours(**filters) - before
    yield client
    assert not client.ours()


@pytest.fixture(scope="session")
def released_source(tmp_path_factory):
    """The folder to put on PYTHONPATH to run the first release. It needs the whole git history."""
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE, "services"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder / "services"


@pytest.fixture
def start_released(released_source):
    def run(*arguments):
        return start(*arguments, env=os.environ | {"PYTHONPATH": str(released_source)})

    return run


@pytest.fixture
def packages():
    """The folder of the bundled agents' tarballs and wheels."""
    return Path(required("PACKAGES"))
