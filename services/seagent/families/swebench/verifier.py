"""SWE-bench's `Verifier`, and the environment of its images. verify.sh is the other end."""

from collections.abc import Iterable
from importlib import resources

from seagent.core.limits import MAX_LOG_BYTES, MIB
from seagent.families.diagnosis import why_no_apply
from seagent.families.swebench import logs, official, strict
from seagent.sdk.sandboxes import LOG, Files
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance

_FOLDER = "/testbed"
# As eval scripts do. Outside an image, a conda at that path would be the user's own.
_ACTIVATE = f"""if [[ $PWD == {_FOLDER} && -e /opt/miniconda3/bin/activate ]]; then
  source /opt/miniconda3/bin/activate && conda activate testbed
fi"""
_COMMAND = resources.files(__package__).joinpath("verify.sh").read_text()
_TESTED, _NO_APPLY = 0, 93


def workspace_environment(image: str) -> pb.Environment:
    return pb.Environment(image=image, folder=_FOLDER, setup=_ACTIVATE, git=True)


def patch_files(execution: pb.Execution, patch: bytes) -> dict[str, bytes]:
    restore = "".join(f"{path}\0" for path in execution.restore_paths)
    return {"patch.diff": patch, "restore": restore.encode()}


class SweBenchVerifier:
    has_entry_point = False

    @property
    def version(self) -> str:
        return official.grader_version()

    def check(self, log_parsers: Iterable[str]) -> None:
        official.require_utf8()
        official.require_parsers(log_parsers)

    def workspace(self, task: pb.Task) -> pb.Environment:
        return workspace_environment(task.image)

    def command(self, task: pb.Task) -> pb.SandboxSpec:
        environment = pb.Environment(
            image=task.image, folder=_FOLDER, repo=task.repo, revision=task.base_commit
        )
        return pb.SandboxSpec(environment=environment, command=_COMMAND)

    def inputs(self, execution: pb.Execution, patch: bytes) -> Files:
        script = official.eval_script(execution.task).encode()
        return {"eval.sh": script, **patch_files(execution, patch)}

    def verdict(self, execution: pb.Execution, report: pb.ExitReport, files: Files) -> pb.Verdict:
        verdict = self._from_exit(execution, report, files.get(LOG, b""))
        if report.out_of_memory and verdict.outcome == pb.OUTCOME_RESOLVED:
            verdict.suspicion = "out_of_memory"  # some process was killed, yet the tests passed
        elif report.out_of_memory:
            verdict = pb.Verdict(
                outcome=pb.OUTCOME_OUT_OF_MEMORY,
                reason=f"killed at the memory limit of {execution.limits.memory_mib:,} MiB",
            )
        verdict.image_digest = report.image_digest
        verdict.grader_version = self.version
        verdict.seconds = report.seconds
        return verdict

    def grader(self, task: pb.Task) -> Files:
        return official.grader(task)

    def regrade(self, task: pb.Task, saved: bytes, name: str) -> pb.Verdict:
        return logs.grade_saved(logs.with_parser(task), saved, name)

    def suspect_paths(self, instance: Instance, patch: bytes) -> list[str]:
        return strict.suspect_paths(instance, patch)

    def _grade(self, task: pb.Task, log: bytes, is_whole: bool) -> pb.Verdict:
        if is_whole:
            return logs.grade_output(task, log)
        return official.grade(task, log.decode(errors="replace"))

    def _from_exit(self, execution: pb.Execution, report: pb.ExitReport, log: bytes) -> pb.Verdict:
        match report.cause:
            case pb.EXIT_CAUSE_EXITED if report.exit_code == _TESTED:
                return self._grade(execution.task, log, is_whole=True)
            case pb.EXIT_CAUSE_EXITED if report.exit_code == _NO_APPLY:
                return pb.Verdict(outcome=pb.OUTCOME_NO_APPLY, reason=why_no_apply(log))
            case pb.EXIT_CAUSE_EXITED:
                last_line = log[-1000:].decode(errors="replace").strip().rpartition("\n")[2]
                return pb.Verdict(outcome=pb.OUTCOME_INFRA_ERROR, reason=last_line)
            case pb.EXIT_CAUSE_KILLED:  # by the patch or by the machine: nothing tells which
                verdict = self._grade(execution.task, log, is_whole=False)
                verdict.suspicion = "killed"
                return verdict
            case pb.EXIT_CAUSE_TIMED_OUT:
                reason = f"stopped after {execution.limits.timeout_seconds:,} s"
                return pb.Verdict(outcome=pb.OUTCOME_TEST_TIMEOUT, reason=reason)
            case pb.EXIT_CAUSE_OUTPUT_LIMIT:
                reason = f"the tests' output passed the limit of {MAX_LOG_BYTES // MIB} MiB"
                return pb.Verdict(outcome=pb.OUTCOME_TEST_ERRORED, reason=reason)
        return pb.Verdict(outcome=pb.OUTCOME_INFRA_ERROR, reason=report.fault[:1000])
