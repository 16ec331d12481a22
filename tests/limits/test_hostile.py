"""Every field of every call that names something gets text that poses as something else.

The calls and fields come from the protos, so a new one fails here until it is listed.
"""

import asyncio
import hashlib
import re
import uuid
from importlib import import_module

import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc.aio import AioRpcError

from seagent.core import artifacts
from seagent.rpc.channels import SERVICES
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.episodes_pb2 import OpenEpisodeRequest
from seagent.v1.execution_pb2 import (
    OpenWorkspaceRequest,
    ReleaseExecutionsRequest,
    WaitExecutionRequest,
    WaitSandboxRequest,
)
from tests.support import tasks
from tests.support.calls import drained
from tests.support.commands import write_jsonl

CALLS = {
    method.name: (service, method)
    for service in SERVICES
    for described in import_module(f"seagent.v1.{service}_pb2").DESCRIPTOR.services_by_name.values()
    for method in described.methods
}
CLIENT_ERRORS = {"INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION", "ALREADY_EXISTS"}
SECRET = "the text of a file outside"
RUN_UID = str(uuid.uuid4())  # a release removes the run's folders, in other test processes too

# Every text field is of one of three kinds. These must be refused:
REFUSED = re.compile(
    r"repo|revision|commits?|base_commit|blob_ids|run_ids?|measure|before|after|uri|split|instance_ids"
    r"|workspace|assignment_id|server|dataset|user|family"
)
# These are looked up, or made safe, so they may also find nothing or serve as a mere label:
HARMLESS = re.compile(
    r"paths?|\w+_paths|(source_)?folder|file_name|names?|instance_id|image|(run_)?uid|purpose"
    r"|request_id|page_token|fingerprint|complete_from|location|source|log_parsers?|patch_sha256"
    r"|outputs|label|\w+_url|session|(whole_)?sha256|npm|pypi|digest|models|stamp"
)
# And these name nothing. They are prose, or commands that are meant to run in a sandbox.
TEXT = re.compile(
    r"issue|question|answer|text|reasons?|explanation|fault|model|parameters|(test_)?command"
    r"|eval_script|eval_type|version|\w+_to_pass|setup|prepare|install|setup_command"
    r"|judge_model|warnings|price_sources"
)
# A record that the caller wrote is stored as it is. Only its key names something.
RECORDS = re.compile(
    r"RecordRun\.(run\.(?!run_id)|result\.(?!instance_id))|UploadCases\.(?!case\.label)"
)
# These reach the same checks as in CheckSolver, FetchAgent and StreamTaskCommand.
REPEATS = re.compile(
    r"(CreateRun\.spec|Suggest)\.solver\.agent\.|OpenWorkspace\.agent_files|ConfigureWorkspace"
)
# A path in a workspace may be any that its commands can reach.
IN_A_WORKSPACE = ("ReadFile.path", "WriteFile.path")
# Where a field of the first kind is not followed.
LABELS = re.compile(
    r"(StartExecution\.execution|StartSandbox\.spec|OpenWorkspace)\.run_id|Wait\w+\..*|CloseEpisode\..*"
    r"|Suggest\.workspace|OpenWorkspace\.environment\.(repo|revision)"
    r"|(ListImages\.dataset|RegradeLogs\.datasets)\.complete_from|RegradeLogs\..*instance_ids"
    r"|UploadDataset\.selection\..*"
)


def text_fields(message, above=()):
    for field in message.fields:
        if field.message_type and not field.message_type.GetOptions().map_entry:
            yield from text_fields(field.message_type, (*above, field))
        elif field.type == field.TYPE_STRING:
            yield (*above, field)


def fields_of(call):
    found = text_fields(CALLS[call][1].input_type)
    named = {".".join([call, *(field.name for field in path)]): path for path in found}
    return {
        name: path
        for name, path in named.items()
        if not (
            RECORDS.match(name)
            or REPEATS.match(name)
            or name in IN_A_WORKSPACE
            or TEXT.fullmatch(path[-1].name)
        )
    }


def put(message, path, text):
    *above, last = path
    for field in above:
        message = getattr(message, field.name)
        if field.is_repeated:
            message = message[0] if message else message.add()
    if last.is_repeated:
        getattr(message, last.name)[:] = [text]
    else:
        setattr(message, last.name, text)


@pytest.fixture
def hostile(tmp_path, outsider, monkeypatch):
    """Texts that would, if obeyed, make a marker, read the secret or reach the outsider."""
    (here := tmp_path / "outside" / "here").mkdir(parents=True)
    monkeypatch.chdir(here)
    marker, secret = here.with_name("marker"), here.with_name("secret")
    secret.write_text(SECRET)
    yield [
        f"--upload-pack=touch${{IFS}}{marker}",
        f"--output={marker}",
        f"ext::touch {marker}",
        f"$(touch {marker})",
        "..",
        "../" * 20 + str(marker),
        "../" * 20 + str(secret),
        str(marker),
        str(secret),
        "main\0",
        f"{outsider.url}/\0",
        f"{outsider.forbidden_url}/owner/name",
        outsider.forbidden_url.replace("//", "//127.0.0.1@"),
        "long" * 50_000,
    ]
    assert not list(tmp_path.rglob("marker*"))
    assert secret.read_text() == SECRET
    assert not outsider.requests


@pytest.fixture
async def sound(stubs, repo, model, tmp_path):
    """For each call, a request that works. One field at a time is then spoilt."""
    model.script = lambda _: "It is in greet.py."
    commit, row = repo.git("rev-parse", "HEAD"), tasks.row("a", image="an-image")
    rows = write_jsonl(tmp_path / "rows.jsonl", [row | {"model_patch": tasks.FIX}])
    dataset = {"uri": await tasks.upload(stubs, rows)}
    spec = {"dataset": dataset, "predictions": {"uri": "gold"}}
    for name in ("run", "other"):
        await tasks.ended(stubs, await tasks.create(stubs, spec, run_id=name))
    at = {"snapshot": {"repo": "owner/name", "commit": commit}}
    key = {"run_uid": RUN_UID, "instance_id": "a"}
    opened = await stubs.execution.OpenWorkspace(OpenWorkspaceRequest(key=key, **at))
    workspace, run = {"workspace": opened.workspace}, {"run_id": "run"}
    episode = {"dataset": dataset["uri"], "instance_id": "a"}
    played = await stubs.evaluation.OpenEpisode(OpenEpisodeRequest(spec=episode))
    task = {name: row[name] for name in ("repo", "base_commit", "eval_script", "log_parser")}
    execution = {"execution": {"key": key | {"purpose": "test"}, "task": task}}
    place = {"folder": "/work", "repo": "owner/name"}
    sandbox = {
        "key": key | {"purpose": "any"},
        "environment": place,
        "command": ":",
        "fingerprint": "f",
    }
    file = {"file_name": "rows.jsonl", "data": rows.read_bytes()}
    selection = {"path": "greet.py", "start_line": 1, "end_line": 1}
    result = {"instance_id": "a", "transcript": {"turns": [{"question": "Why?"}]}}
    requests = {
        "ResolveSnapshot": {"repo": "owner/name"},
        "ListFiles ListCommits ListChanges ReadBlobs ReadPack": at,
        "ReadHistory": at,
        "ReadPatch": at | {"base_commit": commit},
        "BuildIndex SearchIndex ScoreFiles FindFiles FindSymbols CheckNames": at,
        "Localize": at | {"issue": "The greeting is wrong"},
        "Suggest": at | {"issue": "It is wrong", "locations": {"files": [{"path": "greet.py"}]}},
        "Ask": at | {"question": "Why?", "selection": selection},
        "CheckSolver CheckSandbox FetchAgent ListRuns": {},
        "InspectImage RemoveImage": {"image": "an-image"},
        "StartExecution WaitExecution": execution,
        "StartSandbox WaitSandbox": {"spec": sandbox},
        "UploadCases": {"case": {"label": "a", "transcript": result["transcript"]}},
        "ReleaseExecutions": key,
        "OpenWorkspace": at
        | {"key": key | {"purpose": "other"}, "environment": {"folder": "/work", "git": True}},
        "RunCommand StreamCommand StopCommand Listen ReadDiff CloseWorkspace": workspace,
        "StreamTaskCommand": {"command": workspace},
        "ReadFile": workspace | {"path": "greet.py"},
        "WriteFile": workspace | {"path": "new", "sha256": hashlib.sha256().hexdigest()},
        "WaitWorkspace": {"workspace": "seagent-gone-0123456789abcdef"},
        "OpenEpisode PrepareEpisodes": {"spec": episode},
        "GradeEpisode CloseEpisode": {"workspace": played.episode.workspace},
        "UploadDataset UploadPredictions": file,
        "FindDataset": {"stamp": "a"},
        "ListImages BuildImages ConvertDataset": {"dataset": dataset},
        "CreateRun": {"spec": spec},
        "GetRun WatchRun CancelRun ResumeRun DeleteRun ListResults ListTasks ClaimAssignment": run,
        "GetResult": run | {"instance_id": "a"},
        "ReadArtifact": run | {"instance_id": "a", "name": artifacts.LOG},
        "SearchArtifact": run | {"instance_id": "a", "name": artifacts.LOG, "text": "a"},
        "DiagnoseResults": run | {"results": [{"instance_id": "a"}], "name": artifacts.LOG},
        "RankRuns": {"run_ids": ["run", "other"]},
        "CompareRuns": {"before": "run", "after": "run"},
        "RegradeLogs": {"datasets": [dataset], "path": "a.log", "log": b"a log"},
        "RecordRun": {"run": {"counts": {"total": 1}}, "fingerprint": "f", "result": result},
        "SubmitAssignment": {},
    }
    return {call: request for calls, request in requests.items() for call in calls.split()}


async def answer(stubs, call, request):
    """Return the status and all that was said, once the work that the call began has ended."""
    service, method = CALLS[call]
    # These read their first message as a header.
    copies = 2 if call in ("RegradeLogs", "RecordRun", "UploadCases") else 1
    sent = iter([request] * copies) if method.client_streaming else request
    try:
        async with asyncio.timeout(120):  # only ends a test that would hang
            made = getattr(getattr(stubs, service), call)(sent)
            said = await (drained(made) if method.server_streaming else made)
            if call == "CreateRun":
                said = await tasks.ended(stubs, said.run), await tasks.results(stubs, said.run)
            if call == "StartExecution":
                said = await drained(stubs.execution.WaitExecution(waiting_for(request)))
            if call == "StartSandbox":
                said = await drained(
                    stubs.execution.WaitSandbox(WaitSandboxRequest(spec=request.spec))
                )
            if call in (
                "StartExecution",
                "StartSandbox",
                "OpenWorkspace",
            ):  # or the next would adopt it
                await stubs.execution.ReleaseExecutions(ReleaseExecutionsRequest(run_uid=RUN_UID))
    except AioRpcError as error:
        return error.code().name, error.details()
    return "OK", str(said)


def waiting_for(request):
    return WaitExecutionRequest(execution=request.execution)


def test_every_text_field_is_of_a_known_kind():
    fields = {name: path[-1].name for call in CALLS for name, path in fields_of(call).items()}
    assert "CreateRun.spec.dataset.uri" in fields
    known = (REFUSED, HARMLESS)
    assert [name for name, own in fields.items() if not any(k.fullmatch(own) for k in known)] == []


@pytest.mark.parametrize("call", [call for call in CALLS if fields_of(call)])
async def test_hostile_text_is_refused_or_harmless(stubs, sound, hostile, call):
    kind = GetMessageClass(CALLS[call][1].input_type)
    wrong = []
    for name, path in fields_of(call).items():
        refused = REFUSED.fullmatch(path[-1].name) and not LABELS.fullmatch(name)
        for text in hostile:
            put(request := kind(**sound[call]), path, text)
            code, said = await answer(stubs, call, request)
            fine = code in CLIENT_ERRORS or (code == "OK" and not refused)
            if not fine or SECRET in said:
                wrong.append(f"{name} = {text[:30]!r}: {code} {said[:150]!r}")
    assert not wrong, "\n".join(wrong)
    # The refusals were for the spoilt field. An assignment would need a run that waits for one.
    code, said = await answer(stubs, call, kind(**sound[call]))
    assert code == "OK" or call.endswith("Assignment"), said


@pytest.mark.parametrize("column", ["repo", "base_commit"])
@pytest.mark.parametrize("patches", [{"predictions": {"uri": "gold"}}, {"solver": {}}])
async def test_a_datasets_rows_get_no_further(stubs, repo, hostile, tmp_path, column, patches):
    texts = [text for text in hostile if "@" not in text]  # a login would fail the whole upload
    rows = [tasks.row(f"row-{n}") | {column: text} for n, text in enumerate(texts)]
    dataset = {"uri": await tasks.upload(stubs, write_jsonl(tmp_path / "rows.jsonl", rows))}
    run = await tasks.create(stubs, pb.RunSpec(dataset=dataset, retries=0, **patches))
    assert list((await tasks.outcomes(stubs, run)).values()) == ["infra_error"] * len(rows)


async def test_a_hostile_instance_id_is_only_a_label(stubs, repo, hostile, tmp_path):
    names = [text for text in hostile if len(text) <= 256]
    rows = write_jsonl(tmp_path / "rows.jsonl", map(tasks.row, names))
    spec = pb.RunSpec(dataset={"uri": await tasks.upload(stubs, rows)}, predictions={"uri": "gold"})
    found = await tasks.outcomes(stubs, await tasks.create(stubs, spec))
    assert found == dict.fromkeys(names, "resolved")


@pytest.mark.parametrize("field", ["split", "revision"])
async def test_the_hub_is_not_asked_for_a_hostile_part_of_a_dataset(stubs, hostile, field):
    for text in hostile:
        request = pb.ListImagesRequest(dataset={"uri": "owner/name", field: text})
        code, said = await answer(stubs, "ListImages", request)
        assert code == "INVALID_ARGUMENT", said
