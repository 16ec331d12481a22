"""The pages say what is so, and leave nothing out in silence."""

import html
import json
import re
from itertools import count

import pytest

from seagent.reports import scores
from seagent.v1 import evaluation_pb2 as pb
from tests.support.commands import finish, seagent, served, start, until, write_jsonl
from tests.support.pages import get
from tests.support.repos import new_file_patch
from tests.support.servers import edit, failure
from tests.support.tasks import FIX, row, script


@pytest.fixture
def shown():
    """Return a page's words."""
    with served("ui") as ui:

        def words(path):
            text = re.sub(r"<[^>]*>", " ", get(f"http://{ui.address}{path}").text)
            return " ".join(html.unescape(text).split())

        words.address = ui.address
        yield words
        assert "Traceback" not in ui.log()


def test_regraded_logs_have_no_patch_and_repeats_are_no_score(shown, tmp_path):
    missing = [f"test_{n}" for n in range(150)]
    rows = {"one": row("a", FAIL_TO_PASS=missing), "two": row("b")}
    for path in ("x/a.log", "y/a.log"):
        (log := tmp_path / "logs" / path).parent.mkdir(parents=True)
        log.write_text("PASSED test_other\n")
    files = [f"--dataset={write_jsonl(tmp_path / name, [own])}" for name, own in rows.items()]
    report = seagent("regrade", tmp_path / "logs", *files, "--run-id=logs").stdout
    listed = shown("/")
    assert ("no score" in listed, "%" in listed.partition("Created")[2]) == (True, False)
    assert "one, two" in listed and "one, two" in seagent("runs").stdout
    for text in (report, shown("/runs/logs?q=test_149")):
        assert re.findall(r"\ba #\d", text) == ["a #1", "a #2"]
    instance = shown("/runs/logs/instance?id=a&test_page=2")
    for words in ("No patch was saved with this log.", "test_149", "#2 ✗ unresolved"):
        assert words in instance


def test_attempts_have_a_total_and_gold_is_withheld_until_the_last(shown, repo, model, tmp_path):
    lock, gate, numbers = tmp_path / "lock", tmp_path / "gate", count()
    second_waits = f"mkdir {lock} || until [ -e {gate} ]; do sleep 0.1; done"
    dataset = write_jsonl(tmp_path / "d.jsonl", [row("a", before=second_waits)])
    model.script = lambda _: edit("greet.py", '    return "helo"', f"    return {next(numbers)}")
    run = start("run", f"--dataset={dataset}", "--sandbox=local", "--attempts=2", "--run-id=it")
    try:
        (number,) = until(lambda: re.findall(r"\ba #(\d)", shown("/runs/it")))
        early = shown(f"/runs/it/instance?id=a&sample={int(number) - 1}")
    finally:
        gate.touch()
    total = re.search(r"\$[\d.]+", finish(run).stdout)[0]
    assert "It is withheld until" in early and "1 of 2 attempts done" in early
    late = shown("/runs/it/instance?id=a")
    assert f"2 of 2 attempts done, {total} in all" in late and "+yes" in late
    assert re.search(r"[\d,]+ in, \d+ out, \$0\.\d+ agent", late)


def test_failures_are_grouped_by_cause(shown, repo, tmp_path):
    def raising(error, test="test_fix", passed="test_old"):
        return f"printf '%s\\n' '___ {test} ___' 'E   {error}' 'FAILED {test}' 'PASSED {passed}'"

    tests = {
        "a": raising("ImportError: no module x, line 1"),
        "b": raising("ImportError: no module x, line 22"),
        "c": raising("ImportError: something else"),
        "h": raising("errors.ImportError: and another"),
        "d": raising("assert 1 == 2", "test_old", "test_fix"),
        "e": "echo 'ValueError: it crashed'",
        "i": "echo PASSED test_fix",
        "f": "true",
        "n": "true",
    }
    lists = {"FAIL_TO_PASS": ["a.py::test_fix"], "PASS_TO_PASS": ["a.py::test_old"]}
    scripts = {name: re.sub("(FAILED|PASSED) ", r"\1 a.py::", text) for name, text in tests.items()}
    rows = [row(name, eval_script=script(tests=text), **lists) for name, text in scripts.items()]
    patches = dict.fromkeys("abcdehi", FIX) | {"f": new_file_patch("greet.py", "again")}
    predictions = [{"instance_id": name, "model_patch": patch} for name, patch in patches.items()]
    seagent(
        *("run", "--run-id=it", "--sandbox=local"),
        *("--dataset", write_jsonl(tmp_path / "d.jsonl", rows)),
        *("--predictions", write_jsonl(tmp_path / "p.jsonl", predictions)),
    )
    page = shown("/runs/it?cause=not_fixed&error=ImportError:+no+module+x,+line+N")
    for group in (
        "4 · The tests for the issue still fail 2 ImportError: no module x, line N",
        "2 ImportError: …",
        "1 · The issue is fixed, but other tests break 1 AssertionError",
        "2 · The tests do not run, or give no result 1 ValueError: it crashed",
        "1 · The patch does not apply",
        "1 · There is no patch 1 no prediction",
        "2 matching",
    ):
        assert group in page
    assert "The predictions do not mention this instance." in shown("/runs/it/instance?id=n")
    url = f"http://{shown.address}/runs/it"
    assert get(url, If_None_Match=get(url).headers["ETag"]).status == 304


def test_a_search_finds_coloured_lines_anywhere_in_a_log(shown, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    lines = [f"\x1b[1mNeedle\x1b[0m {n}" if n % 500 == 0 else "hay" for n in range(1, 30_001)]
    (logs / "a.log").write_text("\r\n".join([*lines, "x" * 300_000 + "far"]), "utf-16")
    seagent("regrade", logs, "--dataset", write_jsonl(tmp_path / "d", [row("a")]), "--run-id=it")
    url = f"http://{shown.address}/runs/it/instance?id=a&find=needle+&match_page=2"
    page = get(url).text
    assert "60 matching lines" in page and "Line 30,000</a> <code>Needle 30000" in page
    assert '<mark aria-current="true">Needle 25500\n' in page
    assert "xfar</mark>" in get(url.replace("needle+&match_page=2", "far")).text


def test_an_unanswered_question_is_not_blamed_on_its_context_or_the_judge(
    shown, repo, model, tmp_path
):
    turn = {"question": "What is the greeting?", "facts": ["helo"], "answer_summary": "helo"}
    suite = {
        "codebase": "owner/name",
        "commit": "main",
        "cases": [{"label": "a", "transcript": [turn]}],
    }
    (file := tmp_path / "suite.json").write_text(json.dumps(suite))
    model.script = lambda m: "OK" if "Say OK" in m[-1]["content"] else failure(400, "refused")
    options = "--judge-model=scripted", "--run-id=it", "--min-context-recall=1"
    said = seagent("qa", "run", file, *options, status=1)
    page = shown("/runs/it")
    assert "no answer Nothing was checked." in page
    for text in (page, said.stdout + said.stderr):
        assert not re.search("not in the context|failed judgement|judgement failed|1 failed", text)


def test_pairs_show_every_repeat_by_turn_and_name_every_unpaired_id(shown, repo, model, tmp_path):
    def ask(name, turns, extra):
        asked = [{"question": f"Question {n}?", "facts": ["absent"]} for n in range(turns)]
        cases = [{"label": "a", "transcript": asked}]
        cases += [{"label": f"extra{n}", "transcript": asked[:1]} for n in range(extra)]
        suite = {"codebase": "owner/name", "commit": "main", "cases": cases}
        (file := tmp_path / "suite.json").write_text(json.dumps(suite))
        model.script = lambda _: f"From {name}."
        seagent("qa", "run", file, "--repeat=11", "--context=none", f"--run-id={name}")

    ask("old", 2, 0)
    ask("new", 3, 6)
    page = shown("/compare?a=old&b=new")
    assert "7 only in new" in page and "a (turn 3)" in page and "extra5" in page
    assert "Missing facts 2 2" in page
    pair = shown("/compare/pair?a=old&b=new&id=a+(turn+3)&page=2")
    assert "Attempt #11" in pair and "This run did not ask turn 3." in pair
    assert re.findall(r"Question (\d)\? From (\w+)", pair) == [
        *(("0", "old"), ("0", "new"), ("1", "old"), ("1", "new")),
        ("2", "new"),
    ]


@pytest.mark.parametrize(
    ("state", "more", "ending"),
    [
        ("CANCELLED", {"owner": {}}, "done. The same command resumes it."),
        ("FAILED", {"error": "disk"}, "Once that is fixed, the same command resumes it."),
        ("FAILED", {"error": "its budget", "spec": {"max_cost": 1}}, "4 of 9 done."),
        ("CANCELLED", {"spec": {"max_cost": 1}}, "Resume it with a higher --run-budget."),
        ("CANCELLED", {"owner": {"name": "a"}}, "4 of 9 done."),
    ],
)
def test_the_same_command_is_advised_only_where_it_resumes(state, more, ending):
    counts = {"done": 4, "total": 9, "usage": {"cost": 1.5}}
    run = pb.Run(state=f"RUN_STATE_{state}", counts=counts, **more)
    assert scores.standstill(run).endswith(ending)
