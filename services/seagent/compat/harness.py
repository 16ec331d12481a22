"""`python -m seagent.run_evaluation`: takes the flags of the classic and the official harness.

With --log_dir it writes classic logs there. With --run_id it writes the official layout here.
"""

import argparse
import json
import tempfile
from pathlib import Path

from seagent.client import files
from seagent.console.following import follow
from seagent.console.session import GRADING, connect, execute
from seagent.core.errors import InvalidInputError
from seagent.core.words import plural
from seagent.families.swebench import classic
from seagent.formats.predictions import prediction_row, read_predictions
from seagent.formats.rows import read_rows
from seagent.reports import scores, summary
from seagent.reports.exports import Export
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

# The other harnesses build environments with these. Here each instance has an image.
_IGNORED = ("--testbed", "--conda_link", "--open_file_limit", "--cache_level", "--clean")


def main() -> None:
    execute(_evaluate(_parser().parse_args()))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m seagent.run_evaluation", description=__doc__)
    add = parser.add_argument
    add("-p", "--predictions_path", required=True, help="a JSON or JSONL file, or gold")
    add("-d", "--dataset_name", "--swe_bench_tasks", default="lite", help="a file, alias or hub id")
    add("-s", "--split", default="test")
    add("-i", "--instance_ids", nargs="+", help="grade only these")
    add("--complete_from", action="append", help="a current dataset to complete classic rows from")
    add("--max_workers", "--num_processes", type=_number, default=0, help="sandboxes at once")
    add("-t", "--timeout", type=_number, default=0, help="seconds for an instance's tests")
    add("--log_dir", type=Path, help="where to write <instance_id>.<model>.eval.log")
    add("--log_suffix", default="", help="goes between the model and .eval.log")
    add("--skip_existing", action="store_true", help="skip predictions whose logs are there")
    add("-id", "--run_id", help="names the folder in logs/run_evaluation")
    add("--report_dir", type=Path, default=Path(), help="where to write <model>.<run_id>.json")
    add("--verbose", action="store_true", help="list every instance")
    for flag, instead in {
        "--modal": "the Helm chart",
        "--rewrite_reports": "seagent regrade",
    }.items():
        add(flag, type=str.lower, choices=["false"], help=f"for true, use {instead}")
    for flag in _IGNORED:
        add(flag, metavar="IGNORED")
    return parser


def _number(text: str) -> int:
    return min(max(int(text), 0), 2**31 - 1)  # the old harness's default was -1


async def _evaluate(arguments: argparse.Namespace) -> bool:
    if not (arguments.log_dir or arguments.run_id):
        raise InvalidInputError("pass --log_dir for classic logs, or --run_id for official ones")
    if arguments.log_dir:
        arguments.log_dir.mkdir(parents=True, exist_ok=True)  # fail before the work, not after
    async with connect(None, GRADING) as client:
        stub = (await client.stubs()).evaluation
        predictions, skipped = await _predictions(stub, arguments)
        # Scripts reuse a --run_id for new patches, so it names the files and not the run.
        started = await client.start(
            arguments.dataset_name,
            split=arguments.split,
            instance=arguments.instance_ids,
            complete_from=arguments.complete_from,
            predictions=predictions,
            timeout=arguments.timeout,
            parallelism=arguments.max_workers,
        )
        run = await follow(client, started.message)
        export = await Export.of(stub, run)
        if arguments.log_dir:
            await export.write_classic_logs(arguments.log_dir, arguments.log_suffix, skipped)
        if arguments.run_id:
            await export.write_official(Path(), arguments.run_id, arguments.report_dir)
        if skipped:  # the run's own rate would count them as failures
            print(
                f"Skipped {plural(len(skipped), 'prediction')} with logs, and graded the rest. "
                "seagent.get_model_report or `seagent regrade` scores all of the logs."
            )
        else:
            await summary.print_report(stub, run, as_json=False, everything=arguments.verbose)
        return scores.is_sound(run)


async def _predictions(
    stub: EvaluationServiceStub, arguments: argparse.Namespace
) -> tuple[str, set[str]]:
    """Return the uri of the predictions to grade, and the ids whose patches are skipped."""
    name = arguments.predictions_path
    # The official layout has a report of the whole run, so nothing can be left out of it.
    skipping = arguments.skip_existing and not arguments.run_id and Path(name).is_file()
    found = read_predictions(read_rows(Path(name), name) if skipping else ())
    model = found.model or "None"
    skipped = {
        instance_id
        for instance_id in found.patches
        if (arguments.log_dir / classic.log_name(instance_id, model, arguments.log_suffix)).exists()
    }
    if not skipped:
        return await files.predictions_uri(stub, name), skipped
    rows = [
        prediction_row(instance_id, model, b"" if instance_id in skipped else patch)
        for instance_id, patch in found.patches.items()
    ]
    with tempfile.NamedTemporaryFile("w") as rest:
        json.dump(rows, rest)
        rest.flush()
        shown = f"{name}, less the {len(skipped):,} skipped"
        return await files.upload_predictions(stub, rest.name, shown), skipped
