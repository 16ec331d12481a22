"""A mined task as a row of a dataset, which families/mined reads."""

import json

from seagent.families.mined.verifier import SETUP_COMMAND, TEST_COMMAND, TEST_FILES
from seagent.v1.records_pb2 import Candidate, Instruction, Trial


def row_of(candidate: Candidate, trial: Trial, instruction: Instruction) -> bytes:
    instance, task = candidate.instance, candidate.instance.task
    recipe = {path: _text(data) for path, data in sorted(candidate.recipe.items())}
    row = {
        "instance_id": task.instance_id,
        "repo": task.repo,
        "base_commit": task.base_commit,
        "fix_commit": candidate.finding.fix_commit,
        "created_at": candidate.finding.commit_time.ToJsonString(),
        "problem_statement": instruction.text,
        "instruction_source": instruction.source,
        "flags": list(instruction.flags),
        "patch": _text(instance.gold_patch),
        "test_patch": _text(instance.test_patch),
        "FAIL_TO_PASS": list(trial.fail_to_pass),
        "PASS_TO_PASS": list(trial.pass_to_pass),
        "flaky_tests": list(trial.flaky),
        "image": task.image,
        "recipe": recipe or None,
        "setup_command": task.details[SETUP_COMMAND],
        "test_command": task.details[TEST_COMMAND],
        "test_files": task.details[TEST_FILES].split("\0")[:-1],
    }
    return f"{json.dumps(row)}\n".encode()


def _text(data: bytes) -> str:
    """`Row.data` gives the same bytes back."""
    return data.decode(errors="surrogateescape")
