"""SWE-bench's `Family`: its published datasets, and its rows as instances."""

from typing import ClassVar

from seagent.families import Published
from seagent.families.others import refusal
from seagent.families.swebench.verifier import SweBenchVerifier
from seagent.formats.rows import Row
from seagent.v1.execution_pb2 import Task
from seagent.v1.records_pb2 import Instance, Needs


class SweBench:
    name = "swe-bench"
    published: ClassVar = {
        "lite": Published("SWE-bench/SWE-bench_Lite"),
        "verified": Published("SWE-bench/SWE-bench_Verified"),
        "full": Published("SWE-bench/SWE-bench"),
        "multilingual": Published("SWE-bench/SWE-bench_Multilingual"),
    }
    verifier = SweBenchVerifier()

    def recognizes(self, row: Row) -> bool:
        return True

    def instance(self, row: Row) -> Instance:
        refused = refusal(row)
        if refused and not row.fields.get("base_commit"):  # with one, it can still be localized
            raise row.error(refused)
        version = row.fields.get("version")
        task = Task(
            instance_id=row.required("instance_id"),
            repo=row.text("repo").strip(),
            base_commit=row.text("base_commit").strip(),
            version="" if version is None else str(version),  # pandas saves "4.1" as a number
            image=row.text("image").strip(),
            eval_script=row.text("eval_script"),
            log_parser=row.text("log_parser").strip().lower(),
            eval_type=row.text("eval_type").strip().lower() or "pass_and_fail",
            fail_to_pass=tests_in(row, "FAIL_TO_PASS"),
            pass_to_pass=tests_in(row, "PASS_TO_PASS"),
        )
        if task.eval_type not in ("pass_and_fail", "fail_only"):
            raise row.error(f"eval_type must be pass_and_fail or fail_only, not {task.eval_type!r}")
        if _needs_assets(row):
            refused = "its tests need image_assets (SWE-bench Multimodal)"
        return Instance(
            task=task,
            problem_statement=row.text("problem_statement"),
            gold_patch=row.data("patch"),
            test_patch=row.data("test_patch"),
            needs=Needs(unsupported=refused) if refused else None,
        )

    def lacks(self, instance: Instance) -> list[str]:
        task = instance.task
        columns = {
            "repo": task.repo,
            "base_commit": task.base_commit,
            "image": task.image,
            "eval_script": task.eval_script,
            "log_parser": task.log_parser,
            "FAIL_TO_PASS": task.fail_to_pass,
            "problem_statement": instance.problem_statement.strip(),
            "patch": instance.gold_patch.strip(),
        }
        return [name for name, value in columns.items() if not value]


def tests_in(row: Row, column: str) -> list[str]:
    tests = row.names(column)
    # Taken as empty, it would let patches pass. Only a row that is not for grading may lack it.
    if tests is None and any(row.fields.get(name) for name in ("eval_script", "fail_to_pass")):
        raise row.error(f"{column} is missing. Write [] if there are no such tests.")
    if tests is None:
        return []
    if not isinstance(tests, list) or not all(isinstance(test, str) for test in tests):
        raise row.error(f"{column} must be a list of test names")
    return [test.encode(errors="replace").decode() for test in tests]


def _needs_assets(row: Row) -> bool:
    assets = row.fields.get("image_assets") and row.structured("image_assets")
    return isinstance(assets, dict) and bool(assets.get("test_patch") or assets.get("patch"))
