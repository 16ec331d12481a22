"""The one module that speaks to the swebench package, whose verdict is the official one.

Its modules come from `load`, on first use, since importing the package takes seconds.
"""

import codecs
import json
import locale
import os
import re
import tempfile
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.families import diagnosis
from seagent.families.excerpts import excerpt
from seagent.families.swebench.lean import load
from seagent.v1.execution_pb2 import Outcome, Task, Verdict

# Raise this when a change here or in a sandbox can change a verdict: it retires cached ones.
_RULES = 1

# Else importing swebench loads any .env file above its folder into our environment.
os.environ.setdefault("PYTHON_DOTENV_DISABLED", "1")


@cache
def grader_version() -> str:
    return f"swebench {version('swebench')}, seagent rules {_RULES}"


def require_utf8() -> None:
    """In any other default encoding, swebench would misread test names and pass marks."""
    if codecs.lookup(locale.getpreferredencoding(False)).name != "utf-8":
        raise NotReadyError("grading needs UTF-8. Set PYTHONUTF8=1, or use a UTF-8 locale.")


def require_parsers(names: Iterable[str]) -> None:
    for name in names:
        if name not in (parsers := load("harness.log_parsers").PARSER_REGISTRY):
            known = ", ".join(sorted(parsers))
            raise InvalidInputError(f"swebench has no log_parser {name[:100]!r}. It has {known}.")


def eval_script(task: Task) -> str:
    """Return the script as the official harness runs it, which records the tests' exit code."""
    return str(_test_spec(task).eval_script)


def grade(task: Task, text: str) -> Verdict:
    """Judge the output of an eval script that ran to its end."""
    grading, infra_failure = load("harness.grading"), load("harness.infra_failure")
    spec = _test_spec(task)
    with _saved(text) as path:
        try:
            report = _report(spec, path)
            if report["resolved"]:
                return Verdict(outcome=Outcome.OUTCOME_RESOLVED)
            verdict = _shortfall(report, mentioned=grading.get_logs_eval(spec, path)[0])
        except (OSError, MemoryError):
            raise
        except Exception as error:  # some parsers choke on some logs; officially, not resolved
            reason = f"{task.log_parser} cannot read the log: {type(error).__name__}: {error}"
            verdict = Verdict(outcome=Outcome.OUTCOME_TEST_ERRORED, reason=reason[:500])
        classified = infra_failure.classify_logs(path)
    named = classified[0] if classified else ""
    if named == "no_tests_collected" and diagnosis.has_results(task, verdict):
        named = ""  # the tests of a test runner print that
    verdict.suspicion = named or diagnosis.suspicion(task, verdict, text)
    verdict.reason = verdict.reason or diagnosis.unread_results(verdict, text)
    return verdict


def instance_report(task: Task, text: str) -> dict[str, Any] | None:
    """Return the official harness's report.json for a log, or None where it would write none."""
    spec = _test_spec(task)
    with _saved(text) as path:
        try:
            return {task.instance_id: _report(spec, path)}
        except (OSError, MemoryError):
            raise
        except Exception:
            return None


def grader(task: Task) -> dict[str, bytes]:
    """Return a program that judges the task's log with swebench's own code, outside seagent."""
    spec = _test_spec(task)
    fields = "instance_id", "repo", "version", "eval_type", "FAIL_TO_PASS", "PASS_TO_PASS"
    described = {name: getattr(spec, name) for name in (*fields, "log_parser")}
    return {
        "grader.py": resources.files(__package__).joinpath("grader.py").read_bytes(),
        "official.py": _grading_source(task.log_parser).encode(),
        "task.json": json.dumps(described, indent=1).encode(),
    }


@cache
def _grading_source(log_parser: str) -> str:
    """An excerpt follows imports by their real names, so this needs the whole package."""
    from swebench.harness.grading import get_eval_report
    from swebench.harness.log_parsers import PARSER_REGISTRY

    parser = PARSER_REGISTRY[log_parser]
    licence = distribution("swebench").read_text("licenses/LICENSE")
    if not licence:
        raise NotReadyError("swebench is installed without its licence, so it cannot be copied")
    notice = f"Taken from swebench {version('swebench')}.\n\n{licence}"
    return (
        textwrap.indent(notice, "# ", lambda line: True)
        + f"\n{excerpt([get_eval_report, parser], supplied=['PARSER_REGISTRY'])}\n"
        + f"PARSER_REGISTRY = {{{log_parser!r}: {parser.__name__}}}\n"
    )


def conventional_parser(task: Task) -> str:
    """Return the parser that swebench names after the task's project, if it has one."""
    project = re.split("/|__", task.repo or task.instance_id)[-1]
    name = f"parse_log_{project.lower().partition('-')[0]}"
    return name if name in load("harness.log_parsers").PARSER_REGISTRY else ""


@contextmanager
def _saved(text: str) -> Iterator[Path]:
    """swebench reads only files, in Python's default encoding."""
    require_utf8()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test_output.txt")
        path.write_text(text, newline="")
        yield path


def _report(spec: Any, path: Path) -> dict[str, Any]:
    get_eval_report = load("harness.grading").get_eval_report
    prediction = {"instance_id": spec.instance_id, "model_patch": ""}
    return dict(get_eval_report(spec, prediction, path, True)[spec.instance_id])


def _shortfall(report: dict[str, Any], mentioned: dict[str, str]) -> Verdict:
    _resolve_case = load("harness.grading")._resolve_case
    if "tests_status" not in report:
        return Verdict(
            outcome=Outcome.OUTCOME_TEST_ERRORED, reason="the log holds no usable test results"
        )
    verdict = Verdict(outcome=Outcome.OUTCOME_UNRESOLVED)
    for group in ("FAIL_TO_PASS", "PASS_TO_PASS"):
        for test in report["tests_status"][group]["failure"]:
            ran = _resolve_case(test, mentioned) is not None
            (verdict.failed_tests if ran else verdict.missing_tests).append(test)
    return verdict


def _test_spec(task: Task) -> Any:
    make_test_spec = load("harness.utils").make_test_spec
    require_parsers([task.log_parser])
    return make_test_spec(
        {
            "instance_id": task.instance_id,
            "image": task.image,
            "repo": task.repo,
            "version": task.version,
            "eval_script": task.eval_script,
            "log_parser": task.log_parser,
            "eval_type": task.eval_type or "pass_and_fail",
            "FAIL_TO_PASS": list(task.fail_to_pass),
            "PASS_TO_PASS": list(task.pass_to_pass),
        }
    )
