"""Each page in Chromium, by keyboard where it can be."""

import shutil
import signal
import tarfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.agents import agent_file
from tests.support.commands import finish, seagent, seagent_json, served, start, until, write_jsonl
from tests.support.harbor import REWARDS, Task, scripts, write_tasks
from tests.support.pages import MARKUP, ODD_ID, patch_runs, question_runs
from tests.support.tasks import row

expect.set_options(timeout=60_000)  # only ends a test that would hang


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "put chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, monkeypatch):
    """Signed in, on a phone's screen. No script of a user's may run, and no rule be broken."""
    monkeypatch.setenv("SEAGENT_TOKEN", "s3cret")
    with served("ui") as ui:
        tab = browser.new_page(
            base_url=f"http://{ui.address}", viewport={"width": 390, "height": 800}
        )
        troubles = []
        tab.on("dialog", troubles.append)
        tab.on("pageerror", troubles.append)
        tab.on("console", lambda m: "Security Policy" in m.text and troubles.append(m.text))
        tab.goto("/")
        for token in ("wrong", "s3cret"):
            tab.get_by_label("Token").fill(token)
            press(tab, tab.get_by_label("Token"))
        yield tab
        tab.close()
    assert troubles == []


def press(page, target):
    with page.expect_navigation():
        target.press("Enter")
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def follow(page, name):
    press(page, page.get_by_role("link", name=name, exact=True).first)


def first_cells(page, table):
    return page.locator(f"#{table} tbody th").all_inner_texts()


def test_a_run_an_instance_and_a_comparison(repo, model, tmp_path, page):
    patch_runs(tmp_path, model)
    page.reload()
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()
    expect(page.get_by_role("row").last).to_contain_text(["33.3% resolved (6.1% to 79.2%)"])
    follow(page, "new")
    expect(page.locator(".stage").last).to_contain_text("Lost: 1 unresolved")
    follow(page, "Instance")
    follow(page, "Instance ▲")
    assert first_cells(page, "instances") == ["b", "a", ODD_ID]
    page.get_by_label("Outcome").select_option("resolved")
    page.get_by_label("Search").fill("IMG")
    press(page, page.get_by_label("Search"))
    page.goto(page.url)
    assert "q=IMG&outcome=resolved&cause=&sort=-id" in page.url
    assert first_cells(page, "instances") == [ODD_ID]

    follow(page, ODD_ID)
    for name in ("Issue", "Patch", "Explanation", "Log"):
        expect(page.get_by_role("region", name=name, exact=True)).to_contain_text(MARKUP)
    expect(page.get_by_role("region", name="Gold patch").locator(".added")).to_have_text("+yes")
    expect(page.locator("ol.ranked")).to_contain_text("greet.py")
    page.locator(".steps summary", has_text="bash").last.press("Enter")
    expect(page.locator(".steps details[open]")).to_contain_text("Exit status 0")
    follow(page, "Start")
    expect(page.locator(".log")).not_to_contain_text(MARKUP)
    follow(page, "new")
    assert first_cells(page, "instances") == [ODD_ID]
    with page.expect_download() as saved:
        page.get_by_role("link", name="CSV").click()
    assert len(saved.value.path().read_text().splitlines()) == 2

    follow(page, "seagent")
    press(page, page.get_by_role("button", name="Compare"))
    expect(page.locator(".lead")).to_contain_text("2 gained and 1 lost of 3")
    follow(page, "a")
    expect(page.locator(".columns .badge")).to_have_text(["✓ resolved", "✗ unresolved"])
    expect(page.get_by_role("region", name="Patch of old")).to_contain_text("b/fixed")
    press(page, page.get_by_role("link", name="Open the instance").last)
    expect(page.locator("h2").first).to_have_text("Failing tests (1)")

    follow(page, "seagent")
    for name in ("old", "new"):
        page.get_by_label(f"Rank {name}").check()
    press(page, page.get_by_role("button", name="Rank the ticked runs"))
    expect(page.locator(".lead")).to_contain_text("Every difference could be chance.")
    assert first_cells(page, "standings") == ["new", "old"]
    expect(page.locator(".plot .point")).to_have_count(2)


def test_questions_from_the_store_and_from_a_file(repo, model, tmp_path, page):
    question_runs(tmp_path, model)
    wrong = f"wrong {MARKUP}"
    page.get_by_label("Open the JSON").set_input_files(tmp_path / "suite.json")
    expect(page.get_by_role("alert")).to_contain_text("suite.json is not")
    expect(page.get_by_label("Open the JSON")).to_have_value("")  # so it can be chosen again
    with page.expect_navigation():
        page.get_by_label("Open the JSON").set_input_files(tmp_path / "asked.json")
    for url in (page.url, "/runs/asked"):
        page.goto(url)
        for column in ("Correct", "Wrong", "Missing facts", "Invented names"):
            follow(page, column)
            assert first_cells(page, "cases")[0] == ("right" if column == "Correct" else wrong)
        for score in page.locator("#cases .number").all():
            box = score.bounding_box()
            assert box["x"] + box["width"] <= page.viewport_size["width"]
        page.get_by_label("Label").fill("wrong")
        press(page, page.get_by_label("Label"))
        expect(page.locator(".answer mark")).to_have_text(["helo", "greet.nothing"])
        for text in ("✗ missing greeting", f"✗ incorrect Because {MARKUP}"):
            expect(page.locator(".turn")).to_contain_text(text)
    page.goto("/compare?a=asked&b=again")
    follow(page, wrong)
    expect(page.locator(".answer")).to_contain_text([MARKUP, "gives helo"])


def test_progress_is_live(repo, tmp_path, page):
    gate = tmp_path / "gate"
    rows = [row("a"), row("b", before=f"until [ -e {gate} ]; do sleep 0.1; done")]
    dataset = write_jsonl(tmp_path / "d.jsonl", rows)
    process = start("run", "--dataset", dataset, "--predictions=gold", "--sandbox=local")
    try:
        expect(page.locator("tbody")).to_contain_text("1 of 2")
    finally:
        gate.touch()
    finish(process)
    expect(page.locator("tbody")).to_contain_text("✓ complete")


@pytest.mark.parametrize("sandbox", ["local", "docker"])
def test_a_page_follows_a_run_that_is_stopped_and_resumed(
    sandbox, repo, image, engine, tmp_path, page
):
    gate = tmp_path / "gate"
    rows = [row(name, image=image) for name in "bc"]
    rows += [row("a", image=image, before=f"until [ -e {gate} ]; do sleep 0.1; done")]
    run = "run", f"--dataset={write_jsonl(tmp_path / 'd.jsonl', rows)}", "--predictions=gold"
    process = start(*run, f"--sandbox={sandbox}", "--run-id=it")
    try:
        expect(page.locator("tbody")).to_contain_text("2 of 3")
        follow(page, "it")
        table = page.locator("div:has(> #instances)")
        table.evaluate("box => box.scrollLeft = 40")
        page.get_by_label("Search").fill("half typed")
    finally:
        process.send_signal(signal.SIGINT)
        finish(process, 1)
    expect(page.locator(".lead")).to_contain_text("cancelled, with 2 of 3 done")
    process = start(*run, f"--sandbox={sandbox}")
    try:
        expect(page.locator(".lead")).to_contain_text("running, with 2 of 3 done")
    finally:
        gate.touch()
        if sandbox == "docker":
            (waiting,) = until(lambda: engine.ours(status="running"))
            engine.containers.get(waiting).exec_run(["install", "-D", "/dev/null", str(gate)])
        finish(process)
    expect(page.locator(".lead")).to_contain_text("resolved 3 of 3")
    assert first_cells(page, "instances") == ["a", "b", "c"]
    assert table.evaluate("box => box.scrollLeft") == 40
    expect(page.get_by_label("Search")).to_have_value("half typed")
    expect(page.get_by_label("Search")).to_be_focused()


def each_test_leads_to_its_traceback(page, tests):
    for test, heading in tests.items():
        follow(page, test)
        expect(page.locator(".log mark")).to_contain_text(heading)
        expect(page.locator(".log mark")).to_be_in_viewport()


def search_the_log(page, text):
    page.get_by_label("Search the whole log").fill(text)
    press(page, page.get_by_label("Search the whole log"))


@pytest.mark.parametrize("megabytes", [0, 40])
def test_a_published_log_leads_to_each_traceback(megabytes, setting, tmp_path, page):
    data, name = Path(setting("DATA")), "django__django-10097"
    with tarfile.open(data / "logs.tar.xz") as archive:
        text = archive.extractfile(f"logs/docker/run14/{name}/test_output.txt").read()
    (logs := tmp_path / "logs").mkdir()
    noise = b"Some output that is neither a test nor an error\n" * 10_000 * megabytes
    (logs / f"{name}.log").write_bytes(noise + text + noise)
    dataset = f"--dataset={data}/datasets/verified.parquet"
    (result,) = seagent_json("regrade", logs, dataset, "--run-id=it")["instances"]
    page.goto("/runs/it")
    expect(page.locator("#causes")).to_contain_text("TemplateDoesNotExist")
    follow(page, name)
    expect(page.locator(".log mark")).to_contain_text(result["failed_tests"][0])
    assert len(result["failed_tests"]) == 7
    each_test_leads_to_its_traceback(page, {t: f"ERROR: {t}" for t in result["failed_tests"]})
    search_the_log(page, "TEST_passwordchangedoneview")
    expect(page.locator("#matches li")).to_have_count(3)
    press(page, page.locator("#matches a").last)
    expect(page.locator(".log mark")).to_contain_text("line 68, in test_PasswordChangeDoneView")


def test_a_run_on_docker_leads_to_each_traceback(dataset, one_of_each, engine, page):
    chosen = [f"--instance={each['instance_id']}" for each in one_of_each]
    run = "run", f"--dataset={dataset}", *chosen, "--predictions=none", "--parallelism=2"
    for result in seagent_json(*run, "--run-id=it")["instances"]:
        page.goto("/runs/it")
        follow(page, result["instance_id"])
        assert result["failed_tests"]
        names = {test: test.rpartition("::")[2] for test in result["failed_tests"]}
        each_test_leads_to_its_traceback(page, names)
        expect(page.locator("#failures .raised").first).not_to_be_empty()
        search_the_log(page, "start test output")
        expect(page.locator(".log mark")).to_contain_text(">>>>> Start Test Output")


def test_rewards_an_agents_output_and_a_broken_task(image, engine, model, tmp_path, page):
    half = f"""echo '{{"style": 1, "speed": 0}}' >{REWARDS}; echo half of it"""
    tasks = {"broken": Task(scripts(test=half)), "sound": Task(scripts())}
    model.script = lambda messages: "touch /tmp/solved" if len(messages) <= 2 else "exit"
    agent = agent_file(tmp_path, 'echo I begin; "$SEAGENT_PYTHON" "$SEAGENT_AGENT_DIR/small.py"')
    folder = write_tasks(tmp_path / "tasks", image, tasks)
    seagent("run", f"--dataset={folder}", f"--agent={agent}", "--control", "--run-id=it")
    page.reload()
    expect(page.locator("tbody")).to_contain_text("mean reward 0.750")
    follow(page, "it")
    expect(page.locator("#instances tbody tr")).to_contain_text(["broken here", "resolved"])
    follow(page, "1 · The task is broken here, since gold fails too")
    assert first_cells(page, "instances") == ["broken"]
    follow(page, "broken")
    expect(page.locator("#rewards")).to_have_text("Reward 0.5 speed 0 style 1")
    expect(page.locator(".steps")).to_contain_text("touch /tmp/solved")
    for log, words in {"Agent's output": "I begin", "Tests with gold": "half of it"}.items():
        follow(page, log)
        expect(page.locator(".log")).to_contain_text(words)


def test_a_page_says_when_its_figures_are_old(repo, tmp_path, browser):
    gate = tmp_path / "gate"
    rows = [row("a"), row("b", before=f"until [ -e {gate} ]; do sleep 0.1; done")]
    run = "run", "--dataset", write_jsonl(tmp_path / "d.jsonl", rows), "--predictions=gold"
    with served("ui") as ui:
        page = browser.new_page(base_url=f"http://{ui.address}")
        process = start(*run, "--sandbox=local", "--run-id=slow")
        try:
            page.goto("/")
            expect(page.locator("tbody")).to_contain_text("1 of 2")
            follow(page, "slow")
        finally:
            gate.touch()
        finish(process)
        expect(page.locator(".lead")).to_contain_text("resolved 2 of 2")
        assert first_cells(page, "instances") == ["a", "b"]
        follow(page, "seagent")
        expect(page.get_by_role("status")).to_be_empty()
    expect(page.get_by_role("status")).to_contain_text("may be old")
    page.get_by_label("Open the JSON").set_input_files(tmp_path / "d.jsonl")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.close()
