"""`get_model_report`: scores a folder of logs, as the classic harness did."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from seagent.compat.vector_store import StrPath
from seagent.core.errors import InvalidInputError
from seagent.core.words import abridged
from seagent.families.registry import published_as, read_instances
from seagent.families.swebench import classic, logs
from seagent.families.swebench.layout import file_name
from seagent.formats import downloads
from seagent.formats.predictions import read_predictions
from seagent.formats.rows import Row, read_rows
from seagent.v1.execution_pb2 import OUTCOME_UNSPECIFIED


def get_model_report(
    model: str,
    predictions_path: StrPath,
    swe_bench_tasks: StrPath,
    log_dir: StrPath,
    verbose: bool = False,
) -> dict[str, list[str]]:
    """Return the classic report for a folder of logs, written by seagent or by the old harness.

    It needs no Docker and stores nothing.

    Args:
        model: The name in the logs' names, `<instance_id>.<model>.eval.log`.
        predictions_path: A JSON or JSONL file of predictions.
        swe_bench_tasks: A dataset file, current or classic, or an alias or Hugging Face id.
        log_dir: The folder of the logs, or the one above a folder named after the model.
        verbose: Has no effect. Scripts for the old harness pass it.

    Returns:
        Lists of instance ids, under the keys no_generation, generated, with_logs, install_fail,
        reset_failed, no_apply, applied, test_errored, test_timeout and resolved.

    Raises:
        seagent.SeagentError: An input is missing or broken. The message names the file and line.
    """
    predictions = read_predictions(_rows(predictions_path))
    published = not Path(swe_bench_tasks).exists() and published_as(str(swe_bench_tasks))
    rows = downloads.published_rows(*published)[0] if published else _rows(swe_bench_tasks)
    tasks = {instance.task.instance_id: instance.task for instance in read_instances(rows)}
    if not Path(log_dir).is_dir():
        raise InvalidInputError(f"{log_dir} is not a folder")
    if strays := sorted(predictions.patches.keys() - tasks.keys()):
        predictions.warnings.append(f"{swe_bench_tasks} lacks {abridged(strays)}: not graded.")

    def graded(instance_id: str, patch: bytes) -> classic.Graded:
        name, outcome = classic.log_name(instance_id, model), OUTCOME_UNSPECIFIED
        places = Path(log_dir, name), Path(log_dir, file_name(model), name)
        if instance_id in tasks and (log := next(filter(Path.is_file, places), None)):
            outcome = logs.grade_saved(
                logs.with_parser(tasks[instance_id]), log.read_bytes()
            ).outcome
        return classic.Graded(instance_id, bool(patch.strip()), outcome)

    report = classic.report(graded(*prediction) for prediction in predictions.patches.items())
    if report["generated"] and not report["with_logs"]:
        expected = classic.log_name(report["generated"][0], model)
        predictions.warnings.append(f"{log_dir} has no log of this model, such as {expected}.")
    for warning in predictions.warnings:
        warnings.warn(warning, stacklevel=2)
    return report


def _rows(path: StrPath) -> Iterator[Row]:
    if not Path(path).is_file():
        raise InvalidInputError(f"there is no file {path}")
    return read_rows(Path(path), str(path))
