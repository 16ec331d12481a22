"""A user's own agent, from the command to the report."""

import json
import signal
from pathlib import Path

import pytest

from benchmarks import agents as comparison
from tests.support.agents import Registry, agent_file, packed
from tests.support.commands import (
    finish,
    outcomes,
    seagent,
    seagent_json,
    start,
    until,
    write_jsonl,
)
from tests.support.servers import call, failure
from tests.support.tasks import row

FIX = "echo yes >fixed"


@pytest.fixture
def run(repo, model, tmp_path):
    def arguments(*command, names="a", **fields):
        dataset = write_jsonl(tmp_path / "d.jsonl", list(map(row, names)))
        agent = agent_file(tmp_path / "mine", *command, **fields)
        return "run", "--dataset", dataset, "--sandbox=local", "--agent", agent

    return arguments


def artifact(report, name):
    return Path(report["instances"][0]["artifacts"][name]).read_text()


def test_it_is_metered_and_traced_and_never_has_the_key(run, model, monkeypatch, tmp_path):
    model.key = "sk-the-real-key"
    monkeypatch.setenv("OPENAI_API_KEY", model.key)
    model.script = ["echo $Level; env", FIX, "exit"]
    command = run(env={"Level": "$high"}, version="1.0")
    (tmp_path / "mine/bin/.env").write_text(model.key)
    report = seagent_json(*command)
    assert (report["resolved"], report["usage"]["input_tokens"]) == (1, 300)
    assert report["provenance"]["agent"] == "mine@1.0"
    trajectory = json.loads(artifact(report, "trajectory.json"))
    assert [step["source"] for step in trajectory["steps"]] == ["user", "agent"] * 3
    assert trajectory["steps"][2]["message"].startswith("$high\n")
    assert trajectory["final_metrics"]["extra"] == {"reward": 1}
    stored = [file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file()]
    assert not any(model.key.encode() in data for data in stored)


def test_one_command_compares_it_with_our_agent(run, model, capfd):
    _, *options, _, agent = map(str, run())
    model.script = ["exit", call("bash", command=FIX), call("submit", explanation="")]
    assert comparison.main(["it", *options, "--against", agent]) == 0
    said = " ".join(capfd.readouterr().out.split())
    for words in ("it-other to it-seagent", "1 gained and 0 lost of 1", "p = 1", "Tokens 110 220"):
        assert words in said
    assert "Cost $" in said


@pytest.mark.parametrize(
    ("limit", "calls", "words"),
    [
        ("--max-steps=3", 3, "the step limit of 3"),
        ("--max-cost=0.0003", 2, "the cost limit"),
        ("--run-budget=0.0003", 2, "the cost limit"),
    ],
)
def test_a_looping_agent_is_stopped_and_its_work_graded(run, model, limit, calls, words):
    model.script = lambda _: FIX
    report = seagent_json(*run(), limit)
    assert (report["resolved"], report["usage"]["calls"], len(model.requests)) == (1, calls, calls)
    assert words in report["instances"][0]["reason"]


def test_the_runs_budget_stops_every_agent(run, model):
    def script(said):
        until(lambda: len(model.requests) > 1)  # both have begun
        return "sleep 600" if "Issue a" in said[0]["content"] else "sleep 0.3"

    model.script = script
    report = seagent_json(*run(names="ab"), "--run-budget=0.001")
    assert (report["usage"]["calls"] <= 8, set(outcomes(report).values())) == (
        True,
        {"no_generation"},
    )
    assert any("the run's budget" in each["reason"] for each in report["instances"])


def test_an_agent_that_leaves_during_an_outage_met_a_fault(run, model, tmp_path):
    asked = tmp_path / "asked"
    model.script = lambda _: asked.touch() or (503, {}, {"Retry-After": 20})
    wait = f"until [[ -e {asked} ]]; do sleep 0.1; done"
    command = run(f'"$SEAGENT_PYTHON" "$SEAGENT_AGENT_DIR/small.py" & {wait}')
    assert outcomes(seagent_json(*command, "--retries=0", status=1)) == {"a": "infra_error"}
    assert len(model.requests) == 1


def test_the_time_limit_ends_all_that_it_started(run):
    report = seagent_json(*run(f"{FIX}; setsid sleep 600 & sleep 600"), "--max-seconds=1")
    assert (report["resolved"], "time limit" in report["instances"][0]["reason"]) == (1, True)


def test_a_short_outage_is_waited_out_and_a_long_one_is_a_fault_whatever_the_status(run, model):
    command = run('"$SEAGENT_PYTHON" "$SEAGENT_AGENT_DIR/small.py"; true')
    model.script = [failure(503, "down"), FIX, failure(429, "slow down"), "exit"]
    assert seagent_json(*command)["resolved"] == 1
    model.script = [FIX, *[failure(503, "down")] * 5]
    report = seagent_json(*command, "--retries=0", status=1)
    assert (outcomes(report), report["usage"]["calls"]) == ({"a": "infra_error"}, 1)


def test_a_lack_of_credit_stops_the_run(run, model):
    model.script = [FIX, failure(402, "no")]
    report = seagent_json(*run(), status=1)
    assert (report["done"], "out of credit" in report["error"]) == (0, True)


@pytest.mark.parametrize(("work", "outcome"), [(FIX, "resolved"), ("true", "no_generation")])
def test_a_crash_is_graded_on_what_it_left(run, work, outcome):
    report = seagent_json(*run(f"{work}; echo boom >&2; exit 3"))
    assert (outcomes(report), artifact(report, "agent_output.txt")) == ({"a": outcome}, "boom\n")
    assert "status 3. It last printed: boom" in report["instances"][0]["reason"]


@pytest.mark.parametrize(
    ("command", "fields"), [("no-such-agent", {}), ("echo no-such-flag", {"api": "chat"})]
)
def test_one_that_cannot_start_stops_the_run(run, command, fields):
    report = seagent_json(*run(command, names="abc", **fields), status=1)
    assert (report["done"], "cannot start" in report["error"]) == (0, True)
    assert "no-such" in report["error"]


def test_after_a_kill_it_starts_again_and_what_it_spent_stays(run, model):
    model.script = ["sleep 60", FIX, "exit"]
    process = start(*run())
    until(lambda: model.requests and seagent_json("runs")["runs"][0]["usage"]["calls"])
    process.kill()
    finish(process, -signal.SIGKILL)
    report = seagent_json(*run())
    assert (report["resolved"], report["usage"]["calls"]) == (1, 3)


def test_a_package_is_fetched_once_with_the_users_login_and_diff_tells_versions_apart(
    run, tmp_path, monkeypatch
):
    for version in "1", "2":
        (tmp_path / "package").mkdir(exist_ok=True)
        (tmp_path / "package/solve.sh").write_text(f"{FIX} # {version}")
        packed(tmp_path / "package", tmp_path / f"team-agent-{version}.0.tgz")
    files = {"npm": "@team/agent@{version}"}
    *command, file = run('bash "$SEAGENT_AGENT_DIR/solve.sh"', files=files, version="1.0")
    with Registry(tmp_path.glob("*.tgz")) as registry:
        login = f"{registry.url.removeprefix('http:')}/:_authToken=${{MY_TOKEN}}"
        (tmp_path / "npmrc").write_text(f"\ufeff@team:registry = {registry.url}/\r\n{login}\r\n")
        monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
        monkeypatch.setenv("MY_TOKEN", "secret")
        for name, agent in {"a": file, "b": file, "c": f"{file}@2.0"}.items():
            assert seagent_json(*command, agent, "--run-id", name)["resolved"] == 1
        assert registry.logins == ["Bearer secret"] * 4
        assert "no such version" in seagent(*command, f"{file}@3.0", status=2).stderr
    warnings = " ".join(seagent_json("diff", "a", "c")["warnings"])
    assert "mine@1.0, then mine@2.0" in warnings and "agent digest differs" in warnings


@pytest.mark.parametrize(
    ("agent", "option", "words"),
    [
        ("Codex", "--retries=0", "needs Docker or Kubernetes"),
        ("codex", "--api=chat", "speaks only responses"),
        ("codex", "--strategy=agent", "installed strategy"),
        ("nobody", "--retries=0", "claude-code, codex"),
        ("absent.yaml", "--retries=0", "no file absent.yaml"),
    ],
)
def test_what_cannot_work_is_refused(run, agent, option, words):
    assert words in seagent(*run()[:-1], agent, option, status=2).stderr
