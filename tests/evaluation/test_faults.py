"""Outages, which cost no instance its verdict."""

import pytest

from seagent import stack
from seagent.core.settings import load_settings
from seagent.evaluation.context import AttemptContext
from seagent.runs.attempts import Attempt
from seagent.runs.capacity import Capacity
from seagent.runs.records import RunRecords
from seagent.runs.scheduler import Scheduler
from seagent.store import Store
from seagent.store.blobs import StoreError
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR
from seagent.v1.records_pb2 import Entry, Instance
from seagent.v1.usage_pb2 import Receipt
from tests.support.calls import eventually
from tests.support.commands import write_jsonl
from tests.support.outages import Relay
from tests.support.repos import new_file_patch
from tests.support.servers import edit, failure, free_port
from tests.support.tasks import FIX, create, ended, outcomes, results, row, upload_predictions

FAILED_CALL = [failure(503, "down")] * 5  # with the client's own tries
STOP_THE_SANDBOX = "python3 -c 'import os; os.kill(os.getsid(0), 15)'; sleep 5"


def patient(seconds=600):
    return stack.embedded(load_settings(sandbox="local", outage_seconds=seconds))


async def test_an_outage_does_not_use_up_the_retries(spec_of, model):
    model.script = [*FAILED_CALL * 2, edit("fixed", "", "yes")]
    spec = await spec_of(row("a"), predictions=None, retries=1)
    async with patient() as stubs:
        run = await create(stubs, spec)
        assert await outcomes(stubs, run) == {"a": "resolved"}
        assert (await results(stubs, run))["a"].faults == 2


async def test_what_stays_down_is_waited_for_once(spec_of, model):
    model.script = lambda _: failure(503, "down")
    one_by_one = pb.Parallelism(solving=1)
    spec = await spec_of(row("a"), row("b"), predictions=None, retries=1, parallelism=one_by_one)
    async with patient(0.9) as stubs:
        run = await create(stubs, spec)
        assert await outcomes(stubs, run) == {"a": "infra_error", "b": "infra_error"}
        assert [result.faults for result in (await results(stubs, run)).values()] == [3, 2]


async def test_a_lasting_outage_stops_a_large_run(stubs, spec_of):
    rows = [row(f"i{n}", repo=f"http://127.0.0.1:{free_port()}/a") for n in range(60)]
    stopped = await ended(stubs, await create(stubs, await spec_of(*rows, retries=0)))
    assert "50 instances in a row met an outage" in stopped.error
    assert stopped.counts.done <= 50


async def test_an_outage_does_not_turn_reranking_off(spec_of, model, repo):
    repo.commit({"more.py": "def greeting_of(name):\n    return name\n"})
    model.script = [*FAILED_CALL, "[2]"]
    spec = await spec_of(row("a"), predictions=None, stop_after=pb.STAGE_LOCALIZE)
    spec.solver.rerank = True
    async with patient() as stubs:
        await ended(stubs, run := await create(stubs, spec))
        result = (await results(stubs, run))["a"]
    assert (result.faults, result.usage.calls, result.warnings) == (1, 1, [])


async def test_a_run_that_resumes_in_an_outage_waits(spec_of, model, monkeypatch):
    model.script = lambda _: failure(503, "down")
    spec = await spec_of(row("a"), predictions=None)
    async with patient() as stubs:
        run = await create(stubs, spec, run_id="r")
        await stubs.evaluation.CancelRun(pb.CancelRunRequest(run_id="r"))
    model.script = lambda _: edit("fixed", "", "yes")
    with Relay(model.url) as relay:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{relay.url}/v1")
        relay.fail(seconds=600)
        async with patient() as stubs:
            await stubs.evaluation.ResumeRun(pb.ResumeRunRequest(run_id="r"))
            async for change in stubs.evaluation.WatchRun(pb.WatchRunRequest(run_id="r")):
                if change.run.last_fault:
                    relay.mend()
            assert await outcomes(stubs, run) == {"a": "resolved"}


async def test_a_lost_sandbox_is_no_outage(spec_of):
    spec = await spec_of(row("a", before=STOP_THE_SANDBOX), retries=1)
    async with patient() as stubs:
        run = await create(stubs, spec)
        assert await outcomes(stubs, run) == {"a": "infra_error"}
        assert (await results(stubs, run))["a"].faults == 2


@pytest.mark.parametrize("folder", ["artifacts", "results", "states"])
async def test_a_store_that_stays_broken_stops_the_run_and_blames_no_instance(
    stubs, spec_of, tmp_path, folder
):
    wait = f"touch {tmp_path}/waiting; until [ -e {tmp_path}/gate ]; do sleep 0.05; done"
    run = await create(stubs, await spec_of(row("a", before=wait), retries=0), run_id="r")
    await eventually((tmp_path / "waiting").exists)
    blocked = tmp_path / "home/store/runs/r" / folder
    blocked.mkdir(exist_ok=True)
    blocked.rename(tmp_path / "aside")
    blocked.touch()
    (tmp_path / "gate").touch()
    stopped = await ended(stubs, run)
    assert (stopped.state, "the store at" in stopped.error) == (pb.RUN_STATE_FAILED, True)
    blocked.unlink()
    (tmp_path / "aside").rename(blocked)
    await stubs.evaluation.ResumeRun(pb.ResumeRunRequest(run_id="r"))
    assert await outcomes(stubs, run) == {"a": "resolved"}


async def test_a_reply_that_could_not_be_stored_leaves_no_gap(tmp_path):
    records = RunRecords(Store(load_settings()), "r").of("a", 0)
    scheduler = Scheduler(pb.Run(), Capacity(None), 0)
    context = AttemptContext(scheduler, None, Attempt(Entry(), 0), records, Instance())
    (replies := tmp_path / "home/store/runs/r/replies").parent.mkdir(parents=True)
    replies.touch()  # where a folder must go
    with pytest.raises(StoreError):
        await context.store_reply(Receipt(reply=b"lost"))
    replies.unlink()
    await context.store_reply(Receipt(reply=b"kept"))
    assert [path.name for path in (replies / "a").iterdir()] == ["000000"]


async def test_retrying_a_strict_run_leaves_the_official_verdict_alone(stubs, spec_of, tmp_path):
    tries = tmp_path / "tries"
    before = f"echo x >>{tries}; [ $(wc -l <{tries}) != 2 ] || {{ {STOP_THE_SANDBOX}; }}"
    patch = {"instance_id": "a", "model_patch": FIX + new_file_patch("conftest.py", "pass")}
    uri = await upload_predictions(stubs, write_jsonl(tmp_path / "p", [patch]))
    run = await create(stubs, await spec_of(row("a", before=before), predictions=uri, retries=0))
    assert (await ended(stubs, run)).counts.strict_unknown == 1
    again = pb.ResumeRunRequest(run_id=run.run_id, retry=[OUTCOME_INFRA_ERROR])
    await stubs.evaluation.ResumeRun(again)
    assert await outcomes(stubs, run) == {"a": "resolved"}
    result = (await results(stubs, run))["a"]
    assert (result.strict_resolved, result.earlier_outcomes) == (True, [OUTCOME_INFRA_ERROR])
    assert tries.read_text().count("x") == 3
    assert len(result.artifacts) == len(list(tmp_path.glob("home/store/runs/*/artifacts/a/*"))) == 3
