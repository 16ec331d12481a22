"""The files of one Harbor task. They hold the scripts of seagent's own sandboxes and workspaces.

The tests run in the agent's container, unless they need the history that the agent must not see.
Then its diff is collected, and tested in a second container.
"""

import json
import shlex
from functools import cache
from importlib import resources

from seagent.core.limits import MAX_LOG_BYTES, MAX_PATCH_BYTES
from seagent.core.sanitize import without_secrets
from seagent.evaluation.conversion.image import image_files
from seagent.families import Verifier
from seagent.sandboxes.supervision import files_for
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance
from seagent.workspaces.scripts import script

_TEST_SECONDS = 1800
_SLACK_SECONDS = 300  # so that slow tests get 0 from test.sh, and not an error from Harbor


def task_files(
    instance: Instance, verifier: Verifier, commit: str = "", pack: bytes = b""
) -> Files:
    """`commit` and its `pack` are for a task whose image does not hold it."""
    task = instance.task
    workspace, spec = verifier.workspace(task), verifier.command(task)
    inputs = files_for(spec, verifier.inputs(pb.Execution(task=task), b""))
    is_built = verifier.has_entry_point or bool(commit)
    files = {
        "task.toml": _config(task, workspace, is_built).encode(),
        "instruction.md": _instruction(instance, workspace).encode(),
        "tests/test.sh": _test_script(spec, workspace),
        **{f"tests/inputs/{name}": data for name, data in inputs.items()},
        **{f"tests/{name}": data for name, data in verifier.grader(task).items()},
    }
    if is_built:
        context = image_files(instance, workspace, commit, pack)
        files |= {f"environment/{name}": data for name, data in context.items()}
    if instance.gold_patch.strip():
        files["solution/solve.sh"] = _with_settings("solve.sh", folder=workspace.folder)
        files["solution/patch.diff"] = instance.gold_patch
    return files


def _instruction(instance: Instance, workspace: pb.Environment) -> str:
    request = f"Change the repository in {workspace.folder} so that it resolves the issue below."
    if workspace.setup:
        request += f" This prepares a shell there:\n\n```bash\n{workspace.setup}\n```"
    return f"{request}\n\n{instance.problem_statement}\n"


def _test_script(spec: pb.SandboxSpec, workspace: pb.Environment) -> bytes:
    return _with_settings(
        "test.sh",
        folder=spec.environment.folder,
        seconds=_TEST_SECONDS,
        log_kib=MAX_LOG_BYTES // 1024,
        is_separate="yes" if workspace.prepare else "",
        setup=workspace.setup,
    )


def _config(task: pb.Task, workspace: pb.Environment, is_built: bool) -> str:
    folder, prepare = workspace.folder, workspace.prepare
    opening = _call("open_and_record", folder, prepare) if prepare else _call("open_only", folder)
    tables: dict[str, dict[str, str | int]] = {
        "[metadata]": {"instance_id": task.instance_id, "repo": without_secrets(task.repo)},
        "[environment]": {"workdir": folder},
        "[environment.healthcheck]": {"timeout_sec": 3600, "retries": 1, "command": opening},
        "[verifier]": {"timeout_sec": _TEST_SECONDS + _SLACK_SECONDS},
    }
    if not is_built:
        tables["[environment]"]["docker_image"] = workspace.image
    if prepare:
        saving = _call("save_changes", folder, MAX_PATCH_BYTES)
        tables["[verifier]"]["environment_mode"] = "separate"
        tables["[[verifier.collect]]"] = {"timeout_sec": 600, "command": saving}
    tables["[agent]"] = {}  # last, so that users can append to it
    lines = ['schema_version = "1.4"']
    for header, table in tables.items():
        lines += ["", header, *(f"{key} = {_toml(value)}" for key, value in table.items())]
    return "\n".join(lines) + "\n"


def _toml(value: str | int) -> str:
    """JSON's escapes are TOML's too, but TOML also wants one for DEL."""
    if isinstance(value, str) and "\n" in value:
        return '"""\n' + "\n".join(_toml(line)[1:-1] for line in value.split("\n")) + '"""'
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _call(*words: object) -> str:
    """No file of a task reaches its container before the agent, so this is the whole script."""
    functions = script(["scratch", "workspace"], []) + _source("repository.sh")
    return functions.decode() + shlex.join(map(str, words))


def _with_settings(name: str, **settings: object) -> bytes:
    lines = "".join(f"{key}={shlex.quote(str(value))}\n" for key, value in settings.items())
    return f"#!/bin/bash\n{lines}\n".encode() + _source(name)


@cache
def _source(name: str) -> bytes:
    return resources.files(__package__).joinpath(name).read_bytes()
