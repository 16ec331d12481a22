"""The kinds of work that the trial of faults disturbs, and the model's part in each."""

import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from tests.support import harbor
from tests.support.agents import agent_file
from tests.support.commands import write_jsonl
from tests.support.histories import TEST_COMMAND, History, feature
from tests.support.scripts import apply_command, row_of
from tests.support.servers import call, edit, edits_from_patch

_COMPARED = "outcome", "reward", "strict_resolved", "failed_tests", "missing_tests", "strict_paths"
_SERVE = f"setsid {harbor.PYTHON} -m http.server 8123 --bind 127.0.0.1 &>/dev/null & sleep 3"
# An instruction is the command that the model then gives.
_IN_PLACE = {
    "server": harbor.Task(harbor.TASKS["server"].files | {"instruction.md": _SERVE}),
    "steps": harbor.Task(
        harbor.step("one", test=harbor.passes_if("[[ $(</tmp/log) == a ]]"))
        | harbor.step("two", test=harbor.passes_if("[[ $(xargs </tmp/log) == 'a b' ]]"))
        | {"steps/one/instruction.md": "echo a >>/tmp/log"}  # done twice, it would fail
        | {"steps/two/instruction.md": "sleep 1; echo b >>/tmp/log"},
        '[[steps]]\nname = "one"\n[[steps]]\nname = "two"',
    ),
    "wrong": harbor.Task(harbor.scripts() | {"instruction.md": "sleep 2"}),
}


@dataclass(frozen=True)
class Workload:
    """`command` is for the command line. With a `solver`, a cluster runs it as an EvaluationRun."""

    command: tuple = ()
    dataset: Path | None = None
    solver: dict = field(default_factory=dict)
    agent: Path | None = None
    rollouts: dict[str, list[str]] = field(default_factory=dict)  # commands, by instance


def workloads(rows: list[dict], folder: Path, repos: Path) -> dict[str, Workload]:
    """`repos` is what the git server hosts."""
    tasks, agent = write_jsonl(folder / "tasks.jsonl", rows), agent_file(folder / "agent")
    in_place = harbor.write_tasks(folder / "harbor", rows[0]["image"], _IN_PLACE)
    history = History(repos / "owner/history")
    for name in ("first", "second"):
        history.change(f"Add a function that is called {name}, and always succeeds", feature(name))
    history.change("Test it again", {"lib/idle.sh": ":\n", "tests/again.txt": "again: old\n"})

    def solved(dataset: Path, *options: object, **more) -> Workload:
        return Workload(("run", "--dataset", dataset, *options), dataset, **more)

    mining = "--repo=owner/history", f"--image={rows[0]['image']}", f"--test-command={TEST_COMMAND}"
    return {
        **{
            name: solved(
                tasks, "--strategy", name, "--rerank", solver={"strategy": name, "rerank": True}
            )
            for name in ("pipeline", "agent")
        },
        "installed": solved(tasks, "--agent", agent, solver={"strategy": "agent"}, agent=agent),
        "harbor": solved(in_place, solver={"strategy": "agent"}),
        "episodes": Workload(
            dataset=tasks, rollouts={r["instance_id"]: _commands(rows, r) for r in rows}
        ),
        "mining": Workload(("mine", *mining, "--output=mined.jsonl")),
    }


def verdicts_in(report: dict) -> dict[str, list]:
    instances = report.get("instances", ())
    assert len(instances) == len({each["instance_id"] for each in instances})
    found = {each["instance_id"]: [each.get(key) for key in _COMPARED] for each in instances}
    for each in report.get("candidates", ()):
        found[each["instance_id"]] = [
            each[key] for key in ("result", "fail_to_pass", "pass_to_pass")
        ]
    return found


def scripted_model(rows: list[dict]):
    def reply(messages: list[dict]):
        if messages[-1]["content"] == "Say OK.":  # the check before a run
            return "OK"
        time.sleep(0.5)
        first, turn = messages[0]["content"], sum(m["role"] == "assistant" for m in messages)
        submit = call("submit", explanation="Done.")
        if task := re.search("<task>\n(.*)\n</task>", messages[:2][-1]["content"]):
            return [call("bash", command=task[1]), submit][turn]
        row = row_of(rows, messages)
        if "JSON array" in first:  # the reranker's question
            return "[9, 8, 7, 6, 5, 4]"
        if "one bash command at a time" in first:
            return [*_commands(rows, row), "exit"][turn]
        if "submit" in first:
            return [*(call("bash", command=each) for each in _commands(rows, row)), submit][turn]
        fixes, extra = _change(rows, row)
        return edits_from_patch(row["patch"]) * fixes + (edit(extra, "", "pass") if extra else "")

    return reply


def _change(rows: list[dict], row: dict) -> tuple[bool, str | None]:
    """In turn: the fix, the fix with a test file that calls for a strict run, and a wrong patch."""
    kind = rows.index(row) % 3
    return kind < 2, [None, "tests/test_more.py", "not_the_fix.py"][kind]


def _commands(rows: list[dict], row: dict) -> list[str]:
    fixes, extra = _change(rows, row)
    writing = f"mkdir -p tests; echo pass >{extra}"
    return [*[apply_command(row)] * fixes, *[writing] * bool(extra), "sleep 1"]
