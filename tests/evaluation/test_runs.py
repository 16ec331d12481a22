"""Creating, stopping, resuming, listing and deleting runs."""

import pytest

from seagent import stack
from seagent.core.locks import Lock
from seagent.core.settings import load_settings
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR, OUTCOME_UNRESOLVED, Limits
from tests.support.calls import eventually, refusal
from tests.support.servers import Server, edit, failure
from tests.support.tasks import create, ended, outcomes, results, row


async def state(stubs, run):
    found = await stubs.evaluation.GetRun(pb.GetRunRequest(run_id=run.run_id))
    return pb.RunState.Name(found.run.state).removeprefix("RUN_STATE_"), found.run.counts.done


@pytest.fixture
async def gated(spec_of, tmp_path):
    """A spec whose first instance ends, and whose second waits for the file `gate`."""
    wait = f"touch {tmp_path}/waiting; until [ -e {tmp_path}/gate ]; do sleep 0.05; done"
    rows = row("a", before=f"echo ran >>{tmp_path}/a"), row("b", before=wait)
    return await spec_of(*rows, parallelism=pb.Parallelism(grading=1))


async def test_a_cancelled_run_resumes_without_repeating_work(stubs, gated, tmp_path):
    run = await create(stubs, gated)
    await eventually((tmp_path / "waiting").exists)
    await stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id=run.run_id))
    assert await state(stubs, run) == ("CANCELLED", 1)
    (tmp_path / "gate").touch()
    assert (await create(stubs, gated, resume=True)).run_id == run.run_id
    assert await outcomes(stubs, run) == {"a": "resolved", "b": "resolved"}
    assert (tmp_path / "a").read_text() == "ran\n"
    assert (await create(stubs, gated, resume=True)).run_id != run.run_id


async def test_another_process_follows_cancels_and_deletes_a_run(stubs, gated, tmp_path):
    async with stack.embedded(load_settings(sandbox="local")) as owner:
        run = await create(owner, gated, run_id="shared")
        await eventually((tmp_path / "waiting").exists)
        await create(stubs, gated, run_id="shared", resume=True)
        assert await state(stubs, run) == ("RUNNING", 1)
        await stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id="shared"))
        assert await state(owner, run) == ("CANCELLED", 1)
        (tmp_path / "waiting").unlink()
        await create(owner, gated, run_id="shared", resume=True)
        await eventually((tmp_path / "waiting").exists)
        await stubs.evaluation.DeleteRun(pb.DeleteRunRequest(run_id="shared"))
        assert await refusal(state(owner, run), "NOT_FOUND")
    assert not (tmp_path / "home/store/runs/shared").exists()


async def test_a_process_that_does_not_stop_is_named_and_the_request_lapses(
    stubs, gated, tmp_path, monkeypatch
):
    async with stack.embedded(load_settings(sandbox="local")) as owner:
        run = await create(owner, gated, run_id="r")
        await eventually((tmp_path / "waiting").exists)
    assert await state(stubs, run) == ("INTERRUPTED", 1)
    monkeypatch.setattr("seagent.runs.stopping.PATIENCE_SECONDS", 0.1)
    with Lock(tmp_path / "home", "run-r"):  # as an older release holds it
        cancel = stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id="r"))
        assert "another process" in await refusal(cancel, "FAILED_PRECONDITION")
    (tmp_path / "gate").touch()
    await create(stubs, gated, run_id="r", resume=True)
    assert await outcomes(stubs, run) == {"a": "resolved", "b": "resolved"}


async def test_a_retry_grades_again_without_paying_the_model_again(stubs, spec_of, model, repo):
    model.script = [edit("fixed", "", "yes")]
    marker = repo.path / "broke-once"
    # Ends the sandbox's supervisor, as a dying machine would.
    stop = "python3 -c 'import os; os.kill(os.getsid(0), 15)'"
    crash = f"[ -e {marker} ] || {{ touch {marker}; {stop}; sleep 5; }}"
    spec = await spec_of(row("a", before=crash), predictions=None, retries=0)
    run = await create(stubs, spec)
    assert await outcomes(stubs, run) == {"a": "infra_error"}
    again = await create(stubs, spec, resume=True, retry=[OUTCOME_INFRA_ERROR])
    assert (again.run_id, await outcomes(stubs, again)) == (run.run_id, {"a": "resolved"})
    assert len(model.requests) == 1
    assert (await results(stubs, run))["a"].earlier_outcomes == [OUTCOME_INFRA_ERROR]
    spec.limits.timeout_seconds = 5
    other = create(stubs, spec, resume=True, retry=[OUTCOME_INFRA_ERROR])
    assert "nothing to retry" in await refusal(other, "NOT_FOUND")
    cherry_picking = create(stubs, spec, resume=True, retry=[OUTCOME_UNRESOLVED])
    assert "only these outcomes" in await refusal(cherry_picking, "INVALID_ARGUMENT")


async def test_resuming_with_a_broken_model_fails_the_run_and_not_its_instances(
    stubs, spec_of, model
):
    model.script = lambda _: failure(503, "down")
    run = await create(stubs, await spec_of(row("a"), predictions=None, retries=5))
    await stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id=run.run_id))
    model.key = "another"
    await stubs.evaluation.ResumeRun(pb.ResumeRunRequest(run_id=run.run_id))
    assert "refused the key" in (await ended(stubs, run)).error
    assert await state(stubs, run) == ("FAILED", 0)


async def test_a_damaged_run_is_listed_and_can_be_deleted(stubs, spec_of, tmp_path):
    await ended(stubs, await create(stubs, await spec_of(row("a")), run_id="r"))
    max((tmp_path / "home/store/runs/r/states").iterdir()).write_bytes(b"")
    (listed,) = (await stubs.evaluation.ListRuns(pb.ListRunsRequest())).runs
    assert (listed.state, "damaged" in listed.error) == (pb.RUN_STATE_FAILED, True)
    await stubs.evaluation.DeleteRun(pb.DeleteRunRequest(run_id="r"))
    assert not (tmp_path / "home/store/runs/r").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"log_parser": "mine"}, "no log_parser"), ({"before": ". /opt/miniconda3/x"}, "Use Docker")],
)
async def test_what_cannot_be_graded_is_refused_before_it_is_solved(
    stubs, spec_of, change, message
):
    spec = await spec_of(row("a", **change), predictions=None)
    assert message in await refusal(create(stubs, spec), "INVALID_ARGUMENT")


async def test_a_run_id_never_stands_for_other_inputs(stubs, spec_of):
    await ended(stubs, await create(stubs, await spec_of(row("a")), run_id="r"))
    other = await spec_of(row("a"), predictions="none")
    assert await refusal(create(stubs, other, run_id="r", resume=True), "ALREADY_EXISTS")
    await stubs.evaluation.DeleteRun(pb.DeleteRunRequest(run_id="r"))
    assert await refusal(stubs.evaluation.GetRun(pb.GetRunRequest(run_id="r")), "NOT_FOUND")
    assert await outcomes(stubs, await create(stubs, other, run_id="r")) == {"a": "unresolved"}


async def test_a_repeated_request_makes_one_run(stubs, spec_of):
    spec = await spec_of(row("a"))
    runs = [await create(stubs, spec, request_id=request_id) for request_id in "xxy"]
    assert runs[0].uid == runs[1].uid != runs[2].uid


async def test_runs_and_results_come_in_pages(stubs, spec_of):
    spec = await spec_of(*map(row, "abc"))
    for run_id in ("z", "x", "y"):
        await ended(stubs, await create(stubs, spec, run_id=run_id))

    async def pages(call, request, field, name):
        while True:
            page = await call(request)
            yield [getattr(item, name) for item in getattr(page, field)]
            request.page_token = page.next_page_token
            if not request.page_token:
                return

    runs = pages(stubs.evaluation.ListRuns, pb.ListRunsRequest(page_size=2), "runs", "run_id")
    assert [page async for page in runs] == [["y", "x"], ["z"]]
    request = pb.ListResultsRequest(run_id="x", page_size=2)
    results = pages(stubs.evaluation.ListResults, request, "results", "instance_id")
    assert [page async for page in results] == [["a", "b"], ["c"]]
    request.page_token = "../plan"
    assert "page token" in await refusal(stubs.evaluation.ListResults(request), "INVALID_ARGUMENT")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dataset": pb.DatasetSource(uri="/etc/passwd")}, "is none of"),
        ({"dataset": pb.DatasetSource(instance_ids=["ALPHA"])}, "The nearest is alpha"),
        ({"limits": Limits(timeout_seconds=-1)}, "timeout_seconds must be"),
        ({"parallelism": pb.Parallelism(grading=10**6)}, "parallelism must be"),
        ({"stop_after": pb.STAGE_SUGGEST}, "needs a solver"),
        ({"stop_after": 99}, "does not know the value 99"),
    ],
)
async def test_a_bad_spec_is_refused_and_leaves_no_run(stubs, spec_of, change, message):
    spec = await spec_of(row("alpha"))
    spec.MergeFrom(pb.RunSpec(**change))
    assert message in await refusal(create(stubs, spec), "INVALID_ARGUMENT")
    assert not (await stubs.evaluation.ListRuns(pb.ListRunsRequest())).runs


async def test_a_dataset_by_url_leaves_no_secret_in_the_store(stubs, spec_of, tmp_path):
    spec = await spec_of(row("a"))
    content = (tmp_path / "d.jsonl").read_bytes()
    with Server(lambda _, path, *__: (200 if "hunter2" in path else 404, content)) as server:
        spec.dataset.uri = f"{server.url}/d.jsonl"
        assert "404" in await refusal(create(stubs, spec), "NOT_FOUND")
        spec.dataset.uri += "?signature=hunter2"
        run = await create(stubs, spec)
    assert await outcomes(stubs, run) == {"a": "resolved"}
    assert run.provenance.dataset_revision.startswith("sha256:")
    stored = [path for path in (tmp_path / "home/store").rglob("*") if path.is_file()]
    assert not any(b"hunter2" in path.read_bytes() for path in stored)


async def test_a_dataset_in_s3(stubs, spec_of, tmp_path, monkeypatch):
    spec, content = await spec_of(row("a")), (tmp_path / "d.jsonl").read_bytes()

    def bucket(method, path, headers, body):
        assert "Credential=key-id/" in headers["Authorization"]
        about = {"ETag": '"1"', "Last-Modified": "Wed, 01 Jan 2025 00:00:00 GMT"}
        return (200, content, about) if path == "/inputs/d.jsonl" else (404, b"")

    with Server(bucket) as server:
        account = {"ACCESS_KEY_ID": "key-id", "SECRET_ACCESS_KEY": "x", "ALLOW_HTTP": "true"}
        for name, value in (account | {"ENDPOINT": server.url}).items():
            monkeypatch.setenv(f"AWS_{name}", value)
        spec.dataset.uri = "s3://inputs/absent.jsonl"
        assert "there is no" in await refusal(create(stubs, spec), "NOT_FOUND")
        spec.dataset.uri = "s3://inputs/d.jsonl"
        assert await outcomes(stubs, await create(stubs, spec)) == {"a": "resolved"}
