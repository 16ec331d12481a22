import json

import yaml

from seagent.controller.specs import run_spec
from seagent.controller.status import standing_of, status_for
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.questions_pb2 import ASSISTANT_RECORDED
from tests.support.commands import ROOT

CRD = yaml.safe_load((ROOT / "charts/seagent/files/evaluationrun.yaml").read_text())
SCHEMA = CRD["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]


def status(state, earlier, now, total=4, **outcomes):
    counts = pb.Counts(total=total, done=sum(outcomes.values()), outcomes=outcomes)
    spec = pb.RunSpec(stop_after=pb.STAGE_GRADE)
    run = pb.Run(run_id="r", state=state, counts=counts, spec=spec, last_fault="a: gone")
    return status_for({"metadata": {"generation": 2}}, earlier, standing_of(run), now)


def with_defaults(value, schema):
    fields = schema.get("properties", {})
    defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
    if not isinstance(value, dict):
        return value
    return defaults | {name: with_defaults(inner, fields[name]) for name, inner in value.items()}


def test_times_change_only_with_what_they_date():
    running = status(pb.RUN_STATE_RUNNING, {}, "t1", resolved=1)
    assert status(pb.RUN_STATE_RUNNING, running, "t2", resolved=1) == running
    done = status(pb.RUN_STATE_COMPLETE, running, "t3", resolved=3, infra_error=1)
    assert (done["startTime"], done["completionTime"], done["rate"]) == ("t1", "t3", "75.0%")
    assert done["interval"] == "30.1% to 95.4%"
    assert [(c["type"], c["status"], c["lastTransitionTime"]) for c in done["conditions"]] == [
        ("Complete", "True", "t3"),
        ("Failed", "False", "t1"),
        ("Suspended", "False", "t1"),
    ]
    assert done["message"].startswith("1 ended as infra_error")


def test_the_status_is_small_and_all_in_the_crd():
    large = status(pb.RUN_STATE_COMPLETE, {}, "t", total=10**6, resolved=10**6)
    assert len(json.dumps(large)) < 1500
    assert large.keys() | {"meanReward"} == SCHEMA["status"]["properties"].keys()


def test_a_spec_with_the_crds_defaults_becomes_a_run_spec():
    resources = {"requests": {"cpu": "250m"}, "limits": {"cpu": 2, "memory": "1.5Gi"}}
    given = {"dataset": {"uri": "lite"}, "solver": {}, "resources": resources, "network": False}
    spec = run_spec(with_defaults(given, SCHEMA["spec"]))
    assert (spec.scheduling.cpus, spec.limits.cpus, spec.limits.memory_mib) == (0.25, 2, 1536)
    assert (spec.limits.no_network, spec.no_cache, spec.parallelism.solving) == (True, False, 4)
    assert (spec.WhichOneof("patches"), spec.stop_after) == ("solver", pb.STAGE_GRADE)


def test_a_run_of_questions_has_its_own_spec_and_message():
    questions = {"answers": "configmap://a/b", "repeat": 3, "judgeModel": "j", "replyTokens": 9}
    spec = run_spec(
        with_defaults({"dataset": {"uri": "bundled"}, "questions": questions}, SCHEMA["spec"])
    )
    assert (spec.questions.assistant, spec.questions.judge_model) == (ASSISTANT_RECORDED, "j")
    assert (spec.attempts, spec.solver.reply_tokens) == (3, 9)
    counts = pb.Counts(total=2, done=2, turns=4, passed_turns=3, judgements={"failed": 1})
    run = pb.Run(state=pb.RUN_STATE_COMPLETE, counts=counts, provenance={"assistant": "seagent"})
    standing = standing_of(run)
    assert standing.message == "3 of 4 answers pass every check. The judge failed on 1."
    assert standing.is_trouble
