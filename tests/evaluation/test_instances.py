"""The way of an instance through a run."""

import json

from seagent.v1 import evaluation_pb2 as pb
from tests.support import tasks
from tests.support.calls import drained, eventually
from tests.support.commands import write_jsonl
from tests.support.servers import edit, failure
from tests.support.tasks import FIX, create, ended, outcomes, results, row

FIXING = "It needs a file.\n\n" + edit("fixed", "", "yes")


async def artifact(stubs, run, instance_id, name):
    request = pb.ReadArtifactRequest(run_id=run.run_id, instance_id=instance_id, name=name)
    return b"".join(piece.data for piece in await drained(stubs.evaluation.ReadArtifact(request)))


async def test_gold_resolves_and_no_patch_does_not(stubs, spec_of):
    gold = await create(stubs, await spec_of(row("a")))
    none = await create(stubs, await spec_of(row("a"), predictions="None"))
    assert await outcomes(stubs, gold) == {"a": "resolved"}
    assert await outcomes(stubs, none) == {"a": "unresolved"}
    assert b"FAILED test_fix" in await artifact(stubs, none, "a", "test_output.txt")


async def test_a_row_with_no_issue_is_listed_and_not_solved(stubs, spec_of, model):
    model.script = [FIXING]
    run = await create(
        stubs, await spec_of(row("a"), row("b", problem_statement=" "), predictions=None)
    )
    assert await outcomes(stubs, run) == {"a": "resolved"}
    assert run.warnings == ["Not run, and in no score: b: it has no problem_statement."]


async def test_predictions_need_not_cover_the_dataset(stubs, spec_of, tmp_path):
    crlf = FIX.replace("\n", "\r\n")
    patches = {"a": crlf, "b": " \n", "stranger": FIX}
    file = write_jsonl(
        tmp_path / "p", [{"instance_id": name, "model_patch": p} for name, p in patches.items()]
    )
    uri = await tasks.upload_predictions(stubs, file)
    run = await create(stubs, await spec_of(row("a"), row("b"), row("c"), predictions=uri))
    assert await outcomes(stubs, run) == {
        "a": "resolved",
        "b": "no_generation",
        "c": "no_generation",
    }
    counts = (await ended(stubs, run)).counts
    assert (counts.total, counts.unsubmitted) == (3, 1)
    assert "no instance stranger" in run.warnings[0]
    assert await artifact(stubs, run, "a", "patch.diff") == crlf.encode()


async def test_a_solver_is_graded_and_never_sees_the_answer(stubs, spec_of, model):
    model.script = [FIXING]
    secrets = {"patch": "SECRET", "test_patch": "SECRET", "hints_text": "SECRET"}
    run = await create(
        stubs, await spec_of(row("a", before=": SECRET", **secrets), predictions=None)
    )
    assert await outcomes(stubs, run) == {"a": "resolved"}
    assert "SECRET" not in json.dumps(model.requests)
    assert "test_fix" not in json.dumps(model.requests)
    assert await artifact(stubs, run, "a", "change_suggestions.md") == b"It needs a file.\n"
    assert b"greet.py" in await artifact(stubs, run, "a", "locations.json")
    final = await ended(stubs, run)
    assert (final.provenance.model, final.counts.usage.input_tokens) == ("scripted", 100)


async def test_an_outage_is_no_failure_of_the_model(stubs, spec_of, model):
    model.script = lambda m: failure(503, "down") if "Issue a" in m[1]["content"] else "No idea."
    run = await create(stubs, await spec_of(row("a"), row("b"), predictions=None, retries=0))
    assert await outcomes(stubs, run) == {"a": "infra_error", "b": "no_generation"}


async def test_a_passing_fault_is_tried_again(stubs, spec_of, model):
    model.script = [*[failure(503, "down")] * 5, FIXING]
    run = await create(stubs, await spec_of(row("a"), predictions=None))
    assert await outcomes(stubs, run) == {"a": "resolved"}
    assert (await results(stubs, run))["a"].faults == 1


async def test_one_instances_failure_does_not_stop_the_run(stubs, spec_of):
    rows = row("a", commit="f" * 40), row("c")
    run = await create(stubs, await spec_of(*rows))
    assert await outcomes(stubs, run) == {"a": "infra_error", "c": "resolved"}
    assert "has no commit" in (await results(stubs, run))["a"].verdict.reason


async def test_stopping_after_localization_needs_no_model_or_tests(stubs, spec_of, model):
    spec = await spec_of(row("a", eval_script=None), predictions=None, stop_after=pb.STAGE_LOCALIZE)
    run = await create(stubs, spec)
    assert await outcomes(stubs, run) == {"a": "unspecified"}
    assert b"greet.py" in await artifact(stubs, run, "a", "locations.json")
    assert model.requests == []


async def test_solving_goes_on_while_grading_is_full(stubs, spec_of, model, tmp_path):
    model.script = lambda _: FIXING
    gate, entered = tmp_path / "gate", tmp_path / "entered"
    before = f"echo x >>{entered}; until [ -e {gate} ]; do sleep 0.05; done"
    spec = await spec_of(
        *(row(name, before=before) for name in "abcd"),
        predictions=None,
        parallelism=pb.Parallelism(grading=2, solving=1),
    )
    run = await create(stubs, spec)
    await eventually(
        lambda: len(model.requests) == 4 and entered.exists() and entered.read_text().count("x") > 1
    )
    assert entered.read_text().count("x") == 2
    wider = pb.ResumeRunRequest(run_id=run.run_id, parallelism=pb.Parallelism(grading=4))
    await stubs.evaluation.ResumeRun(wider)
    await eventually(lambda: entered.read_text().count("x") == 4)
    gate.touch()
    assert set((await outcomes(stubs, run)).values()) == {"resolved"}


async def test_an_instance_id_cannot_lead_out_of_the_run(stubs, spec_of, tmp_path):
    names = ["../../escape", "/abs", "..", "a/b", "a_b"]
    run = await create(stubs, await spec_of(*map(row, names)), run_id="r")
    assert await outcomes(stubs, run) == dict.fromkeys(names, "resolved")
    logs = list(tmp_path.rglob("test_output.txt"))
    assert [log.parent.parent for log in logs] == [tmp_path / "home/store/runs/r/artifacts"] * 5
