"""Turns a dataset's rows into instances."""

import json
import re
from collections.abc import Iterable, Iterator

from seagent.core.limits import MIB
from seagent.formats.rows import Row
from seagent.v1.execution_pb2 import Task
from seagent.v1.records_pb2 import Instance

MAX_TASK_BYTES = 3 * MIB  # a task travels in one message
MAX_ID_LENGTH = 256
_LOGIN = re.compile(r"https?://[^/]*@", re.IGNORECASE)


def read_instances(rows: Iterable[Row]) -> Iterator[Instance]:
    places: dict[str, str] = {}
    for row in rows:
        instance = _instance(row)
        instance_id = instance.task.instance_id
        if instance_id in places:
            raise row.error(f"{instance_id} is there twice; see {places[instance_id]}")
        places[instance_id] = row.place
        yield instance


def absent_columns(instance: Instance) -> list[str]:
    """Name the columns that some runs need and this instance lacks."""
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


def _instance(row: Row) -> Instance:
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
        fail_to_pass=_tests(row, "FAIL_TO_PASS"),
        pass_to_pass=_tests(row, "PASS_TO_PASS"),
    )
    if len(task.instance_id) > MAX_ID_LENGTH:
        raise row.error(f"instance_id is over the limit of {MAX_ID_LENGTH} characters")
    if _LOGIN.match(task.repo):
        raise row.error("repo holds a login, which would be stored. Use SEAGENT_GIT_TOKEN instead.")
    if task.eval_type not in ("pass_and_fail", "fail_only"):
        raise row.error(f"eval_type must be pass_and_fail or fail_only, not {task.eval_type!r}")
    if task.ByteSize() > MAX_TASK_BYTES:
        raise row.error(f"the script and test lists are over {MAX_TASK_BYTES // MIB} MiB")
    if _needs_assets(row):
        raise row.error("its tests need image_assets (SWE-bench Multimodal), which are unsupported")
    return Instance(
        task=task,
        problem_statement=row.text("problem_statement"),
        gold_patch=row.data("patch"),
        test_patch=row.data("test_patch"),
    )


def _structured(row: Row, column: str) -> object:
    """Return a column that datasets hold either as it is or as a string of JSON."""
    value = row.fields.get(column.lower())
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise row.error(f"{column} is text that does not hold JSON") from None


def _tests(row: Row, column: str) -> list[str]:
    tests = _structured(row, column)
    # Taken as empty, it would let patches pass. Only a row that is not for grading may lack it.
    if tests is None and any(row.fields.get(name) for name in ("eval_script", "fail_to_pass")):
        raise row.error(f"{column} is missing. Write [] if there are no such tests.")
    if tests is None:
        return []
    if not isinstance(tests, list) or not all(isinstance(test, str) for test in tests):
        raise row.error(f"{column} must be a list of test names")
    return [test.encode(errors="replace").decode() for test in tests]


def _needs_assets(row: Row) -> bool:
    assets = row.fields.get("image_assets") and _structured(row, "image_assets")
    return isinstance(assets, dict) and bool(assets.get("test_patch") or assets.get("patch"))
