import io
import subprocess
import tarfile

import pytest

from seagent.agents.bundles import Bundles
from seagent.agents.definitions import completed_agent, read_agent
from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.v1.agents_pb2 import Agent, AgentFiles

CLEAN = "name: mine\nfiles: .\napi: chat\ncommand: |\n  one\n  two\nenv: {Level: 1.10}\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_means_the_same(tmp_path, encoding):
    saved = CLEAN.replace("name", "\nName").replace("chat", "Chat").replace("\n", "\r\n")
    (tmp_path / "clean").write_text(CLEAN)
    (tmp_path / "saved").write_bytes(saved.encode(encoding))
    agent, _ = read_agent(tmp_path / "clean", "clean")
    assert (read_agent(tmp_path / "saved", "saved")[0], agent.env) == (agent, {"Level": "1.10"})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("command", "comand", "line 4: comand: there is no such field"),
        ("files: .", "files: ./absent", "line 2: files: there is no folder"),
        ("files: .", "files: {npm: a@1, pypi: a==1}", "line 2: files: give a folder"),
        ("chat", "smoke", "line 3: api"),
        ("Level", "a;b", "line 7: env.a;b"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, words):
    (tmp_path / "a").write_text(CLEAN.replace(old, new))
    with pytest.raises(InvalidInputError, match=words):
        read_agent(tmp_path / "a", "a.yaml")


@pytest.mark.parametrize("name", ["codex", "claude-code", "opencode", "mini-swe-agent"])
def test_a_bundled_agent_can_be_pinned_and_needs_isolation(name):
    agent = completed_agent(Agent(name=f"{name}@9.8.7"))
    assert ("9.8.7" in agent.files.npm + agent.files.pypi, agent.needs_isolation) == (True, True)


@pytest.mark.parametrize("name", ["../outside", "{outside}", "link/outside"])
async def test_an_archive_writes_nothing_outside_its_folder(tmp_path, name):
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(name.format(outside=tmp_path / "outside")))
    with pytest.raises(InvalidInputError):
        await Bundles(tmp_path / "agents").add(io.BytesIO(data.getvalue()))
    assert not list(tmp_path.rglob("outside"))


async def test_with_no_registry_and_no_npm_it_says_what_to_set(tmp_path, monkeypatch):
    monkeypatch.delenv("NPM_CONFIG_REGISTRY")
    for name in ("NPM_CONFIG_USERCONFIG", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / "nothing"))
    with pytest.raises(NotReadyError, match="NPM_CONFIG_REGISTRY"):
        await Bundles(tmp_path).of(AgentFiles(npm="agent@1.0"))


async def test_the_copy_of_python_uses_only_its_own_files(tmp_path):
    folder = (await Bundles(tmp_path).runtime()).folder
    code = "import ssl, sqlite3; print(ssl.__file__, open('/proc/self/maps').read())"
    said = subprocess.check_output([folder / "python", "-c", code], env={}, text=True)
    used = {word for word in said.split() if word.endswith(".py") or ".so" in word}
    assert used and all(path.startswith(str(folder)) for path in used)
