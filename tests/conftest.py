import gc
import os
import runpy
import signal
from contextlib import ExitStack

import certifi
import pytest
from hypothesis import settings as hypothesis_settings

from seagent import stack
from seagent.core.logs import configure_logging
from seagent.core.settings import load_settings
from tests.support import forking
from tests.support.commands import ROOT
from tests.support.github import SECRET, TOKEN, GitHub
from tests.support.repos import Repo
from tests.support.servers import ScriptedModel, free_port

OURS = "SEAGENT_", "OPENAI_", "ANTHROPIC_", "HF_", "AWS_", "GITHUB_", "PROJECTS_STORE"

gc.set_threshold(50_000)  # as the commands do
hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100
)
hypothesis_settings.load_profile("seeded")
# Under nohup or in the background, the commands that tests start would inherit ignored signals.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # the workers share this process's
        config.add_cleanup((cleanup := ExitStack()).close)
        cleanup.enter_context(forking.server())


def pytest_collection_finish():
    gc.freeze()  # the tests and their imports are never garbage


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Keep the user's settings out, and point every default endpoint at this machine."""
    for name in list(os.environ):
        if name.startswith(OURS) and not name.startswith("SEAGENT_E2E_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SEAGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SEAGENT_GIT_URL", f"file://{tmp_path}/remote/{{owner}}/{{name}}")
    monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("SEAGENT_OUTAGE_SECONDS", "0")
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    configure_logging("warning")


@pytest.fixture(scope="session")
def one_certificate(tmp_path_factory):
    """S3's client refuses to start with none."""
    file = tmp_path_factory.mktemp("certificates") / "one.pem"
    file.write_text("".join(certifi.contents().partition("-----END CERTIFICATE-----\n")[:2]))
    return file


@pytest.fixture(autouse=True)
def shortcuts(request, monkeypatch, one_certificate):
    """Fork the commands, and spare each client the loading of all public certificates."""
    if request.path.parent.name != "e2e":
        monkeypatch.setattr("tests.support.commands.FORKS", True)
        monkeypatch.setenv("SSL_CERT_FILE", str(one_certificate))
        monkeypatch.delenv("SSL_CERT_DIR", raising=False)


@pytest.fixture
def repo(tmp_path):
    """The repository that owner/name stands for."""
    made = Repo(tmp_path / "remote" / "owner" / "name")
    made.commit({"greet.py": 'def greeting():\n    return "helo"\n'})
    return made


@pytest.fixture
def model(monkeypatch):
    with ScriptedModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("SEAGENT_MODEL", "scripted")
        monkeypatch.setenv("SEAGENT_EMBEDDING_MODEL", "scripted-embedder")
        monkeypatch.setenv("SEAGENT_PRICES", '{"scripted": {"input": 1, "output": 8}}')
        yield server


@pytest.fixture
def github(repo, tmp_path, monkeypatch):
    """Hosts owner/name."""
    with GitHub(tmp_path / "remote") as server:
        monkeypatch.setenv("GITHUB_API_URL", server.api_url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", SECRET)
        monkeypatch.setenv("PROJECTS_STORE", str(tmp_path / "projects"))
        yield server


@pytest.fixture
async def stubs(model):
    """All services, with the local sandbox and a scripted model."""
    async with stack.embedded(load_settings(sandbox="local")) as running:
        yield running


@pytest.fixture
def demo(tmp_path, monkeypatch):
    """The folder of the demo's tasks.jsonl and predictions.jsonl."""
    folder = tmp_path / "demo"
    runpy.run_path(str(ROOT / "examples/demo/run.py"))["build"](folder)
    monkeypatch.setenv("SEAGENT_REPOS", str(folder / "repos"))
    return folder
