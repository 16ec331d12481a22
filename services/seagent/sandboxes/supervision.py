"""This end of run.sh, which supervises a command in every kind of sandbox."""

import shlex
from collections.abc import Callable
from enum import IntEnum
from importlib.resources import files

from seagent.core.errors import AlreadyExistsError
from seagent.core.limits import MAX_LOG_BYTES
from seagent.sandboxes import Finished, name_of
from seagent.sdk.sandboxes import LOG, Files
from seagent.v1 import execution_pb2 as pb

OWN_FOLDER = "/seagent"
PACK = "seagent-commit.pack"  # the commit to check out
OWN_FILES = ("run.sh", "command.sh", "pipe", "status", "packed", "blob", LOG, PACK)
# run.sh keeps the time itself. Commands run as root and can stop it, so sandboxes do so too.
TIMEOUT_SLACK_SECONDS = 15

_SCRIPT = files(__package__).joinpath("run.sh").read_bytes()


class Exit(IntEnum):
    """The exit statuses of run.sh. Any other is a fault."""

    SUCCEEDED = 0
    FAILED = 93
    TIMED_OUT = 94
    LOG_FULL = 95
    KILLED = 96


_CAUSES: dict[int, pb.ExitCause.ValueType] = {
    Exit.SUCCEEDED: pb.EXIT_CAUSE_EXITED,
    Exit.FAILED: pb.EXIT_CAUSE_EXITED,
    Exit.TIMED_OUT: pb.EXIT_CAUSE_TIMED_OUT,
    Exit.LOG_FULL: pb.EXIT_CAUSE_OUTPUT_LIMIT,
    Exit.KILLED: pb.EXIT_CAUSE_KILLED,
}


def files_for(spec: pb.SandboxSpec, inputs: Files) -> Files:
    # In a function, so that a script which it sources is given no arguments.
    command = f"set_up() {{ :\n{spec.environment.setup}\n}}\nset_up\n{spec.command}"
    return {**inputs, "run.sh": _SCRIPT, "command.sh": command.encode()}


def checking_out(commit: str, folder: str, own: str) -> str:
    """Return bash that enters a folder, and puts PACK's commit there as workspace.sh does."""
    return f"""command -v git >/dev/null ||
  {{ echo "git is not installed in the image. Add it there." && exit 1; }}
mkdir -p {shlex.quote(folder)} && cd {shlex.quote(folder)} || exit 1
git config --global --add safe.directory "$PWD"
rm -rf .git && git -c init.defaultBranch=main init -q &&
  git index-pack --stdin <{own}/{PACK} >/dev/null && rm {own}/{PACK} &&
  echo {commit} >.git/shallow && git checkout -q --force --detach {commit} &&
  git clean -qfd && git clean -qfd && git clean -qfdx '*.pyc' ||
  {{ echo "{commit} could not be checked out" && exit 1; }}
"""


def arguments_for(spec: pb.SandboxSpec, own: str, folder: str) -> list[str]:
    """Return bash's arguments, once the files are in the folder `own`."""
    limits = str(spec.limits.timeout_seconds), str(MAX_LOG_BYTES // 1024)
    return [f"{own}/run.sh", own, folder, *limits, *spec.outputs]


def require_same(spec: pb.SandboxSpec, started_with: str | None) -> None:
    """Refuse to adopt a sandbox that was started with another fingerprint."""
    if started_with != spec.fingerprint:
        raise AlreadyExistsError(f"{name_of(spec.key)} is running other inputs under the same key")


def exit_report(status: int, stderr: str = "") -> pb.ExitReport:
    """Read how run.sh exited."""
    if status in _CAUSES:
        # `collected` replaces FAILED with the command's own status.
        exit_code = status if status == Exit.FAILED else 0
        return pb.ExitReport(cause=_CAUSES[status], exit_code=exit_code)
    fault = stderr or f"the sandbox was ended from outside (exit status {status})"
    return pb.ExitReport(fault=fault)


def collected(
    spec: pb.SandboxSpec, report: pb.ExitReport, read: Callable[[str], bytes | None]
) -> Finished:
    """Gather what a command left in our folder. `read` returns None for a missing file."""
    if report.exit_code and (status := read("status") or b"").strip().isdigit():
        report.exit_code = min(int(status[:3]), 128)
    wanted = spec.outputs if report.cause != pb.EXIT_CAUSE_OUTPUT_LIMIT else ()
    outputs = {name: data for name in wanted if (data := read(name)) is not None}
    return Finished(report, outputs | {LOG: read(LOG) or b""})
