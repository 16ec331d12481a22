import pytest

from seagent.core.solvers import solver_name
from seagent.v1.evaluation_pb2 import Run

PIPELINE = {"solver": {"strategy": "STRATEGY_PIPELINE"}}


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"provenance": {"agent": "codex", "model": "m"}}, "codex with m"),
        ({"provenance": {"model": "m"}, "spec": PIPELINE}, "pipeline with m"),
        ({"provenance": {"model": "m"}, "spec": PIPELINE, "kind": "RUN_KIND_LOCALIZATION"}, "m"),
        ({"provenance": {"assistant": "answers.jsonl"}}, "answers.jsonl"),
        ({"provenance": {"predictions": "mine.jsonl"}}, "mine.jsonl"),
        ({"provenance": {"logs": "logs"}}, "logs"),
        ({}, ""),
    ],
)
def test_a_solver_is_named_by_what_is_known_of_it(fields, name):
    assert solver_name(Run(**fields)) == name
