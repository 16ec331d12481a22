"""The `Family` of mined tasks: the rows that `seagent mine` writes, and others like them."""

from base64 import b64encode
from collections.abc import Iterable
from typing import ClassVar

from seagent.core.errors import InvalidInputError
from seagent.core.images import BUILT
from seagent.families import CHECK_OUT, Published
from seagent.families.mined import recipes, verifier
from seagent.families.swebench.family import tests_in
from seagent.formats.rows import Row
from seagent.v1.execution_pb2 import Task
from seagent.v1.records_pb2 import Instance

# In the older of its two forms, pytest's XML names each test's file.
PYTEST = (
    "python3 -m pytest -p no:cacheprovider --continue-on-collection-errors --maxfail=0 "
    '-o junit_family=xunit1 --junitxml="$JUNIT_XML"'
)


class Mined:
    name = "mined"
    published: ClassVar[dict[str, Published]] = {}
    verifier = verifier.MinedVerifier()

    def recognizes(self, row: Row) -> bool:
        is_scripted = row.fields.get("eval_script")
        return not is_scripted and bool({"fix_commit", "test_command"} & row.fields.keys())

    def instance(self, row: Row) -> Instance:
        for column in ("FAIL_TO_PASS", "PASS_TO_PASS"):
            if row.structured(column) is None:
                raise row.error(f"{column} is missing. Write [] if there are no such tests.")
        task = Task(
            instance_id=row.required("instance_id"),
            repo=row.required("repo"),
            base_commit=row.required("base_commit"),
            image=row.text("image").strip(),
            fail_to_pass=tests_in(row, "FAIL_TO_PASS"),
            pass_to_pass=tests_in(row, "PASS_TO_PASS"),
        )
        instance = Instance(
            task=task, problem_statement=row.text("problem_statement"), gold_patch=row.data("patch")
        )
        add_commands(instance, row.text("setup_command"), row.text("test_command"))
        add_tests(instance, row.data("test_patch"), _test_files(row))
        if (recipe := _recipe(row)) and (not task.image or task.image.startswith(BUILT)):
            recipes.add_recipe(instance, recipe)
        return instance

    def lacks(self, instance: Instance) -> list[str]:
        task = instance.task
        columns = {
            "image": task.image,
            "FAIL_TO_PASS": task.fail_to_pass,
            "problem_statement": instance.problem_statement.strip(),
            "patch": instance.gold_patch.strip(),
            "portable_script": recipes.VENV not in task.details[verifier.SETUP_COMMAND],
        }
        return [name for name, value in columns.items() if not value]


def add_commands(instance: Instance, setup: str, test: str) -> None:
    details = instance.task.details
    details[CHECK_OUT] = "yes"
    details[verifier.SETUP_COMMAND] = setup.replace("\r\n", "\n")
    details[verifier.TEST_COMMAND] = test.replace("\r\n", "\n") if test.strip() else PYTEST


def add_tests(instance: Instance, patch: bytes, files: Iterable[str]) -> None:
    instance.test_patch = patch
    instance.task.details[verifier.TEST_PATCH] = b64encode(patch).decode()
    instance.task.details[verifier.TEST_FILES] = "".join(f"{path}\0" for path in files)


def _test_files(row: Row) -> list[str]:
    paths = row.structured("test_files") or []
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise row.error("test_files must be a list of paths")
    return [path.encode(errors="replace").decode() for path in paths]


def _recipe(row: Row) -> recipes.Recipe:
    if not (files := row.fields.get("recipe") and row.structured("recipe")):
        return {}
    if not isinstance(files, dict):
        raise row.error("recipe must map paths to their files' text")
    # Parquet gives every row the paths of all, with null for those that it lacks.
    texts = Row(f"{row.place}, recipe", files)
    recipe = {path: texts.data(path) for path, text in files.items() if text is not None}
    try:
        recipes.check_recipe(recipe)
        "".join(recipe).encode()
    except (InvalidInputError, UnicodeError) as error:
        raise row.error(str(error)) from None
    return recipe
