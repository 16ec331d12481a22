"""SWE-smith, for Python. A row's patch makes the bug, and its task is a branch named by its id."""

import re
import shlex
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

from seagent.core.sanitize import is_inside
from seagent.families import Published
from seagent.families.scripted import (
    ACTIVATE,
    APPLY_WITH_FUZZ,
    ScriptedFamily,
    ScriptedVerifier,
    eval_script,
)
from seagent.formats.git_diffs import changes_in, reversed_patch
from seagent.formats.rows import Row
from seagent.v1.execution_pb2 import Environment, Task
from seagent.v1.records_pb2 import Instance

_ID = re.compile(r"(?P<mirror>(?P<project>\w[\w.-]*__[\w.-]+)\.[0-9a-f]{8})\.[\w.-]+")
_PUBLISHED_IMAGE = re.compile(r"((jyangballin|swebench)/)?swesmith\.x86_64\.[^:@]*")
_PYTEST = "pytest --disable-warnings --color=no --tb=no --verbose"

# An image may be older than its branches, so this fetches the branch if it can.
_FIND_BRANCH = """
head=refs/heads/$branch fetched=refs/remotes/origin/$branch
GIT_TERMINAL_PROMPT=0 timeout 120 git fetch -q origin "+$head:$fetched" >/dev/null 2>&1 || true
tip=$(git rev-parse -q --verify "$fetched" || git rev-parse -q --verify "$head") ||
  { echo "the image has no branch $branch, and could not fetch it"; exit 1; }
"""
# The tip removes the failing tests, and its parent is the bug. In the first datasets the tip is
# the bug, and its parent, which is sound, would resolve any patch.
_TO_THE_BUG = """
bug=$tip~1
if ! git rev-parse -q --verify "$tip~2" || git merge-base --is-ancestor "$bug" main; then
  bug=$tip
fi >/dev/null 2>&1
git checkout -q --force --detach "$bug"
git update-ref refs/seagent/tip "$tip"
"""
# The fix is in the tip's ancestors, at the remote, and in bytecode that was made of sound files.
_TO_THE_TIP_ALONE = r"""
git diff --name-only -z HEAD "$tip" -- '*.py' | while IFS= read -r -d '' path; do
  path=./${path%.py}
  rm -f "${path%/*}/__pycache__/${path##*/}".*.pyc "$path.pyc"
done
root=$(git -c user.name=seagent -c user.email=seagent@localhost \
  commit-tree -m 'Initial commit' "$tip^{tree}")
git checkout -q --force --detach "$root"
git config --remove-section remote.origin 2>/dev/null || true
"""
# A solver does not see the removed tests, so it may write files of their names.
_APPLY = f"""
git apply --verbose "$1" && exit
while IFS= read -r -d '' path; do
  unseen+=("--exclude=$path")
done < <(git diff --name-only -z HEAD refs/seagent/tip)
git apply --verbose "${{unseen[@]}}" "$1" || {APPLY_WITH_FUZZ}
"""


def _pytest_file(test: str) -> str:
    return test.partition("::")[0].removeprefix("../dev/")  # as `pytest -c /dev/null` names them


def _unittest_file(test: str) -> str:
    found = re.search(r"\s\((.*)\.\w+\)", test)
    return f"{found[1].replace('.', '/')}.py" if found else ""


class _Profile(NamedTuple):
    command: str = _PYTEST
    parser: str = "pytest_verbose"
    selects: str = ""  # "files" or "names" of the listed tests; otherwise the whole suite runs
    file_of: Callable[[str], str] = _pytest_file


_LARGE = """conan-io__conan dask__dask getmoto__moto iterative__dvc modin-project__modin
pandas-dev__pandas project-monai__monai scrapy__scrapy sqlfluff__sqlfluff sunpy__sunpy sympy__sympy
tobymao__sqlglot"""
_PROFILES = dict.fromkeys(_LARGE.split(), _Profile(selects="files")) | {
    "hips__autograd": _Profile(parser="pytest_xdist"),
    "mido__mido": _Profile(f"{_PYTEST} -rs -c /dev/null"),
    "paramiko__paramiko": _Profile("pytest -rA --color=no --disable-warnings", "pytest_summary"),
    "pydantic__pydantic": _Profile(f"/root/.local/bin/uv run {_PYTEST}"),
    "python__mypy": _Profile("pytest --color=no -rA -k", "pytest_last_word", "names"),
    "tkrajina__gpxpy": _Profile(f"{_PYTEST} test.py"),
    "tornadoweb__tornado": _Profile(
        "python -m tornado.test --verbose", "unittest_with_logging", file_of=_unittest_file
    ),
    "un33k__python-slugify": _Profile(
        "python test.py --verbose", "unittest", file_of=lambda _: "test.py"
    ),
}
_ALL, _PYTHON = (
    Published("SWE-bench/SWE-smith", "train"),
    Published("SWE-bench/SWE-smith-py", "train"),
)


class SweSmithVerifier(ScriptedVerifier):
    apply = _APPLY

    def workspace(self, task: Task) -> Environment:
        environment = super().workspace(task)
        environment.prepare = _find_branch(task) + _TO_THE_TIP_ALONE
        return environment

    def scripts(self, task: Task) -> Mapping[str, str]:
        return {"prepare.sh": _find_branch(task) + _TO_THE_BUG, "eval.sh": task.eval_script}


class SweSmith(ScriptedFamily):
    name = "swe-smith"
    published: ClassVar = {
        "smith": _ALL,
        "swe-smith": _ALL,
        "smith-py": _PYTHON,
        "swe-smith-py": _PYTHON,
    }
    verifier = SweSmithVerifier()

    def is_own(self, row: Row) -> bool:
        image = str(row.fields.get("image_name"))
        return row.text("repo").strip().lower().startswith("swesmith/") or "swesmith." in image

    def complete(self, instance: Instance, row: Row) -> None:
        task = instance.task
        if not (named := _ID.fullmatch(task.instance_id)):
            raise row.error(
                "instance_id must be OWNER__NAME.COMMIT.KIND, with 8 digits of a commit"
            )
        task.repo, task.base_commit = task.repo or f"swesmith/{named['mirror']}", task.instance_id
        task.image = task.image or _image(row.text("image_name").strip(), named["mirror"])
        instance.gold_patch, instance.fix_in_history = reversed_patch(instance.gold_patch), True
        paths = [path for change in changes_in(instance.gold_patch) for path in change]
        if paths and not any(path.endswith(".py") for path in paths):
            instance.needs.unsupported = (
                "its bug is in no Python file, and only Python's can be run"
            )
            return
        profile = _PROFILES.get(named["project"].lower(), _Profile())
        task.eval_script = _script(profile, [*task.fail_to_pass, *task.pass_to_pass])
        task.log_parser = profile.parser


def _find_branch(task: Task) -> str:
    return f"branch={shlex.quote(task.instance_id)}{_FIND_BRANCH}"


def _image(named: str, mirror: str) -> str:
    """Only the newest of the names that the datasets have used is sure to exist."""
    usual = f"swebench/swesmith.x86_64.{mirror.replace('__', '_1776_', 1)}".lower()
    return usual if not named or _PUBLISHED_IMAGE.fullmatch(named) else named


def _script(profile: _Profile, tests: list[str]) -> str:
    files = sorted(filter(is_inside, set(map(profile.file_of, tests))))
    names = " or ".join(dict.fromkeys(test.rpartition("::")[2] for test in tests))
    arguments = {"files": files, "names": [names]}.get(profile.selects, [])
    # Unlike `git checkout`, this restores the rest if git does not know one of them.
    known = f"git --literal-pathspecs ls-files -z -- {shlex.join(files)}"
    restore = f"{known} | git checkout-index -fz --stdin"
    command = f"{profile.command} {shlex.join(arguments)}"
    return eval_script([restore if files else "", ACTIVATE], command)
