"""SWE-Gym: SWE-bench's classic rows, of repositories whose commands its harness has in a table."""

import re
import shlex
from typing import ClassVar, NamedTuple

from seagent.families import Published
from seagent.families.scripted import (
    ACTIVATE,
    NO_TESTS,
    ScriptedFamily,
    ScriptedVerifier,
    eval_script,
    placing_tests,
    with_test_files,
)
from seagent.families.statuses import START
from seagent.formats.rows import Row
from seagent.v1.execution_pb2 import Task, Verdict
from seagent.v1.records_pb2 import Instance


class _Commands(NamedTuple):
    since: str  # the first version that they are for
    install: str
    test: str
    parser: str = "parse_log_pytest"


def _pip(*arguments: str) -> str:
    return "".join(f"python -m pip install {each}; " for each in arguments)


_SERIAL, _LONG = "pytest -n0 -rA", "pytest -rA --tb=long"
_MYPY = _pip("-r test-requirements.txt", "-e .")
_CONAN = "export PYTHONPATH=${PYTHONPATH:-}:$(pwd); " + _pip(
    *(f"-r conans/requirements{part}.txt" for part in ("", "_server", "_dev"))
)
_OLD_CYTHON = "echo 'cython<3' >/tmp/constraint.txt; export PIP_CONSTRAINT=/tmp/constraint.txt; "
_DVC = _pip(
    "--upgrade pip wheel GitPython",
    "'cython<3.0.0' && python -m pip install --no-build-isolation pyyaml==5.4.1",
    "git+https://github.com/iterative/mock-ssh-server.git",
    "-r tests/requirements.txt",
    "-r test-requirements.txt",
    "-e '.[tests,dev,all_remotes,all,testing]'",
)
_HYDRA = _pip("-r requirements/dev.txt", "-e .")
_OLD_HYDRA = (
    "sed -i 's|isort@git+git:|isort@git+https:|' requirements/dev.txt; "
    r"printf '\npip==24.0\n' >>requirements/requirements.txt; " + _pip("pip==24.0")
)
_PANDAS = _pip("-ve . --no-build-isolation -Ceditable-verbose=true") + "pip uninstall pytest-qt -y"
_MONAI = (
    r"sed -i '\|^git+https://github.com/Project-MONAI/|d' requirements-dev.txt; "
    + _pip("types-pkg-resources==0.1.3 pytest", "-r requirements-dev.txt")
    + "python setup.py develop"
)
_OLD_BOKEH = _pip("'setuptools<66' 'jinja2<3.1'") + "echo 1 | python setup.py develop; "
_REPOSITORIES = {
    "bokeh/bokeh": [
        _Commands("0", f"{_OLD_BOKEH}bokeh sampledata", _SERIAL),
        _Commands("3.0", _pip("-e .", "bokeh_sampledata"), _SERIAL),
    ],
    "conan-io/conan": [
        _Commands("0", _OLD_CYTHON + _CONAN, _SERIAL),
        _Commands("1.60", _CONAN, _SERIAL),
        _Commands("2.0", _OLD_CYTHON + _CONAN, _SERIAL),
        _Commands("2.1", _CONAN, _SERIAL),
    ],
    "dask/dask": [_Commands("0", _pip("--no-deps -e ."), f"{_SERIAL} --color=no")],
    "facebookresearch/hydra": [
        _Commands("0", _OLD_HYDRA + _HYDRA, _LONG),
        _Commands("1.3", _HYDRA, _LONG),
    ],
    "getmoto/moto": [_Commands("0", "make init", _SERIAL)],
    "iterative/dvc": [
        _Commands("0", _DVC + _pip("'numpy<=1.20'", "'pytest<8'"), "pytest -rA"),
        _Commands("3.4", _DVC, "pytest -rA"),
    ],
    "modin-project/modin": [
        _Commands("0", _pip("-e .", "numpy==1.23.1 protobuf==3.20.1"), _SERIAL),
        _Commands("0.20", _pip("-e ."), _SERIAL),
    ],
    "pandas-dev/pandas": [
        _Commands("0", _pip("'numpy<2'") + _PANDAS, _LONG),
        _Commands("2.2", _PANDAS, _LONG),
    ],
    "project-monai/monai": [_Commands("0", _MONAI, "pytest -rA")],
    "pydantic/pydantic": [
        _Commands(
            "0",
            'export PATH="$HOME/.local/bin:$PATH"; pdm add pre-commit; make install',
            "pytest -rA --tb=short -vv -o console_output_style=classic --no-header",
            "parse_log_pytest_pydantic",
        )
    ],
    "python/mypy": [
        _Commands("0", _MYPY + _pip("pytest pytest-xdist") + "hash -r", f"{_SERIAL} -k"),
        _Commands("1.0", f"{_MYPY}hash -r", f"{_SERIAL} -k"),
        _Commands("1.7", f"{_MYPY}hash -r", "pytest -rA -k"),
    ],
}
_DATASET = Published("SWE-Gym/SWE-Gym", "train")
_LITE = Published("SWE-Gym/SWE-Gym-Lite", "train")


class SweGymVerifier(ScriptedVerifier):
    def grade(self, task: Task, log: str) -> Verdict:
        # SWE-Gym's own logs have no markers. It knows by these words that the tests are in place.
        is_placed = START in log or "applied patch" in log.lower()
        return super().grade(task, log if is_placed else NO_TESTS)


class SweGym(ScriptedFamily):
    name = "swe-gym"
    published: ClassVar = {
        "gym": _DATASET,
        "swe-gym": _DATASET,
        "gym-lite": _LITE,
        "swe-gym-lite": _LITE,
    }
    verifier = SweGymVerifier()

    def is_own(self, row: Row) -> bool:
        """SWE-bench's training split has some of these repositories, with no versions or tests."""
        return (
            row.text("repo").strip().lower() in _REPOSITORIES
            and row.fields.get("version") not in (None, "")
            and row.fields.get("fail_to_pass") is not None
            and not row.fields.get("environment_setup_commit")
        )

    def complete(self, instance: Instance, row: Row) -> None:
        task = instance.task
        usual = f"xingyaoww/sweb.eval.x86_64.{task.instance_id.lower().replace('__', '_s_')}"
        task.image = task.image or usual
        task.version = str(row.fields.get("version"))  # pandas saves "4.1" as a number
        if not (version := _numbers(task.version)):
            raise row.error("version is missing, or holds no number")
        if not (table := _REPOSITORIES.get(task.repo.lower())):
            instance.needs.unsupported = f"SWE-Gym has no commands for {task.repo[:100]!r}"
            return
        commands = next(each for each in reversed(table) if _numbers(each.since) <= version)
        if commands.test.endswith(" -k"):  # its tests are cases in data files
            cases = re.findall(r"\[case ([^\]]+)\]", row.text("test_patch"))
            tests = f"{commands.test} {shlex.quote(' or '.join(cases))}"
        else:
            tests = with_test_files(commands.test, instance.test_patch)
        placing = placing_tests(row, on_failure="exit;")
        task.eval_script = eval_script([ACTIVATE, commands.install, placing], tests)
        task.log_parser = commands.parser


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,20}", version)]
