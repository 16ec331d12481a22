"""What SWE-bench's descendants share: its columns and verify.sh, with scripts that we write."""

import hashlib
import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_TASK_BYTES, MIB
from seagent.families import diagnosis
from seagent.families.excerpts import excerpt
from seagent.families.others import refusal
from seagent.families.statuses import END, START, shortfall, statuses_in
from seagent.families.swebench import logs
from seagent.families.swebench.family import SweBench, tests_in
from seagent.families.swebench.verifier import SweBenchVerifier, patch_files
from seagent.formats.git_diffs import changes_in
from seagent.formats.rows import Row
from seagent.sdk.sandboxes import Files
from seagent.v1 import execution_pb2 as pb
from seagent.v1.records_pb2 import Instance

# Raise this when a change to one of these families can change a verdict: it retires cached ones.
_RULES = 1

NO_TESTS = ">>>>> The task's tests could not be put in place"
# Outside an image, a conda at these paths would be the user's own.
ACTIVATE = """if [[ $PWD == /testbed ]]; then
  for file in /opt/{conda,miniconda3}/{bin/activate,etc/profile.d/conda.sh}; do
    [[ ! -e $file ]] || { source "$file" && conda activate testbed; break; }
  done
fi"""
# Without --forward, `patch` would take a patch that fits in reverse, and undo it.
APPLY_WITH_FUZZ = 'patch --batch --forward --fuzz=5 -p1 -i "$1"'
_DATA = (".json", ".png", "csv", ".txt", ".md", ".jpg", ".jpeg", ".pkl", ".yml", ".yaml", ".toml")


class ScriptedVerifier(SweBenchVerifier):
    """Runs a task's eval script as SWE-bench does, and judges its log by statuses.py."""

    folder = "/testbed"
    apply = f'git apply --verbose "$1" || {APPLY_WITH_FUZZ}'

    @property
    def version(self) -> str:
        return f"seagent row rules {_RULES}"

    def check(self, log_parsers: Iterable[str]) -> None:
        """Rows were checked as they were read."""

    def workspace(self, task: pb.Task) -> pb.Environment:
        return pb.Environment(image=task.image, folder=self.folder, setup=ACTIVATE, git=True)

    def command(self, task: pb.Task) -> pb.SandboxSpec:
        spec = super().command(task)
        spec.environment.folder = self.folder
        return spec

    def inputs(self, execution: pb.Execution, patch: bytes) -> Files:
        scripts = {"apply.sh": self.apply, **self.scripts(execution.task)}
        files = {name: script.encode() for name, script in scripts.items()}
        return files | patch_files(execution, patch)

    def scripts(self, task: pb.Task) -> Mapping[str, str]:
        """Return verify.sh's files by name: eval.sh, and any others."""
        return {"eval.sh": task.eval_script}

    def grader(self, task: pb.Task) -> Files:
        required = [*task.fail_to_pass, *task.pass_to_pass]
        described = {"log_parser": task.log_parser, "required": required}
        return {
            "grader.py": resources.files(__package__).joinpath("scripted_grader.py").read_bytes(),
            "statuses.py": excerpt([statuses_in, shortfall]).encode(),
            "task.json": json.dumps(described, indent=1).encode(),
        }

    def regrade(self, task: pb.Task, saved: bytes, name: str) -> pb.Verdict:
        if not (task.fail_to_pass and task.log_parser):  # any log would pass, or none be read
            lacking = "log parser that we know" if task.fail_to_pass else "FAIL_TO_PASS"
            raise InvalidInputError(f"the dataset has no {lacking} for {task.instance_id}")
        verdict = logs.grade_saved(task, saved, name, self.grade)
        verdict.grader_version = self.version
        return verdict

    def grade(self, task: pb.Task, log: str) -> pb.Verdict:
        # An export marks a log that was cut short.
        is_cut = log.endswith(logs.ERRORED_LINE)
        statuses = {} if is_cut else statuses_in(log, task.log_parser)
        failed, missing = shortfall(statuses, [*task.fail_to_pass, *task.pass_to_pass])
        if statuses and not (failed or missing):
            is_skipped = any(statuses[test] == "SKIPPED" for test in task.fail_to_pass)
            suspicion = "tests_skipped" if is_skipped else ""
            return pb.Verdict(outcome=pb.OUTCOME_RESOLVED, suspicion=suspicion)
        verdict = pb.Verdict(outcome=pb.OUTCOME_UNRESOLVED)
        if NO_TESTS in log.partition(START)[0]:
            verdict.outcome, verdict.reason = (
                pb.OUTCOME_RESET_FAILED,
                "the instance's tests do not apply",
            )
        elif not statuses:
            verdict.outcome, verdict.reason = (
                pb.OUTCOME_TEST_ERRORED,
                "the log holds no usable test results",
            )
        else:
            verdict.failed_tests[:], verdict.missing_tests[:] = failed, missing
            verdict.reason = diagnosis.unread_results(verdict, log)
        verdict.suspicion = diagnosis.suspicion(task, verdict, log)
        return verdict

    def _grade(self, task: pb.Task, log: bytes, is_whole: bool) -> pb.Verdict:
        return self.grade(task, log.decode(errors="replace"))


class ScriptedFamily:
    """A subclass names the columns that tell its rows, and completes their tasks."""

    columns: Sequence[str] = ()  # any one of them

    def recognizes(self, row: Row) -> bool:
        """A row that brings an eval script has been converted to SWE-bench's form."""
        return not (row.fields.get("eval_script") or refusal(row)) and self.is_own(row)

    def is_own(self, row: Row) -> bool:
        return any(row.fields.get(column) for column in self.columns)

    def instance(self, row: Row) -> Instance:
        task = pb.Task(
            instance_id=row.required("instance_id"),
            repo=row.text("repo").strip(),
            base_commit=row.text("base_commit").strip(),
            image=row.text("image").strip(),
            fail_to_pass=self.tests(row, "FAIL_TO_PASS"),
            pass_to_pass=self.tests(row, "PASS_TO_PASS"),
        )
        instance = Instance(
            task=task,
            problem_statement=row.text("problem_statement"),
            gold_patch=row.data("patch"),
            test_patch=row.data("test_patch"),
        )
        self.complete(instance, row)
        if instance.task.ByteSize() > MAX_TASK_BYTES:  # which must not refuse a published dataset
            instance.needs.unsupported = f"its tests are over {MAX_TASK_BYTES // MIB} MiB"
            for field in ("eval_script", "fail_to_pass", "pass_to_pass", "details"):
                instance.task.ClearField(field)
        return instance

    def tests(self, row: Row, column: str) -> list[str]:
        if row.fields.get(column.lower()) is None:  # taken as empty, it would let patches pass
            raise row.error(f"{column} is missing. Write [] if there are no such tests.")
        return tests_in(row, column)

    def complete(self, instance: Instance, row: Row) -> None:
        """Fill in the image, the eval script and the log parser."""
        raise NotImplementedError

    def lacks(self, instance: Instance) -> list[str]:
        absent = set(SweBench().lacks(instance)) - {"eval_script", "log_parser"}
        return sorted(absent | {"portable_script"})


def eval_script(before: Iterable[str], tests: str) -> str:
    """Return a script whose log has the markers as the families' own harnesses write them."""
    return "\n".join([*before, "set -x", f": '{START}'", tests, f": '{END}'", ""])


def placing_tests(row: Row, on_failure: str = "") -> str:
    """Return bash that resets the test patch's files, and applies it."""
    patch = row.text("test_patch").removesuffix("\n")
    if not patch:
        return ""
    old = [change.old for change in changes_in(patch.encode()) if change.old]
    reset = ["git", "--literal-pathspecs", "checkout", row.required("base_commit"), "--", *old]
    end = f"EOF_{hashlib.sha256(patch.encode()).hexdigest()[:16]}"  # so that no line can be it
    return f"""git config --global --add safe.directory "$PWD"
{shlex.join(reset) if old else ""}
git apply -v - <<'{end}' || {{ echo "{NO_TESTS}"; {on_failure} }}
{patch}
{end}"""


def with_test_files(command: str, test_patch: bytes) -> str:
    files = (change.new for change in changes_in(test_patch))
    return f"{command} {shlex.join(file for file in files if file and not file.endswith(_DATA))}"
