import csv
import json
import re
import urllib.request

from tests.support.commands import seagent, served, write_jsonl
from tests.support.pages import ODD_ID, get, patch_runs, question_runs
from tests.support.tasks import row


def test_without_a_token_it_is_for_this_machine_alone():
    assert "set SEAGENT_TOKEN" in seagent("ui", "--listen=0.0.0.0:0", status=2).stderr
    with served("ui") as ui:
        shown = get(f"http://{ui.address}/")
        assert "no runs yet" in shown.text
        assert "default-src 'none'" in shown.headers["Content-Security-Policy"]
        assert "unsafe" not in shown.headers["Content-Security-Policy"]
        assert get(f"http://{ui.address}/", Host="elsewhere.invalid").status == 403


def test_with_a_token_every_page_needs_it(monkeypatch):
    monkeypatch.setenv("SEAGENT_TOKEN", "s3cret")
    with served("ui") as ui:
        for path in ("/", "/runs/a/results.csv", "/compare?a=a&b=b", "/files/a"):
            assert get(f"http://{ui.address}{path}", Cookie="seagent=s3cret").status == 401
        assert get(f"http://{ui.address}/", Authorization="Bearer s3cret").status == 200
        assert get(f"http://{ui.address}/healthz").status == 200
        assert "s3cret" not in ui.log()


def test_two_inspectors_keep_their_own_cookies_and_a_second_form_is_no_error(monkeypatch):
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
    monkeypatch.setenv("SEAGENT_TOKEN", "one")
    with served("ui") as first:
        monkeypatch.setenv("SEAGENT_TOKEN", "two")
        with served("ui") as second:
            for ui, token in ((first, b"one"), (second, b"two"), (first, b"one")):
                url = f"http://{ui.address}/?page_token="
                assert browser.open(url, b"token=" + token).url == url
            assert [browser.open(f"http://{ui.address}").status for ui in (first, second)] == [
                200
            ] * 2


def test_a_server_that_is_gone_is_named_and_not_waited_for(monkeypatch):
    with served("all") as server:
        monkeypatch.setenv("SEAGENT_EVALUATION_ADDRESS", server.address)
        with served("ui") as ui:
            assert get(f"http://{ui.address}/").status == 200
            server.kill()
            server.wait()
            shown = get(f"http://{ui.address}/")
    assert shown.status == 503
    assert f"no seagent server answers at {server.address}" in shown.text


def test_downloads_and_bad_addresses(repo, model, tmp_path):
    patch_runs(tmp_path, model)
    with served("ui") as ui:
        run = f"http://{ui.address}/runs/old"
        table = csv.DictReader(get(f"{run}/results.csv").text.splitlines())
        assert {each["instance_id"] for each in table} == {"a", "b", f"'{ODD_ID}"}
        log = get(f"{run}/artifact?id=a&name=test_output.txt")
        assert (log.headers.get_content_type(), "\n99999\n" in log.text) == ("text/plain", True)
        assert get(f"{run}/instance?id=a&log_from=999999999").status == 200
        missing = ["er", "/instance?id=c", "/artifact?id=a&name=..%2Fplan", "/nothing"]
        assert [get(run + rest).status for rest in missing] == [404] * 4
        wrong = ["?sort=x", "?page=x", "/instance", "/instance?id=a&sample=-1"]
        wrong += [f"/instance?id=a&{name}=0" for name in ("at", "test_page", "match_page")]
        assert [get(run + rest).status for rest in wrong] == [400] * 7
        beyond = f"{run}/instance?id=b&at={2**61}&find=x&match_page=99999&test_page=99&step_page=-4"
        assert get(beyond).status == 200
        for runs in ("", "run=old", "run=old&run=old", "run=old&run=new&measure=x"):
            assert get(f"http://{ui.address}/leaderboard?{runs}").status == 400
        kept = csv.DictReader(get(f"{run}/results.csv?cause=not_fixed&sort=-id").text.splitlines())
        assert [each["instance_id"] for each in kept] == ["b", f"'{ODD_ID}"]
        assert "Traceback" not in ui.log()


def test_a_run_with_attempts_is_listed_with_its_rate(repo, model, tmp_path):
    model.script = lambda _: "no edit"
    dataset = write_jsonl(tmp_path / "d.jsonl", [row("a")])
    seagent("run", "--dataset", dataset, "--sandbox=local", "--attempts=2")
    with served("ui") as ui:
        listed = get(f"http://{ui.address}/").text
    assert "0.0%</strong> pass@1" in listed
    assert "(0.0% to 79.3%)" in listed  # as for one instance, not two


def test_a_file_of_results_is_read_or_refused_with_a_reason(repo, model, tmp_path):
    question_runs(tmp_path, model)
    good = json.loads((tmp_path / "asked.json").read_text())
    bad = {
        "line 1: not valid JSON": "{",
        "no report of a run": "[1]",
        "cannot be read as JSON": "[" * 100_000,
        "the key &#39;cases&#39; is missing": json.dumps(
            {k: good[k] for k in good if k != "cases"}
        ),
        "not a run of questions": json.dumps(good | {"kind": "swe_bench"}),
        "cases[0] is not what `qa run --output` writes: a value is of": json.dumps(
            good | {"cases": [good["cases"][0] | {"turns": 3}]}
        ),
    }
    with served("ui") as ui:
        url, kind = f"http://{ui.address}", {"Content_Type": "application/json"}
        opened = get(f"{url}/files", json.dumps(good).encode("utf-16"), **kind)
        from_file = get(url + opened.headers["Location"]).text.partition("Cases</h2>")[2]
        stored = get(f"{url}/runs/asked").text.partition("Cases</h2>")[2]
        assert from_file.replace(opened.headers["Location"], "/runs/asked") == stored
        for reason, text in bad.items():
            assert reason in get(f"{url}/files", text.encode(), **kind).text


def test_a_run_that_nobody_answered_shows_the_facts_in_its_context(repo, tmp_path):
    facts = {"all": ["helo"], "half": ["helo", "absent"], "none-sought": []}
    cases = [
        {"label": label, "transcript": [{"question": "What is the greeting?", "facts": wanted}]}
        for label, wanted in facts.items()
    ]
    suite = tmp_path / "suite.json"
    suite.write_text(json.dumps({"codebase": "owner/name", "commit": "main", "cases": cases}))
    seagent("qa", "run", suite, "--context-only", "--run-id=context")
    with served("ui") as ui:
        shown = get(f"http://{ui.address}/runs/context?sort=in_context").text
    assert re.findall('<td class="number".*?>(.*?)<', shown) == ["1 of 2", "1 of 1", "\u2013"]
