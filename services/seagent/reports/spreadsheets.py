"""A run's results as CSV."""

import csv
import io

from seagent.reports.documents.instances import result_document
from seagent.v1.evaluation_pb2 import Result

_COLUMNS = (
    *("instance_id", "repo", "outcome", "resolved", "strict_resolved", "cached", "reason"),
    *("suspicion", "failed_tests", "missing_tests", "strict_reason", "image_digest"),
    *("solve_seconds", "test_seconds", "log", "sample"),
    *("input_tokens", "cached_tokens", "output_tokens", "cost", "cache_write_tokens"),
    "reward",
)


def results_csv(results: list[Result]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(_COLUMNS)
    for document in map(result_document, results):
        fields = document | document["usage"]
        writer.writerow(_cell(fields[column]) for column in _COLUMNS)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> str:
    if isinstance(value, float):  # a reward may be negative
        return str(value)
    text = "\n".join(value) if isinstance(value, list) else "" if value is None else str(value)
    # A spreadsheet would run text that starts with one of these as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
