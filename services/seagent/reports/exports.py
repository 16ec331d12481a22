"""Writes a run in the forms that other tools read: official, classic and CSV."""

import json
from collections.abc import Container, Iterable
from pathlib import Path

from seagent.core import artifacts
from seagent.core.errors import InvalidInputError
from seagent.families.swebench import classic, logs, official
from seagent.families.swebench.layout import HARNESS_LOG, file_name
from seagent.formats.predictions import prediction_row
from seagent.reports import scores
from seagent.reports.artifacts import has_artifact, read_artifact
from seagent.reports.documents.instances import classic_report
from seagent.reports.spreadsheets import results_csv
from seagent.sdk.paging import every_result
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1 import execution_pb2 as execution
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceStub

# Other harnesses do not read the log of an empty patch.
_NO_PATCH = b"# No patch is known for this log.\n"
_NO_TEST_OUTPUT = (
    execution.OUTCOME_UNSPECIFIED,
    execution.OUTCOME_NO_GENERATION,
    execution.OUTCOME_NO_APPLY,
    execution.OUTCOME_INFRA_ERROR,
)


class Export:
    def __init__(self, stub: EvaluationServiceStub, run: pb.Run, results: list[pb.Result]) -> None:
        self._stub = stub
        self._run = run
        self._results = results
        self._model = run.provenance.model or "None"  # as the official harness has it

    @classmethod
    async def of(
        cls, stub: EvaluationServiceStub, run: pb.Run, attempt: int | None = None
    ) -> "Export":
        results = await every_result(stub, run.run_id)
        if attempt and not (results := [each for each in results if each.sample == attempt - 1]):
            raise InvalidInputError(f"{run.run_id} has no result of attempt {attempt}")
        return cls(stub, run, results)

    def write_csv(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(results_csv(self._results))

    def write_classic_report(self, path: Path) -> None:
        _write_json(path, classic_report(self._results))

    async def write_classic_logs(
        self, folder: Path, suffix: str = "", kept: Container[str] = ()
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for result in self._predicted():
            if result.instance_id in kept:
                continue
            path = folder / classic.log_name(result.instance_id, self._model, suffix)
            outcome = result.verdict.outcome
            path.unlink(missing_ok=True)  # an earlier patch's log must not be taken for this one's
            if outcome == execution.OUTCOME_NO_APPLY or outcome not in _NO_TEST_OUTPUT:
                output = logs.text_of(await self._read(result, artifacts.LOG))
                path.write_bytes(
                    classic.write_log(result.instance_id, self._model, outcome, output).encode()
                )

    async def write_trajectories(self, folder: Path) -> None:
        """Write each one in ATIF, under the name that the leaderboard expects."""
        for result in self._predicted():
            if trajectory := await self._read(result, artifacts.TRAJECTORY):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{file_name(result.instance_id)}.json").write_bytes(trajectory)

    async def write_predictions(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        # The official harness derives the logs' folder from this name, so the two must match.
        safe = file_name(self._model)
        model = self._model if safe == self._model.replace("/", "__") else safe
        with path.open("w") as file:
            for result in self._predicted():
                patch = await self._read(result, artifacts.PATCH)
                if not patch and has_artifact(result, artifacts.LOG):
                    patch = _NO_PATCH
                print(json.dumps(prediction_row(result.instance_id, model, patch)), file=file)

    async def write_official(self, root: Path, run_name: str, report_folder: Path) -> None:
        folder = root / "logs" / "run_evaluation" / file_name(run_name)
        results = {result.instance_id: result for result in self._predicted()}
        everyone, completed = [], []
        async for batch in self._stub.ListTasks(pb.ListTasksRequest(run_id=self._run.run_id)):
            for task in batch.tasks:
                everyone.append(task.instance_id)
                place = folder / file_name(self._model) / file_name(task.instance_id)
                if (result := results.get(task.instance_id)) and await self._write_instance(
                    place, task, result
                ):
                    completed.append(task.instance_id)
        about = {
            "dataset": self._run.provenance.dataset,
            "split": self._run.spec.dataset.split or "test",
        }
        _write_json(
            folder / "run.json",
            about | {"task_repo": None, "created_at": self._run.create_time.ToJsonString()},
        )
        name = f"{file_name(self._model)}.{file_name(run_name)}.json"
        _write_json(report_folder / name, _run_report(everyone, results, completed))

    async def _write_instance(self, folder: Path, task: execution.Task, result: pb.Result) -> bool:
        """Write an instance's folder, and return whether it got a report.json."""
        for stale in (artifacts.PATCH, artifacts.LOG, HARNESS_LOG, "eval.sh", "report.json"):
            (folder / stale).unlink(missing_ok=True)
        outcome = result.verdict.outcome
        if outcome in (execution.OUTCOME_NO_GENERATION, execution.OUTCOME_UNSPECIFIED):
            return False
        folder.mkdir(parents=True, exist_ok=True)
        (folder / artifacts.PATCH).write_bytes(await self._read(result, artifacts.PATCH))
        output = logs.text_of(await self._read(result, artifacts.LOG))
        verdict = f"{scores.outcome(result.verdict)}. {scores.detail(result.verdict)}"
        note = f"Graded by seagent: {verdict}\n"
        refusal = (
            f"{classic.APPLY_FAILED}:\n{output}" if outcome == execution.OUTCOME_NO_APPLY else ""
        )
        (folder / HARNESS_LOG).write_bytes((note + refusal).encode())
        if outcome in _NO_TEST_OUTPUT:
            return False
        as_saved = logs.with_ending if task.family else logs.as_official
        text = as_saved(output, outcome, self._run.spec.limits.timeout_seconds)
        (folder / artifacts.LOG).write_bytes(text.encode())
        if not task.family:
            (folder / "eval.sh").write_bytes(official.eval_script(logs.with_parser(task)).encode())
        report = outcome != execution.OUTCOME_TEST_TIMEOUT and _report(task, text, result.verdict)
        if report:
            _write_json(folder / "report.json", report)
        return bool(report)

    def _predicted(self) -> list[pb.Result]:
        if len({result.sample for result in self._results}) > 1:
            raise InvalidInputError(
                f"{self._run.run_id} has several results for an instance, which only CSV can "
                "hold: use --format csv, or choose one with --attempt"
            )
        return [result for result in self._results if not result.unsubmitted]

    async def _read(self, result: pb.Result, name: str) -> bytes:
        return (await read_artifact(self._stub, self._run.run_id, result, name)).data


def _report(task: execution.Task, log: str, verdict: execution.Verdict) -> object:
    """Return an instance's report.json. swebench cannot read another family's log."""
    if not task.family:
        return official.instance_report(task, log)
    report: dict[str, object] = {
        "patch_is_None": False,
        "patch_exists": True,
        "patch_successfully_applied": True,
        "resolved": verdict.outcome == execution.OUTCOME_RESOLVED,
    }
    failures = {*verdict.failed_tests, *verdict.missing_tests}
    if failures or (report["resolved"] and task.fail_to_pass):
        groups = {"FAIL_TO_PASS": task.fail_to_pass, "PASS_TO_PASS": task.pass_to_pass}
        report["tests_status"] = {
            group: {
                "success": [test for test in tests if test not in failures],
                "failure": [test for test in tests if test in failures],
            }
            for group, tests in groups.items()
        }
    return {task.instance_id: report}


def _run_report(
    everyone: list[str], results: dict[str, pb.Result], completed: Iterable[str]
) -> dict[str, object]:
    """Return the official harness's report of a run, in its schema version 2."""

    def ended(outcome: execution.Outcome.ValueType) -> set[str]:
        return {name for name, result in results.items() if result.verdict.outcome == outcome}

    resolved, empty = ended(execution.OUTCOME_RESOLVED), ended(execution.OUTCOME_NO_GENERATION)
    faults = ended(execution.OUTCOME_INFRA_ERROR)
    suspected = {
        name: r.verdict.suspicion
        for name, r in results.items()
        if r.verdict.suspicion and name not in resolved
    }
    ids = {
        "submitted": set(results),
        "completed": set(completed),
        "resolved": resolved,
        "unresolved": set(completed) - resolved,
        "infra_failure": faults,
        "ambiguous_failure": set(suspected),
        "empty_patch": empty,
        "error": set(results) - set(completed) - empty,
    }
    return {
        "total_instances": len(everyone),
        **{f"{kind}_instances": len(names) for kind, names in ids.items()},
        **{f"{kind}_ids": sorted(names) for kind, names in ids.items()},
        "incomplete_ids": sorted(set(everyone) - set(results)),
        "failure_reasons": suspected
        | {name: results[name].verdict.reason for name in sorted(faults)},
        "schema_version": 2,
    }


def _write_json(path: Path, document: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=4) + "\n")
