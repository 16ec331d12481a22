"""The `Verifier` of mined tasks. It has SWE-bench's verify.sh, and its own eval.sh."""

import json
from base64 import b64decode
from collections.abc import Iterable
from importlib import resources

from seagent.core.errors import InvalidInputError
from seagent.families import diagnosis
from seagent.families.mined.junit import Status, read_statuses
from seagent.families.swebench import strict
from seagent.families.swebench.verifier import SweBenchVerifier, patch_files
from seagent.sdk.sandboxes import LOG, Files
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance

RESULTS = "results"  # the file that eval.sh leaves
# The keys of Task.details. The patch is in base64, since it need not be text.
SETUP_COMMAND, TEST_COMMAND = "setup_command", "test_command"
TEST_PATCH, TEST_FILES = "test_patch", "test_files"

_RULES = 1  # raise this when a verdict can change
# The checkout comes before any copy of the project that the image has installed.
_IMPORT_THE_CHECKOUT = """
export PYTHONPATH=$PWD${PYTHONPATH:+:$PYTHONPATH}
[[ ! -d src || -e src/__init__.py ]] || PYTHONPATH=$PWD/src:$PYTHONPATH"""
_TESTED = (pb.OUTCOME_UNRESOLVED, pb.OUTCOME_TEST_ERRORED)  # and not resolved
_STAGES = {
    b"reset_failed\n": (pb.OUTCOME_RESET_FAILED, "the task's tests do not apply"),
    b"install_fail\n": (pb.OUTCOME_INSTALL_FAIL, "the setup command failed"),
}


class MinedVerifier(SweBenchVerifier):
    @property
    def version(self) -> str:
        return f"mined rules {_RULES}"

    def check(self, log_parsers: Iterable[str]) -> None:
        """It needs nothing of this process."""

    def workspace(self, task: pb.Task) -> pb.Environment:
        environment = super().workspace(task)
        environment.setup += _IMPORT_THE_CHECKOUT
        environment.install = task.details.get(SETUP_COMMAND, "")
        return environment

    def command(self, task: pb.Task) -> pb.SandboxSpec:
        spec = super().command(task)
        spec.environment.setup = self.workspace(task).setup
        spec.outputs.append(RESULTS)
        return spec

    def inputs(self, execution: pb.Execution, patch: bytes) -> Files:
        details = dict(execution.task.details)
        return patch_files(execution, patch) | {
            "eval.sh": _source("eval.sh"),
            "setup.sh": details[SETUP_COMMAND].encode(),
            "test.sh": details[TEST_COMMAND].encode(),
            "tests.diff": b64decode(details[TEST_PATCH]),
            "test_files": details[TEST_FILES].encode(),
            "base": execution.task.base_commit.encode(),
        }

    def verdict(self, execution: pb.Execution, report: pb.ExitReport, files: Files) -> pb.Verdict:
        # The log only tells why the tests did not run.
        evidence = files.get(LOG if report.exit_code else RESULTS, b"")
        verdict = super().verdict(execution, report, {LOG: evidence})
        if verdict.outcome in _TESTED and not verdict.suspicion:
            log = files.get(LOG, b"").decode(errors="replace")
            verdict.suspicion = diagnosis.suspicion(execution.task, verdict, log)
        return verdict

    def grader(self, task: pb.Task) -> Files:
        required = json.dumps([*task.fail_to_pass, *task.pass_to_pass])
        return {"grader.py": _source("grader.py"), "tests.json": required.encode()}

    def regrade(self, task: pb.Task, saved: bytes, name: str) -> pb.Verdict:
        if not read_statuses(saved):
            raise InvalidInputError(f"{name} is not JUnit XML, by which a mined task is judged")
        verdict = self._grade(task, saved, is_whole=True)
        verdict.grader_version = self.version
        return verdict

    def suspect_paths(self, instance: Instance, patch: bytes) -> list[str]:
        details = instance.task.details
        commands = f"{details[SETUP_COMMAND]} {details[TEST_COMMAND]}"
        return strict.suspect_paths(instance, patch, commands)

    def _grade(self, task: pb.Task, log: bytes, is_whole: bool) -> pb.Verdict:
        if stage := _STAGES.get(log):
            return pb.Verdict(outcome=stage[0], reason=stage[1])
        if not (statuses := read_statuses(log)):
            reason = "the test command wrote no test's result to $JUNIT_XML"
            return pb.Verdict(outcome=pb.OUTCOME_TEST_ERRORED, reason=reason)
        required = [*task.fail_to_pass, *task.pass_to_pass]
        failed = [name for name in required if statuses.get(name, Status.PASSED)]
        missing = [name for name in required if name not in statuses]
        outcome = pb.OUTCOME_UNRESOLVED if failed or missing else pb.OUTCOME_RESOLVED
        return pb.Verdict(outcome=outcome, failed_tests=failed, missing_tests=missing)


def _source(name: str) -> bytes:
    return resources.files(__package__).joinpath(name).read_bytes()
