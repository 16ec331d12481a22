"""Tasks whose tests are a few lines of shell, so that a test can make them do anything."""

from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import Outcome
from tests.support.repos import new_file_patch

FIX = new_file_patch("fixed", "yes")
CHECK = "if [ -e fixed ]; then echo 'PASSED test_fix'; else echo 'FAILED test_fix'; false; fi"


def script(before="", tests=CHECK):
    return (
        f"#!/bin/bash\nset -uxo pipefail\ncd /testbed\n{before}\n"
        f": '>>>>> Start Test Output'\n{tests}\n: '>>>>> End Test Output'\n"
    )


def row(instance_id, repo="owner/name", commit="main", before="", **more):
    return {
        "instance_id": instance_id,
        "repo": str(repo),
        "base_commit": commit,
        "problem_statement": f"Issue {instance_id}: the greeting is wrong",
        "patch": FIX,
        "eval_script": script(before),
        "log_parser": "parse_log_pytest",
        "FAIL_TO_PASS": ["test_fix"],
        "PASS_TO_PASS": [],
    } | more


async def upload(stubs, path):
    request = pb.UploadDatasetRequest(file_name=path.name, data=path.read_bytes())
    return (await stubs.evaluation.UploadDataset(iter([request]))).name


async def upload_predictions(stubs, path):
    request = pb.UploadPredictionsRequest(file_name=path.name, data=path.read_bytes())
    return (await stubs.evaluation.UploadPredictions(iter([request]))).name


async def create(stubs, spec, **request):
    return (await stubs.evaluation.CreateRun(pb.CreateRunRequest(spec=spec, **request))).run


async def ended(stubs, run):
    changes = stubs.evaluation.WatchRun(pb.WatchRunRequest(run_id=run.run_id))
    return [change.run async for change in changes][-1]


async def results(stubs, run):
    page = await stubs.evaluation.ListResults(pb.ListResultsRequest(run_id=run.run_id))
    return {result.instance_id: result for result in page.results}


async def outcomes(stubs, run):
    await ended(stubs, run)
    return {
        name: Outcome.Name(result.verdict.outcome).removeprefix("OUTCOME_").lower()
        for name, result in (await results(stubs, run)).items()
    }
