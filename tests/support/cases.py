"""A folder of awkward predictions for one task, whose README has a table of the right outcomes."""

import re
from pathlib import Path
from typing import NamedTuple

from tests.support.commands import read_jsonl


class Case(NamedTuple):
    row: dict
    prediction: dict
    outcomes: list
    strict: bool


def awkward_cases(folder, dataset):
    """Give each case its own copy of the task, so that one run can grade them all."""
    rows, cases = {row["instance_id"]: row for row in read_jsonl(dataset)}, []
    for line in re.findall(r"^\| (`.*) \|$", Path(folder, "README.md").read_text(), re.MULTILINE):
        names, _, outcomes, strict = line.split(" | ")
        for name in re.findall("`(.*?)`", names):
            (prediction,) = read_jsonl(Path(folder, f"{name}.jsonl"))
            row = rows[prediction["instance_id"]] | {"instance_id": name}
            prediction |= {"instance_id": name, "model_name_or_path": "team/cases"}
            cases.append(Case(row, prediction, re.findall("`(.*?)`", outcomes), strict == "true"))
    assert len(cases) == len(list(Path(folder).glob("*.jsonl")))
    return cases


def check_cases(cases, report):
    found = {instance["instance_id"]: instance for instance in report["instances"]}
    for case in cases:
        instance = found[case.row["instance_id"]]
        assert instance["outcome"] in case.outcomes, instance
        assert instance["strict_resolved"] is case.strict, instance
