"""Finds a set-up that can yield no task, before any time is spent on the candidates."""

import posixpath
import shlex
from collections.abc import Iterable

from seagent.families.mined.junit import Status
from seagent.families.mined.verifier import SETUP_COMMAND
from seagent.mining.changes import is_source
from seagent.mining.testing import TestRun
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Candidate

_LOG_BYTES = 1500
_INSTALLED_COPY = (
    "the tests do not use the checkout: they pass as before when its source is destroyed. "
    "They probably import a copy that is installed in the image. Remove that copy, or install "
    "the checkout with --setup-command, as in 'pip install --no-deps -e .'."
)


def setup_problem(run: TestRun) -> str:
    """Return the cause and the remedy, if a run with the fix shows that the set-up is wrong."""
    errors = sum(status >= Status.ERROR for status in run.statuses.values())
    if run.missing and len(run.passed) <= errors:
        problem = (
            f"the tests lack a dependency ({run.missing}). Install it in the image that --image "
            "or --dockerfile names, or with --setup-command."
        )
    elif run.verdict.outcome == pb.OUTCOME_INSTALL_FAIL:
        problem = "the setup command fails. Fix --setup-command, or the image that it runs in."
    elif run.verdict.outcome == pb.OUTCOME_TEST_ERRORED:
        problem = (
            f"{run.verdict.reason}. It must write JUnit XML there, as with "
            """--test-command 'pytest --junitxml="$JUNIT_XML"'."""
        )
    elif run.verdict.outcome != pb.OUTCOME_RESOLVED:
        problem = (
            f"the tests did not finish: {run.verdict.reason}. Raise --timeout or --memory-mib, or "
            'have --test-command run only the changed tests, which are in "$@".'
        )
    elif not run.passed:
        problem = "no test passes. Check --test-command, and that the image has the dependencies."
    else:
        return ""
    said = run.log[-_LOG_BYTES:].decode(errors="replace").strip()
    return f"{problem} The output ends:\n{said}" if said else problem


def import_problem(sound: TestRun, destroyed: TestRun) -> str:
    return _INSTALLED_COPY if destroyed.passed >= sound.passed else ""


def with_source_destroyed(candidate: Candidate, paths: Iterable[str]) -> pb.Task:
    """Return a task that first overwrites all source that has the fix's folder and suffix."""

    def kind(path: str) -> tuple[str, str]:
        return path.partition("/")[0] if "/" in path else "", posixpath.splitext(path)[1]

    kinds = set(map(kind, candidate.source_paths))
    doomed = shlex.join(f"./{path}" for path in paths if is_source(path) and kind(path) in kinds)
    task = pb.Task()
    task.CopyFrom(candidate.instance.task)
    destroying = f"""for path in {doomed}; do echo ')(' >"$path"; done\n"""
    task.details[SETUP_COMMAND] = destroying + task.details[SETUP_COMMAND]
    return task
