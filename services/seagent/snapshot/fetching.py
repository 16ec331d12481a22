"""Runs `git fetch` so that it cannot outlive us or hang, and tells a refusal from an outage."""

import asyncio
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from seagent.core.errors import (
    InvalidInputError,
    NotFoundError,
    NotReadyError,
    SeagentError,
    UnavailableError,
)
from seagent.core.git import FETCH_SECONDS, STALL_SECONDS, UNATTENDED
from seagent.core.processes import start_process
from seagent.core.sanitize import without_secrets

# Kills the command and its children when our end of its input closes, as it does if we die.
_DIE_WITH_PARENT = 'exec 3<&0; (read _ <&3; kill -9 0) 2>&- & exec "$@" </dev/null'
_CONFIG = (
    "fetch.unpackLimit=1",  # a pack appears whole or not at all, and git reports its progress
    "gc.autoDetach=false",  # nothing may write to a mirror once its lock is released
    "maintenance.autoDetach=false",
)
_OPTIONS = ("--progress", "--prune", "--no-tags", "--no-write-fetch-head", "--update-shallow")
_KEPT_BYTES = 4096
_PROGRESS = re.compile(r"(remote: )?([A-Z][a-z]+ (objects|deltas):|Total \d)|From | [-+*t=] |   ")

# git has one exit status for all failures. Any that is not listed here counts as an outage.
_PERMANENT: dict[str, tuple[type[SeagentError], str]] = {
    r"couldn't find remote ref|not our ref|unadvertised object|invalid refspec"
    r"|\Aerror: Unable to find \w+ under": (NotFoundError, ""),
    r"[Rr]epository (\S+ )?not (found|exported)|does not appear to be a git repo"
    r"|is this a git repository|could not be found|no such repository|returned error: 410": (
        NotFoundError,
        "Check the name, or put a clone in SEAGENT_REPOS.",
    ),
    r"Authentication failed|could not read (Username|Password)|returned error: 40[13]"
    r"|Permission denied \(": (
        NotReadyError,
        "Check the name. A private repository needs a login, such as SEAGENT_GIT_TOKEN.",
    ),
    r"returned error: 3\d\d": (
        NotReadyError,
        "With SEAGENT_ALLOWED_HOSTS, redirects are not followed: give the URL that it leads to.",
    ),
    r"returned error: 4(?!08|25|29)|Host key verification failed|certificate (verif|problem)"
    r"|certificate subject name|cannot run ssh|redirects followed|update url base"
    r"|mismatched (algorithms|object format)|dubious ownership": (NotReadyError, ""),
    r"bad/illegal format|URL rejected|Port number|transport '.*' not allowed|strange \w+ .* blocked"
    r"|no path specified|cannot be parsed|protocol .* is not supported": (InvalidInputError, ""),
}
_OUTAGE = UnavailableError, "Check the network and the disk, or put a clone in SEAGENT_REPOS."


@dataclass(frozen=True)
class Remote:
    url: str
    login: Mapping[str, str]
    follow_redirects: bool


async def fetch(git_dir: Path, remote: Remote, *refspecs: str) -> None:
    config = _CONFIG if remote.follow_redirects else (*_CONFIG, "http.followRedirects=false")
    git = await start_process(
        *("sh", "-c", _DIE_WITH_PARENT, "sh"),
        *("git", *(word for setting in config for word in ("-c", setting))),
        *("fetch", *_OPTIONS, "--", remote.url, *refspecs),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
        env={**os.environ, **UNATTENDED, **remote.login, "GIT_DIR": str(git_dir), "LC_ALL": "C"},
        cwd=git_dir,
    )
    assert git.stdin and git.stderr
    try:
        async with asyncio.timeout(FETCH_SECONDS):
            output = await _stderr_tail(git.stderr)
    except TimeoutError:
        output = "the server stalled, or is too slow"
    finally:
        git.stdin.close()
        await git.wait()
    if git.returncode:
        kind, advice = next((v for k, v in _PERMANENT.items() if re.search(k, output)), _OUTAGE)
        message = f"cannot fetch {remote.url}: {output.rstrip('.') or 'git was stopped'}. {advice}"
        raise kind(without_secrets(message.strip()))


async def _stderr_tail(stderr: asyncio.StreamReader) -> str:
    """Return git's last messages. Silence raises TimeoutError until the download is complete."""
    output = b""
    timeout: float | None = STALL_SECONDS

    async def read() -> bytes:
        async with asyncio.timeout(timeout):
            return await stderr.read(_KEPT_BYTES)

    while more := await read():
        output = output[-_KEPT_BYTES:] + more
        if b"Receiving objects: 100%" in output or b"Auto packing" in output:
            timeout = None
    lines = output.decode(errors="replace").splitlines()[len(output) > _KEPT_BYTES :]
    return " ".join(" ".join(line for line in lines if not _PROGRESS.match(line)).split())
