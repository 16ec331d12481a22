"""From how a sandbox ended to a verdict."""

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_LOG_BYTES, MIB
from seagent.families.swebench import logs, official
from seagent.sandboxes.sandbox import Ending, Exit, fingerprint_of
from seagent.v1 import execution_pb2 as pb


def judge(execution: pb.Execution, ending: Ending) -> pb.Verdict:
    if ending.fingerprint not in ("", fingerprint_of(execution)):
        raise InvalidInputError("the execution differs from the one that was started with its key")
    verdict = _from_status(execution, ending)
    if ending.out_of_memory and verdict.outcome == pb.OUTCOME_RESOLVED:
        verdict.suspicion = "out_of_memory"  # some process was killed, and the tests still passed
    elif ending.out_of_memory:
        verdict = pb.Verdict(
            outcome=pb.OUTCOME_OUT_OF_MEMORY,
            reason=f"killed at the memory limit of {execution.limits.memory_mib:,} MiB",
        )
    verdict.image_digest = ending.image_digest
    verdict.grader_version = official.grader_version()
    verdict.seconds = ending.seconds
    return verdict


def _from_status(execution: pb.Execution, ending: Ending) -> pb.Verdict:
    match ending.status:
        case Exit.FINISHED:
            return logs.grade_output(execution.task, ending.log)
        case Exit.KILLED:  # by the patch or by the machine: nothing tells which
            verdict = official.grade(execution.task, ending.log.decode(errors="replace"))
            verdict.suspicion = "killed"
            return verdict
        case Exit.NO_APPLY:
            said = ending.log[:4096].decode(errors="replace").splitlines()
            reason = next((line for line in said if line.startswith("error: ")), "")
            return pb.Verdict(outcome=pb.OUTCOME_NO_APPLY, reason=reason.removeprefix("error: "))
        case Exit.TIMED_OUT:
            reason = f"stopped after {execution.limits.timeout_seconds:,} s"
            return pb.Verdict(outcome=pb.OUTCOME_TEST_TIMEOUT, reason=reason)
        case Exit.LOG_FULL:
            reason = f"the tests' output passed the limit of {MAX_LOG_BYTES // MIB} MiB"
            return pb.Verdict(outcome=pb.OUTCOME_TEST_ERRORED, reason=reason)
    reason = ending.fault or f"the sandbox was ended from outside (exit status {ending.status})"
    return pb.Verdict(outcome=pb.OUTCOME_INFRA_ERROR, reason=reason[:1000])
