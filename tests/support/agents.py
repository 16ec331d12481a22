"""Agents for tests, and a stand-in for the npm registry."""

import base64
import hashlib
import json
import tarfile
from urllib.parse import unquote

from tests.support.commands import ROOT
from tests.support.scripts import apply_command
from tests.support.servers import Server, call

# It asks over chat, and runs each reply as a command until one says "exit".
SMALL = (ROOT / "examples/agents/mine/solve.py").read_text()


def agent_file(folder, command='"$SEAGENT_PYTHON" "$SEAGENT_AGENT_DIR/small.py"', **fields):
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    (folder / "bin/small.py").write_text(SMALL)
    file = folder / "agent.yaml"
    file.write_text(json.dumps({"name": "mine", "files": "./bin", "command": command} | fields))
    return file


class Registry(Server):
    """Serves the tarballs that it is given, as `npm pack` leaves them."""

    def __init__(self, tarballs, host="127.0.0.1"):
        super().__init__(self._respond, host)
        self.logins = []
        self._tarballs = {file.name: file for file in tarballs}

    def _respond(self, method, path, headers, body):
        self.logins.append(headers["Authorization"])
        if file := self._tarballs.get(path[1:]):
            return 200, file.read_bytes()
        name = unquote(path[1:])
        stem = name.lstrip("@").replace("/", "-") + "-"
        versions = {
            file.name.removeprefix(stem).removesuffix(".tgz"): {"dist": self._listing(file)}
            for file in self._tarballs.values()
            if file.name.startswith(stem)
        }
        return (200, {"name": name, "versions": versions}) if versions else (404, {})

    def _listing(self, file):
        digest = base64.b64encode(hashlib.sha512(file.read_bytes()).digest()).decode()
        return {"tarball": f"{self.url}/{file.name}", "integrity": f"sha512-{digest}"}


def packed(folder, file):
    with tarfile.open(file, "w:gz") as archive:
        archive.add(folder, "package")
    return file


SHELLS = {
    "codex": lambda command: call("exec_command", cmd=command),
    "claude-code": lambda command: call("Bash", command=command),
    "opencode": lambda command: call("bash", command=command, description="Works."),
    "mini-swe-agent": lambda command: call("bash", command=command),
}


def fixing(agent, rows):
    """Return a script that has a bundled agent apply each row's fix, and then end."""

    def reply(messages):
        shown = "\n".join(each["content"] for each in messages)
        (row,) = [
            r for r in rows if r["problem_statement"].strip().splitlines()[0].strip() in shown
        ]
        if not any(each["role"] == "tool" for each in messages):
            return SHELLS[agent](f"{apply_command(row)}echo in-$CONDA_DEFAULT_ENV$((6 * 7))")
        if agent == "mini-swe-agent":
            return call("bash", command="echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
        return "Fixed."

    return reply
