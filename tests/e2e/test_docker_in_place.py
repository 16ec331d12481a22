"""Every solver, and episodes, on tasks that are graded in place."""

import json
from pathlib import Path

import pytest

from seagent import SeagentError, connect
from tests.support.agents import SHELLS, Registry, agent_file
from tests.support.commands import finish, seagent, seagent_json, start, until
from tests.support.harbor import PYTHON, REWARD, TASKS, Task, passes_if, scripts, step, write_tasks
from tests.support.servers import call

SERVE = f"setsid nohup {PYTHON} -m http.server 8123 --bind 127.0.0.1 &>/dev/null &"
SERVING = "until (: </dev/tcp/127.0.0.1/8123); do sleep 0.1; done"
OFFLINE = 'network_mode = "no-network"\n'
STEPS = Task(
    step("first", test=passes_if("[[ $(</tmp/first) == daemon ]]"))
    | step("second", test=passes_if("[[ -e /tmp/second ]]"))
    | {"steps/first/instruction.md": "id -un >/tmp/first"}
    | {"steps/second/instruction.md": "grep -rqs 'passe[d]' /tests /seagent/c* || >/tmp/second"},
    f'{OFFLINE}[agent]\nuser = "daemon"\n[[steps]]\nname = "first"\n[[steps]]\nname = "second"',
)


@pytest.fixture
def tasks(engine, image, tmp_path):
    return lambda **named: write_tasks(tmp_path / "tasks", image, named)


def test_codex_leaves_a_server_running(tasks, model, packages, monkeypatch):
    folder = tasks(server=Task(TASKS["server"].files, OFFLINE))
    model.script = [SHELLS["codex"](f"{SERVE}\n{SERVING}"), "It runs."]
    with Registry(packages.glob("*.tgz")) as registry:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", registry.url)
        report = seagent_json("run", "--dataset", folder, "--agent=codex", "--retries=0")
    (found,) = report["instances"]
    trajectory = json.loads(Path(found["artifacts"]["trajectory.json"]).read_text())
    assert (report["mean_reward"], found["reason"], found["strict_resolved"]) == (1, None, None)
    assert trajectory["final_metrics"]["extra"] == {"reward": 1}


def test_an_installed_agent_takes_each_step_and_is_graded_when_its_time_is_up(
    tasks, model, tmp_path
):
    late = {"instruction.md": f"{SERVE}\n{SERVING}; sleep 600"}
    folder = tasks(
        steps=STEPS, late=Task(TASKS["server"].files | late, f"{OFFLINE}[agent]\ntimeout_sec = 5")
    )
    agent = agent_file(tmp_path / "mine", 'bash "$SEAGENT_INSTRUCTION"')
    report = seagent_json("run", "--dataset", folder, "--agent", agent, "--retries=0")
    assert {
        each["instance_id"]: (each["reward"], each["reason"]) for each in report["instances"]
    } == {
        "steps": (1, None),
        "late": (1, "the agent was stopped by the time limit of 5 s"),
    }


def test_the_own_agent_is_the_default_and_a_passed_secret_is_in_no_record(
    tasks, model, tmp_path, monkeypatch
):
    monkeypatch.setenv("KEY", secret := "sk-passed-by-name")
    folder = tasks(
        one=Task(
            scripts(test="echo $K\n" + passes_if("[[ $(</tmp/k) == sk-* ]]")),
            'env = {K = "${KEY}"}',
        )
    )
    model.script = [
        call("bash", command="echo $K | tee /tmp/k"),
        call("submit", explanation=secret),
    ]
    report = seagent_json("run", "--dataset", folder, "--env=KEY", "--run-id=solved")
    assert (report["resolved"], report["usage"]["calls"]) == (1, 2)
    assert [tool["function"]["name"] for tool in model.requests[-1]["tools"]] == [
        "bash",
        "view",
        "search",
        "edit",
        "submit",
    ]
    assert "The task's folder is /" in model.prompt(-1)
    records = (file for file in (tmp_path / "home").rglob("*") if file.is_file())
    assert not any(secret.encode() in file.read_bytes() for file in records)
    seagent("run", "--dataset", folder, "--env=KEY", "--run-id=idle", "--predictions=none")
    assert "Reward: 1 gained and 0 lost of 1" in seagent("diff", "idle", "solved").stdout


def test_a_lost_workspace_is_solved_again_and_a_resumed_run_needs_its_variables(tasks, engine):
    folder = tasks(
        one=Task(scripts("until [[ -e /tmp/solved ]]; do sleep 0.1; done"), 'env = {K = "${KEY}"}')
    )

    def solving():
        found = engine.containers.list(filters={"label": "seagent.dev/run=r"}, ignore_removed=True)
        return next((c for c in found if not c.exec_run("test -e /solution").exit_code), None)

    process = start("run", "--dataset", folder, "--predictions=gold", "--env=KEY=a", "--run-id=r")
    (lost := until(solving)).kill()
    until(lambda: solving() not in (None, lost))
    process.terminate()
    finish(process, status=1)
    assert "--env KEY" in seagent("resume", "r", status=1).stdout
    process = start("resume", "r", "--env=KEY=a", "--json")
    until(solving).exec_run("touch /tmp/solved")
    assert json.loads(finish(process).stdout)["mean_reward"] == 1


def test_an_outside_program_and_episodes(tasks):
    folder = tasks(steps=STEPS, plain=Task(scripts()))
    with connect() as client:
        run = client.start(folder, strategy="external", instance="steps")
        for assignment in client.assignments(run.run_id):
            assignment.run(assignment.instruction, session=None)
            assignment.submit()
        assert client.wait(run.run_id).mean_reward == 1

        with client.episode(folder, "steps") as episode:
            assert episode.run("id -un >/dev/stderr; echo >/seagent/user").output.startswith(
                "daemon\n"
            )
            episode.run(episode.instruction)
            first = episode.grade()
            assert (first.reward, first.done, "/tmp/second" in episode.instruction) == (
                1,
                False,
                True,
            )
            assert (last := episode.grade()).reward == 0.5
            episode.run("touch /tmp/second")
            assert (last.done, episode.grade()) == (True, last)

        with client.episode(folder, "plain") as episode:
            episode.run(f"while sleep 0.05; do echo 1 >{REWARD}; done &>/dev/null & sleep 0.2")
            grade = episode.grade()
            assert (grade.reward, grade.outcome, grade.rewards) == (None, "test_errored", {})
        with pytest.raises(SeagentError, match="graded in place, not from patches"):
            (file := folder / "predictions.jsonl").write_text(
                '{"instance_id": "plain", "model_patch": ""}'
            )
            client.start(folder, predictions=file)
