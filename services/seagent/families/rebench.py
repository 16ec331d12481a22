"""SWE-rebench, version 1: SWE-bench's rows, each with its own commands in `install_config`."""

from typing import ClassVar

from seagent.families import Published
from seagent.families.scripted import (
    ACTIVATE,
    ScriptedFamily,
    ScriptedVerifier,
    eval_script,
    placing_tests,
    with_test_files,
)
from seagent.formats.rows import Row
from seagent.v1.records_pb2 import Instance

_ALL, _LEADERBOARD = Published("nebius/SWE-rebench"), Published("nebius/SWE-rebench-leaderboard")
_PARSERS = ("parse_log_pytest", "parse_log_pytest_options", "parse_log_pytest_v2")
_IMAGE_COLUMNS = ("docker_image", "image_name")


class SweRebench(ScriptedFamily):
    name = "swe-rebench"
    published: ClassVar = {
        "rebench": _ALL,
        "swe-rebench": _ALL,
        "rebench-leaderboard": _LEADERBOARD,
        "swe-rebench-leaderboard": _LEADERBOARD,
    }
    verifier = ScriptedVerifier()
    columns = ("install_config",)

    def complete(self, instance: Instance, row: Row) -> None:
        task = instance.task
        if not (command := _lines(row, "test_cmd")):
            raise row.error("install_config.test_cmd is missing")
        before = [ACTIVATE, _lines(row, "eval_commands"), _lines(row, "install")]
        tests = with_test_files(command, instance.test_patch)
        task.eval_script = eval_script([*before, placing_tests(row)], tests)
        if interface := row.text("interface").strip():  # names that the tests count on
            instance.problem_statement += f"\n\nInterface:\n{interface}"

        parser = _lines(row, "log_parser").lower()
        if parser in _PARSERS:
            task.log_parser = parser
        else:
            instance.needs.unsupported = f"SWE-rebench has no log_parser {parser[:100]!r}"

        named = [task.image, *(row.text(column).strip() for column in _IMAGE_COLUMNS)]
        usual = f"swerebench/sweb.eval.x86_64.{task.instance_id.lower().replace('__', '_1776_')}"
        task.image = next(filter(None, named), usual)
        if not any(named) and any(column in row.fields for column in _IMAGE_COLUMNS):
            instance.needs.unsupported = "no image of it is published"


def _lines(row: Row, key: str) -> str:
    """Return a setting that is text, a list of lines, or absent."""
    config = row.structured("install_config")
    if not isinstance(config, dict):
        raise row.error("install_config must be an object")
    value = {name.lower(): each for name, each in config.items()}.get(key) or []
    lines = value if isinstance(value, list) else [value]
    if not all(isinstance(line, str) for line in lines):
        raise row.error(f"install_config.{key} must be text, or a list of it")
    return "\n".join(lines).strip().encode(errors="replace").decode()
