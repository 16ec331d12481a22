"""SWE-bench Pro, version 1. Each task's script and parser are fetched, and run in its sandbox."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import ClassVar

from seagent.core.errors import InvalidInputError
from seagent.families import Published
from seagent.families.scripted import NO_TESTS, ScriptedFamily, ScriptedVerifier, eval_script
from seagent.formats.rows import Row
from seagent.v1.execution_pb2 import Environment, Task
from seagent.v1.records_pb2 import Instance

# The test lists and the scripts have changed together, so both are pinned.
_DATASET = Published("ScaleAI/SWE-bench_Pro", revision="7ab5114912baf22bb098818e604c02fe7ad2c11f")
_SCRIPTS, _COMMIT = "scaleapi/SWE-bench_Pro-os", "ca10a60a5fcae51e6948ffe1485d4153d421e6c5"
_FILES = {
    "run_script.sh": "run_scripts/{}/run_script.sh",
    "parser.py": "run_scripts/{}/parser.py",
    "base Dockerfile": "dockerfiles/base_dockerfile/{}/Dockerfile",
    "instance Dockerfile": "dockerfiles/instance_dockerfile/{}/Dockerfile",
}
_HEADINGS = {
    "problem_statement": "",
    "requirements": "Requirements:\n",
    "interface": "New interfaces introduced:\n",
}
_ENV = re.compile(r"^[ \t]*ENV[ \t]+(\w+)(=|[ \t]+)(.*?)\s*$", re.MULTILINE)

# Binary files are left out, which --numstat marks with "-".
_APPLY = r"""
while IFS=$'\t' read -r -d '' added _ path; do
  [[ $added != - ]] || binary+=("--exclude=$(sed 's/[][*?\]/\\&/g' <<<"$path")")
done < <(git apply --numstat -z "$1" 2>/dev/null)
git apply --verbose "${binary[@]}" "$1"
"""
# The log shows the tests' output, with nothing in it that could pass for a marker.
_RUN = """
bash "$files/run_script.sh" {selected} >"$files/stdout.log" 2>"$files/stderr.log"
cat "$files/stdout.log" "$files/stderr.log" | LC_ALL=C sed 's/>>>>>*/>>>>/g'
rm -f "$files/output.json"
python "$files/parser.py" "$files/stdout.log" "$files/stderr.log" "$files/output.json"
"""


class SweBenchProVerifier(ScriptedVerifier):
    folder = "/app"
    apply = _APPLY
    has_entry_point = True

    def workspace(self, task: Task) -> Environment:
        return Environment(
            image=task.image,
            folder=self.folder,
            setup=_exports(task),
            git=True,
            prepare=_reset(task),
        )

    def scripts(self, task: Task) -> Mapping[str, str]:
        if absent := [name for name in _FILES if name not in task.details]:
            raise InvalidInputError(f"{_SCRIPTS} has no {absent[0]} for {task.instance_id}")
        python = 'command -v python >/dev/null || { echo "python is not installed"; exit 1; }'
        return {
            "prepare.sh": f"{_reset(task)}\n{python}",
            "eval.sh": f"{_exports(task)}\n{task.eval_script}",
            "run_script.sh": task.details["run_script.sh"],
            "parser.py": task.details["parser.py"],
        }


class SweBenchPro(ScriptedFamily):
    name = "swe-bench-pro"
    published: ClassVar = {"pro": _DATASET, "swe-bench-pro": _DATASET}
    verifier = SweBenchProVerifier()
    columns = ("before_repo_set_cmd", "selected_test_files_to_run", "dockerhub_tag")

    def complete(self, instance: Instance, row: Row) -> None:
        task = instance.task
        if not re.fullmatch(r"\w[\w.-]*", task.instance_id):
            raise row.error("instance_id must be a folder's name, of letters, digits, '.' and '-'")
        commit = row.text("scripts_commit").strip().lower() or _COMMIT
        for column, value in (
            ("base_commit", row.required("base_commit")),
            ("scripts_commit", commit),
        ):
            if not re.fullmatch(r"\w[\w./-]*", value):
                raise row.error(f"{column} is not a commit")
        for name, path in _FILES.items():
            instance.needs.files.add(
                name=name, repo=_SCRIPTS, commit=commit, path=path.format(task.instance_id)
            )
        tag = row.text("dockerhub_tag").strip() or _tag(task)
        task.image = task.image or f"jefzda/sweap-images:{tag}"
        texts = {heading: _prose(row, column) for column, heading in _HEADINGS.items()}
        instance.problem_statement = "\n\n".join(h + text for h, text in texts.items() if text)

        # Its last line takes the tests from the fix's commit. The others would undo the patch.
        placing = row.required("before_repo_set_cmd").split("\n")[-1]
        selected = ",".join(self.tests(row, "selected_test_files_to_run"))
        before = [
            'files=$(dirname "$0")',
            f'eval {shlex.quote(placing)} || echo "{NO_TESTS}"',
            _RUN.format(selected=selected and shlex.quote(selected)),
        ]
        task.eval_script = eval_script(before, 'cat "$files/output.json"')
        task.log_parser = "output_json"


def _prose(row: Row, column: str) -> str:
    """Most rows hold these as JSON strings, with their quotes and escapes."""
    text = row.text(column)
    if text.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(text)).encode(errors="replace").decode()
    return text


def _tag(task: Task) -> str:
    """Return the image's tag, for the dataset's revisions that have no column for it."""
    project, name = task.repo.lower().replace("/", "."), task.instance_id.replace("instance_", "")
    if not name.startswith("element-hq__element-web-ec0f940e"):  # published under its whole name
        project, name = project.replace(".element-web", ".element"), name.removesuffix("-vnan")
    return f"{project}-{name}"[:128]


def _reset(task: Task) -> str:
    commit = shlex.quote(task.base_commit)
    return f"git reset -q --hard {commit}\ngit checkout -q {commit}"


def _exports(task: Task) -> str:
    dockerfiles = "\n".join(task.details.get(name, "") for name in _FILES if "Dockerfile" in name)
    return "\n".join(
        f"export {name}={value}" if sign == "=" or '"' in value else f'export {name}="{value}"'
        for name, sign, value in _ENV.findall(dockerfiles)
    )
