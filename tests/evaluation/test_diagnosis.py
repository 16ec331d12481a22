"""Telling the environment's faults from the patch's."""

import pytest

from seagent import SeagentError, connect_async
from seagent.reports import instances
from seagent.sdk.paging import every_result
from tests.support.commands import write_jsonl
from tests.support.repos import new_file_patch
from tests.support.tasks import CHECK, FIX, row, script

CHANGE = "--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-{1}\n+new\n"


@pytest.fixture
async def grade(repo, tmp_path):
    async with connect_async() as client:

        async def run(*cases, **options):
            """A case is a row and its prediction."""
            rows = write_jsonl(tmp_path / "d.jsonl", [each for each, _ in cases])
            made = [{"instance_id": each["instance_id"], "model_patch": p} for each, p in cases]
            predictions = write_jsonl(tmp_path / "p.jsonl", made)
            return await client.run(rows, predictions=predictions, sandbox="local", **options)

        run.client = client
        yield run


async def test_a_failure_is_explained(grade, repo):
    repo.commit({"dos.txt": b"old\r\n", "unix.txt": "old\n"})
    logs = {
        "runner": ("absent-runner tests", "runner_not_found"),
        "module": ("python -m absent_runner", "runner_not_found"),
        "service": (
            "echo 'FAILED test_fix - [Errno 111] Connection refused'",
            "service_unreachable",
        ),
        "innocent": ("absent-tool; echo 'collected 0 items'; echo FAILED test_fix", None),
    }
    unread = {
        "FAIL_TO_PASS": ["t[a b]", "t[c]"],
        "eval_script": script(tests="echo 'PASSED t[a b]'"),
    }
    report = await grade(
        *((row(name, eval_script=script(tests=tests)), FIX) for name, (tests, _) in logs.items()),
        (row("reset", eval_script=script("git checkout $(git rev-parse HEAD)", "true")), FIX),
        (row("unread", **unread), FIX),
        (row("ends"), CHANGE.format("dos.txt", "old")),
        (row("hunk"), CHANGE.format("unix.txt", "other")),
        (row("absent"), CHANGE.format("absent.txt", "old")),
        (row("prose"), "Just change it.\n"),
        (row("multimodal", image_assets={"test_patch": [{"path": "a.png"}]}), FIX),
    )
    found = {each.instance_id: each for each in report.instances}
    assert {name: found[name].suspicion for name in logs} == {n: s for n, (_, s) in logs.items()}
    assert (found["reset"].suspicion, [*report.unsupported]) == ("setup_undone", ["multimodal"])
    explained = "unread", "ends", "hunk", "absent", "prose"
    assert {name: found[name].reason for name in explained} == {
        "unread": "the log shows t[a b], but the grader could read no result there",
        "ends": "dos.txt: the file has CRLF line ends, and the patch has LF",
        "hunk": "unix.txt: the hunk at line 1 does not match the file",
        "absent": "absent.txt: No such file or directory",
        "prose": "the patch has no hunk that git can read as a unified diff",
    }
    with pytest.raises(SeagentError, match=r"no log_parser 'pytest5'\. It has .*parse_log_django"):
        await grade((row("a", log_parser="pytest5"), FIX))


async def test_a_control_is_suggested_and_added_to_a_finished_run(grade, tmp_path):
    async def headlines(report):
        results = await every_result((await grade.client.stubs()).evaluation, report.run_id)
        return "\n".join(line for line, _ in instances.headlines(report.message, results))

    counted = script(f"echo >>{tmp_path}/runs", CHECK)
    broken = [
        (row(f"broken-{n}", eval_script=script(tests="absent-runner")), FIX) for n in range(3)
    ]
    wrong = row("wrong", eval_script=counted), new_file_patch("other", "")
    report = await grade(
        *broken, wrong, (row("right", eval_script=counted), FIX), (row("empty"), "")
    )
    advice = f"To see whether gold does too: seagent resume {report.run_id} --control"
    assert f"3 instances failed alike. {advice}" in await headlines(report)

    await grade.client.resume(report.run_id, control=True)
    report = await grade.client.wait(report.run_id)
    assert [each.instance_id for each in report.instances if each.broken is not False] == [
        f"broken-{n}" for n in range(3)
    ]
    assert (report.broken, report.rate, report.rates["sound"]["rate"]) == (3, 1 / 6, 1 / 3)
    assert "Broken here, since gold fails too: 3 instances" in await headlines(report)
    assert (tmp_path / "runs").read_text() == "\n" * 3  # two patches, and gold for the wrong one
    assert b"PASSED" in await grade.client.artifact(
        report.run_id, "wrong", "control_test_output.txt"
    )
