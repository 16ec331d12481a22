"""Finds text in a workspace's files as they are now, with git or without it."""

import re
import shlex
from dataclasses import dataclass

from seagent.core.limits import MIB
from seagent.sdk.workspaces import Workspace
from seagent.solvers.tools import ToolError

_SECONDS = 30
_HIT = re.compile(r"^(?:\./)?(.+?):(\d{1,9}):(.*)", re.MULTILINE)
_GIT = "git -c core.quotePath=false"
# Git knows what to ignore. The other way asks nothing of grep that BusyBox's lacks.
_GREP = rf"""
if [[ -e .git ]] && git rev-parse >/dev/null 2>&1; then
  {_GIT} grep --no-color --no-column --untracked -nIF "$@"
else
  find . -xdev \( -name '.?*' -o -name node_modules \) -type d -prune \
    -o -type f -exec grep -sHnIF "$@" {{}} +
fi | cut -c-500
"""
_CHANGED = f"{_GIT} diff --name-only HEAD; {_GIT} ls-files --others --exclude-standard"


@dataclass(frozen=True)
class Hit:
    path: str
    line: int
    text: str


async def grep(workspace: Workspace, text: str, *flags: str) -> list[Hit]:
    found = await _output(workspace, f"set -- {shlex.join([*flags, '-e', text])}{_GREP}")
    return [Hit(path, int(line), text.strip()) for path, line, text in _HIT.findall(found)]


async def changed_paths(workspace: Workspace) -> list[str]:
    return (await _output(workspace, f"exec 2>/dev/null; {_CHANGED}")).splitlines()


async def _output(workspace: Workspace, command: str) -> str:
    ran = await workspace.run(command, seconds=_SECONDS, most=2 * MIB)
    if ran.timed_out:
        raise ToolError("There are too many files to search. Use bash, in a smaller folder.")
    return ran.output.decode(errors="replace")
